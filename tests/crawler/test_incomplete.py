"""What a crawl does about cut documents and missing parts."""

import json
from types import SimpleNamespace

import pytest

from pagetruth.archives.writing.storage import load_outline, with_body
from pagetruth.store.dataset import Dataset
from tests.net.faults import cut, in_turn, picture
from tests.support.project import Project
from tests.support.web import Answer, Site, rich_page

REFUSAL = Answer("Slow down", 429, headers={"Retry-After": "1"})


def with_picture(path, *links):
    return rich_page(*links).replace("</footer>", f"<img src={path}></footer>")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("incomplete"))
    whole = Answer(rich_page())
    chunks = Answer(
        [b"9\r\n<p>Half a\r\n"], headers={"Transfer-Encoding": "chunked", "Connection": "close"}
    )
    with Site() as site:
        site["/cut"], site["/cut-chunks"] = cut(whole), chunks
        site["/cut-once"] = in_turn(cut(whole), whole)
        site["/limited"] = with_picture("/limited.png")
        site["/limited.png"] = in_turn(REFUSAL, REFUSAL, cut(picture()), picture())
        site["/lacking"] = with_picture("/lost.png", "/linked")
        site["/lost.png"], site["/linked"] = Answer("Broken", 500), whole
        paths = ["/cut", "/cut-chunks", "/cut-once", "/limited", "/lacking"]
        first = project.crawl(*map(site.url, paths), depth=1, ARCHIVE=True)
        before = project.pages_of(site)
        site["/lost.png"] = picture()
        requeued = project.run("requeue", "--reason", "incomplete")
        project.crawl()
        records = [json.loads(path.read_text()) for path in project.record_paths()]
        return SimpleNamespace(
            project=project,
            summary=first.stderr + first.stdout,
            before=before,
            requeued=requeued.stdout,
            versions=[r for r in records if r["url"].endswith("/lacking")],
            requeued_again=project.run("requeue").stdout,
        )


@pytest.mark.parametrize("path", ["/cut", "/cut-chunks"])
def test_a_cut_document_is_never_a_capture(runs, path):
    assert runs.before[path]["reason"] == "connection_error"


def test_a_cut_document_is_retried(runs):
    assert runs.project.record(runs.before["/cut-once"])["flags"] == []


def test_the_archive_has_the_good_answer_alone(runs):
    row = runs.before["/limited"]
    key = row["record"].replace(".json", ".warc.gz")
    with Dataset.at(runs.project.store) as dataset:
        outline, _ = load_outline(dataset.store, key)
        exchanges = [with_body(dataset.store, key, stored) for stored in outline]
    answers = [(e.status, e.body) for e in exchanges if e.url.endswith("/limited.png")]
    assert runs.project.record(row)["flags"] == []
    assert answers == [(200, picture().body)]


def test_an_incomplete_page_is_counted_and_its_links_are_followed(runs):
    assert "1 incomplete" in runs.summary
    assert runs.before["/linked"]["outcome"] == "captured"


def test_a_requeued_capture_gets_a_new_version(runs):
    assert "Queued 1 of 1" in runs.requeued
    assert sorted(record["flags"] for record in runs.versions) == [[], ["incomplete"]]


def test_only_failures_are_left_to_requeue(runs):
    assert "Queued 2 of 2" in runs.requeued_again
