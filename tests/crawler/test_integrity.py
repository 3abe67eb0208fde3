"""Late writers, stores that hang, and damage."""

import contextlib
import json
import os
import signal
import sqlite3
import tarfile
import threading

import psutil
import pytest

import pagetruth
from pagetruth.frontier import Politeness, Worker, open_frontier
from tests.support.throttling import front
from tests.support.waiting import wait_until
from tests.support.web import ROOT, Answer

COLOURS = {"red": (255, 0, 0), "blue": (0, 0, 255)}


@pytest.mark.parametrize(("kind", "first_done"), [("folder", "second"), ("s3", "stalled")])
def test_a_late_writer_cannot_mix_two_loads(project, site, request, kind, first_done):
    frontier, index = project.folder / "frontier.sqlite", project.folder / "index.sqlite"
    project.settings |= {"FRONTIER_URI": frontier, "INDEX_URI": index}
    if kind == "s3":
        project.settings["STORE_URI"] = f"s3://{request.getfixturevalue('aws')}"
        project.run("provision")
    page = "<title>{0}</title><body style=background:{0}>".format
    site["/"], stall = page("red"), json.dumps({"tests.crawler.stalling.Stall": 1})

    def is_stopped(crawl):
        return psutil.Process(crawl.pid).status() == psutil.STATUS_STOPPED

    with project.start_crawl(site.url(), EXTENSIONS=stall) as stalled:
        try:
            wait_until(lambda: is_stopped(stalled))
            with contextlib.closing(sqlite3.connect(frontier)) as database, database:
                database.execute("UPDATE entries SET expires_at = 0")
            site["/"] = page("blue")
            if first_done == "second":
                project.crawl()
            else:  # the two screenshots are stored, and then the two records
                with project.start_crawl(EXTENSIONS=stall) as second:
                    try:
                        wait_until(lambda: is_stopped(second))
                        stalled.send_signal(signal.SIGCONT)
                        wait_until(lambda: list(pagetruth.open_dataset(project.folder, index)))
                    finally:
                        second.send_signal(signal.SIGCONT)
                    assert second.wait() == 0
        finally:
            stalled.send_signal(signal.SIGCONT)
        assert stalled.wait() == 0

    dataset = pagetruth.open_dataset(project.settings["STORE_URI"], index)
    (shot,) = dataset
    colour = "blue" if first_done == "second" else "red"
    assert shot.record.title == colour
    assert shot.image.getpixel((9, 9)) == COLOURS[colour]
    assert colour in shot.html
    assert shot.score is not None
    assert len(list(dataset.store.keys("data/"))) == 3


def test_a_hanging_store_lapses_no_lease_and_lets_the_crawl_stop(project, site, aws, monkeypatch):
    urls, hanging, released = [site.url(f"/{n}") for n in range(8)], [], threading.Event()
    site.answers |= {f"/{n}": "Hello" for n in range(8)}
    project.settings |= {"STORE_URI": f"s3://{aws}", "FRONTIER_URI": project.folder / "frontier"}
    project.run("provision")

    def hang(request, body):
        if hanging or "/data/" in request.path:
            hanging.append(request.path)
            released.wait()

    def earliest_expiry():
        with contextlib.closing(sqlite3.connect(project.folder / "frontier")) as database:
            return database.execute("SELECT min(expires_at) FROM entries").fetchone()[0]

    options = {
        "CONCURRENT_REQUESTS": 8,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "OUTAGE_PATIENCE": 600,
    }
    with front(os.environ["AWS_ENDPOINT_URL"], hang) as endpoint, monkeypatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", endpoint)
        with project.start_crawl(*urls, **options) as crawl:
            try:
                wait_until(lambda: len(set(hanging)) >= 8)  # more than a pool would have threads
                expiry = earliest_expiry()
                wait_until(lambda: earliest_expiry() > expiry + 1)
                crawl.terminate()
                assert "gave no answer" in crawl.communicate(timeout=90)[1]
                with project.start_crawl() as starting:
                    wait_until(lambda: any("permission-check" in path for path in hanging))
                    starting.terminate()
                    assert starting.wait(90) == 130
            finally:
                crawl.kill()
                released.set()
    assert json.loads(project.run("status", "--json").stdout)["waiting"] == 8


