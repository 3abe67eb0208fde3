"""A page is finished only when the requests that its callback led to are."""

import json
import signal
import subprocess

import pytest

from tests.support.waiting import wait_until
from tests.support.web import ROOT, Answer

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


def test_max_pages_waits_for_them(project, site, feed):
    project.crawl(site.url("/a"), site.url("/b"), spider="following-up", max_pages=1)
    assert feed() == ITEMS
    assert len(project.rows()) == 1


def test_the_next_run_makes_those_that_ctrl_c_or_max_time_cut_off(project, site, feed):
    site["/a/first"] = Answer("again", kind="text/plain")
    command = project.command("crawl", "following-up", url=site.url("/a"))
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as crawl:
        try:
            wait_until(lambda: site.hits("/a/first"))
        finally:
            crawl.send_signal(signal.SIGINT)
    assert crawl.returncode == 130

    project.crawl(spider="following-up", max_time="4s", PAGE_DEADLINE=1)

    site["/a/first"] = "Hello"
    project.crawl(spider="following-up")
    assert feed() == ITEMS
    assert len(project.record_paths()) == 1
