"""A store that a release left in mid-crawl, with labels and a trained model. `pin.py` writes it."""

import csv
import json
import tarfile
from pathlib import Path

import pytest
import redis
from msgspec.structs import replace

import pagetruth
from pagetruth.frontier.redis.connection import FORMAT, PREFIX
from pagetruth.store.dataset import Dataset
from pagetruth.store.index.search import Search
from pagetruth.store.index.search_index import SearchIndex
from tests.release.sites import example_sites
from tests.store.labelling import put_label
from tests.support.redis import Redis
from tests.support.waiting import wait_until

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def sites():
    with example_sites() as served:
        yield served


@pytest.fixture(params=sorted(HERE.glob("*.tar.xz")), ids=lambda path: path.name)
def released(request, project):
    with tarfile.open(request.param) as archive:
        archive.extractall(project.folder, filter="data")
    project.settings["FOLLOW_THRESHOLD"] = 0.01
    return project


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def verdicts_in(path):
    with path.open(encoding="utf-8-sig") as file:
        return {(row["id"], row["by"], row["label"]) for row in csv.DictReader(file)}


def test_it_opens_whole_and_resumes(released, sites):
    store = released.store
    stored = {path: path.read_bytes() for path in store.glob("data/*/*")}
    before = lines_of((store / "pages.jsonl").read_text())
    assert sum(bool(row["label"]) for row in before) > 20
    left = json.loads((store / "status.json").read_text())
    assert json.loads(released.run("status", "--json").stdout) == left

    exported = released.folder / "set"
    everything = ["--include-unfit", "--include-earlier", "--keep-duplicates", "--split", "1,0,0"]
    assert released.run("export", "webdataset", exported, *everything).returncode == 0
    sources = lines_of((exported / "sources.jsonl").read_text())
    assert {source["id"] for source in sources} == {row["id"] for row in before if row["record"]}

    (model,) = store.glob("models/*.json")
    released.crawl(SCORER_URI=model, FOLLOW_THRESHOLD=0)
    after = {row["id"]: row for row in lines_of(released.run("pages", "--all").stdout)}
    for row in before:
        assert after.pop(row["id"]).items() >= row.items()
    assert {row["model"] for row in after.values() if row["record"]} == {model.stem}
    assert left["waiting"] > 10
    assert len(released.rows()) == left["done"] + left["waiting"]
    assert {path: path.read_bytes() for path in stored} == stored
    assert released.run("train", "--only-mine").returncode == 0


def test_its_labels_gain_a_history_and_its_rows_their_flags(released):
    with Dataset.at(released.store) as dataset:
        catalogue = SearchIndex(dataset.index, released.folder / "copy.sqlite")
        first = next(catalogue.labelled())
        put_label(catalogue, first.row.id, replace(first.label, by="Ada", fit=not first.label.fit))
        history = catalogue.label_history(first.row.id)
        assert history.labels[first.label.by] == first.label
        assert history.is_disputed is True
        assert catalogue.count(Search(reason=first.score.reasons[-1])) > 0
        with released.serving():
            wait_until(lambda: catalogue.totals().unflagged == 0)
        flags = json.loads(dataset.store.get(first.row.record))["flags"]
        assert catalogue.get(first.row.id).row.flags == tuple(flags)


def test_its_redis_frontier_resumes(released, sites):
    keys = json.loads((released.store / "redis.json").read_text())
    with (
        Redis(released.folder) as server,
        redis.Redis(port=server.port, encoding="latin-1") as client,
    ):
        for key, (kind, value) in keys.items():
            if kind == "hash":
                client.hset(key, mapping=value)
            elif kind == "set":
                client.sadd(key, *value)
            else:
                client.zadd(key, value)
        released.settings |= {"FRONTIER_URI": server.uri, "STORE_URI": released.folder / "new"}
        about = f"{PREFIX}about"
        assert released.run("status").returncode == 0
        assert client.hget(about, "format").decode() == keys[about][1]["format"]
        released.crawl(max_pages=3)
        assert int(client.hget(about, "format")) == FORMAT
        status = json.loads(released.run("status", "--json").stdout)
    assert status["done"] >= 4
    assert status["done"] + status["waiting"] > 35
    assert len(released.rows()) == 3


@pytest.mark.parametrize("released", [HERE / "816e1d3.tar.xz"], indirect=True, ids=["816e1d3"])
def test_its_states_archives_and_second_labels_are_whole(released):
    store, folder = released.store, released.folder
    assert released.run("verify").returncode == 0
    with Dataset.at(store) as dataset:
        states = [state for shot in dataset for state in shot.states if state.image and state.html]
    assert len(states) == len(list(store.glob("data/*/*.s??.json*"))) > 10

    assert released.run("labels", "export", folder / "now.csv").returncode == 0
    assert verdicts_in(folder / "now.csv") == verdicts_in(store / "labels.csv")

    assert released.run("export", "wacz", folder / "packages").returncode == 0
    assert len(list(folder.glob("packages/*.wacz"))) == len(list(store.glob("bodies/*")))
    with Dataset.at(store) as dataset:
        shot = next(s for s in dataset.captures(viewport="desktop") if s.record.archive)
        assert pagetruth.capture(shot.row.url, archive=store).record.title == shot.record.title
