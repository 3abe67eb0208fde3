"""A page is finished only when the requests that its callback led to are."""

import json
import os
import signal
import time

import pytest

from pagetruth.store.feeds.journal import Journal
from tests.crawler.extending.conftest import MINE
from tests.support import forking
from tests.support.waiting import wait_until
from tests.support.web import Answer

ITEMS = ["page", "plain", "rendered", "last"]


@pytest.fixture
def feed(project, site):
    for page in ("/a", "/b"):
        site.answers |= dict.fromkeys([page, f"{page}/first", f"{page}/last"], "Hello")
    path = project.folder / "items.jsonl"
    project.settings |= {
        "SPIDER_MODULES": "tests.crawler.extending.following_up",
        "SCORER_URI": "none",
        "ALLOWED_NETWORKS": "127.0.0.1/32",
        "CONCURRENT_REQUESTS": 1,
        "FEEDS": json.dumps({str(path): {"format": "jsonl", "overwrite": True}}),
    }
    return lambda: [json.loads(line)["text"] for line in path.read_text().splitlines()]


def test_the_next_run_makes_those_that_ctrl_c_or_max_time_cut_off(project, site, feed):
    site["/a/first"] = lambda: time.sleep(0.1) or Answer("again", kind="text/plain")
    command = project.command("crawl", "following-up", url=site.url("/a"))
    with forking.start(command, os.environ) as crawl:
        try:
            wait_until(lambda: site.hits("/a/first"))
        finally:
            crawl.send_signal(signal.SIGINT)
    assert crawl.returncode == 130

    project.crawl(spider="following-up", max_time="2s", PAGE_DEADLINE=1)

    site["/a/first"] = "Hello"
    project.crawl(site.url("/b"), site.url("/c"), spider="following-up", max_pages=1)
    assert feed() == ITEMS * 2, "max_pages waits for those of /b"
    assert project.pages_of(site).keys() == {"/a", "/b"}
    assert len(project.record_paths()) == 2


def test_requests_without_a_callback_outlast_an_early_stop_and_a_kill(project, site):
    site.answers |= dict.fromkeys(["/a", "/a/1", "/a/1/2"], "Hello")
    project.settings |= {
        "SPIDER_MODULES": "tests.crawler.extending.following_up",
        "ITEM_PIPELINES": json.dumps({f"{MINE}.Pipeline": 500}),
        "EXTENSIONS": json.dumps({"tests.crawler.extending.feeding.Kill": 0}),
        "SCORER_URI": "none",
        "JOBDIR": project.folder / "job",
    }
    project.crawl(site.url("/a"), spider="paging", max_pages=3)
    assert project.reasons_of(site) == {"/a": None, "/a/gone": "http_error", "/a/1": None}

    project.environment["KILL"] = "page"
    project.crawl(spider="paging", max_pages=1, status=-signal.SIGKILL)
    del project.environment["KILL"]
    project.crawl(spider="paging")
    assert [item["level"] for item in project.notes()["item"]] == [0, 1, 2]
    assert [site.hits(path) for path in ("/a", "/a/gone", "/a/1", "/a/1/2")] == [1, 1, 1, 1]
    assert Journal(project.store, "paging").unfinished() == {}


def test_so_do_requests_from_an_errback(project, site):
    site.answers |= dict.fromkeys(["/mirror", "/last"], "Hello")
    project.settings |= {
        "SPIDER_MODULES": "tests.crawler.extending.following_up",
        "SCORER_URI": "none",
        "ALLOWED_NETWORKS": "127.0.0.1/32",
    }
    project.crawl(site.url("/gone"), spider="falling-back", max_pages=1, status=1)
    assert project.reasons_of(site) == {"/gone": "http_error"}

    project.crawl(spider="falling-back")
    assert project.reasons_of(site) == {"/gone": "http_error", "/mirror": None, "/last": None}
