import os
import signal

import pytest

from tests.support.waiting import wait_until
from tests.support.web import Answer, rich_page


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_the_same_command_finishes_a_stopped_run(project, site, stop):
    paths = [f"/{n}" for n in range(8)]
    site.answers |= dict.fromkeys(paths, Answer("Hello", delay=0.2))
    urls = list(map(site.url, paths))
    with project.start_crawl(*urls, CONCURRENT_REQUESTS=1) as crawl:
        wait_until(lambda: len(project.record_paths()) >= 2)
        os.killpg(crawl.pid, stop)
        log = crawl.stderr.read()
    if stop == signal.SIGINT:
        assert crawl.returncode == 130, log
        assert "the same command resumes" in log
    before = project.pages()
    assert 0 < len(before) < len(urls)

    project.crawl(*urls)
    pages = project.pages()
    assert {url: page["outcome"] for url, page in pages.items()} == dict.fromkeys(urls, "captured")
    assert len(project.record_paths()) == len(urls)
    assert {site.hits(url.removeprefix(site.url(""))) for url in before} == {1}


def test_a_finished_run_repeats_nothing_even_without_its_frontier(project, site):
    site["/"] = rich_page("/next")
    site["/next"] = rich_page()
    project.crawl(site.url())
    before, requests = project.pages(), len(site.log)

    log = project.crawl(site.url()).stderr
    assert "2 already done" in log
    assert "Nothing to do: every URL has its outcome" in log
    for path in project.store.glob("frontier.sqlite*"):
        path.unlink()
    project.crawl(site.url())
    assert project.pages() == before
    assert len(site.log) == requests


def test_a_store_that_fails_midway_stops_the_run_and_loses_nothing(project, site):
    site["/"] = "Hello"
    project.store.mkdir()
    (project.store / "data").touch()
    assert (
        "Error: Cannot write to the folder"
        in project.crawl(site.url(), status=1, fresh=True).stderr
    )
    assert project.rows() == []

    (project.store / "data").unlink()
    project.crawl()
    assert project.pages()[site.url()]["outcome"] == "captured"