@pytest.fixture
def stored(project):
    """Without any server: nothing here loads a page."""
    with tarfile.open(ROOT / "tests" / "release" / "fbbe643.tar.xz") as archive:
        archive.extractall(project.folder, filter="data")
    return project


def all_rows(project):
    return {
        row["id"]: row for row in map(json.loads, project.run("pages", "--all").stdout.splitlines())
    }


def test_a_lost_index_is_noticed_and_rebuilt(stored):
    before = all_rows(stored)
    for path in stored.store.glob("index.sqlite*"):
        path.unlink()
    assert "verify --repair" in stored.crawl(status=1).stderr

    repaired = stored.run("verify", "--repair").stdout
    assert "24 whole captures without a row" in repaired
    assert "27 URLs wait" in repaired
    after, lost = all_rows(stored), dict.fromkeys(["label", "score", "fit", "reasons", "model"])
    lost["flags"] = None  # the old index did not have them
    assert all(row["flags"] is not None for row in after.values())
    assert {i: row | lost for i, row in after.items()} == {
        i: row | lost for i, row in before.items() if row["record"]
    }
    # An earlier model scored this store, so only the side of each score must stay.
    assert all((row["score"] < 0.5) == (before[i]["score"] < 0.5) for i, row in after.items())
    assert stored.run("verify").returncode == 0


def test_damage_stops_no_command_and_is_queued_again(stored):
    rows = [
        row for row in all_rows(stored).values() if row["viewport"] == "mobile" and row["record"]
    ]
    cut, garbled, record, gone = (stored.store / row["screenshot"] for row in rows[:4])
    cut.write_bytes(cut.read_bytes()[:5000])
    garbled.write_bytes(garbled.read_bytes()[:8] + b"\0\0\0\1IHDR" + bytes(99))
    record.with_suffix(".json").write_text('{"format": 1')
    gone.with_suffix(".html.gz").unlink()
    (stray := cut.with_name(f"{'0' * 24}-desktop.png")).touch()
    (notes := cut.with_name("notes.txt")).touch()
    for command in (
        ["rescore"],
        ["export", "webdataset", stored.folder / "set", "--include-unfit"],
    ):
        result = stored.run(*command)
        assert result.returncode == 0, result.stderr
        assert result.stderr.count("Skipped") >= 3, result.stderr

    found = stored.run("verify")
    assert found.returncode == 1
    assert "4 captures with a missing or damaged" in found.stdout
    frontier = open_frontier(str(stored.store / "frontier.sqlite"), Politeness(0, 1))
    frontier.check_in(Worker("elsewhere/1"), 600)
    assert "A crawl is running" in stored.run("verify", "--repair").stderr
    frontier.check_in(Worker("elsewhere/1"), 0)
    assert stray.exists()
    assert "29 URLs wait" in stored.run("verify", "--repair").stdout
    assert not stray.exists()
    assert not cut.exists()
    assert notes.exists()
    assert (stored.store / "set-aside" / stray.relative_to(stored.store)).exists()
    assert all_rows(stored)[rows[0]["id"]]["reason"] == "damaged"
    assert stored.run("verify").returncode == 0


def test_a_crawl_that_meets_a_damaged_capture_takes_a_new_one(project, site):
    site["/"] = Answer("Hello")
    project.crawl(site.url(), SCORER_URI="none")
    next(project.store.glob("data/*/*.png")).write_bytes(b"\x89PNG")
    for path in project.store.glob("frontier.sqlite*"):
        path.unlink()
    assert "anew" in project.crawl(site.url(), OUTAGE_PATIENCE=600).stderr
    assert project.rows()[0]["id"].endswith("-desktop-2")


def test_a_damaged_capture_that_was_replaced_is_not_requeued(project, site):
    site["/"] = Answer("Hello")
    project.crawl(site.url(), SCORER_URI="none")
    next(project.store.glob("data/*/*.png")).write_bytes(b"\x89PNG")
    project.run("verify", "--repair")
    assert "Queued 0 of 1" in project.run("requeue").stdout
    project.crawl(SCORER_URI="none")
    assert "Queued 0 of 0" in project.run("requeue").stdout
