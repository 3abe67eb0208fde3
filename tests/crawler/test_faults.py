"""Each test causes the real fault."""

import contextlib
import os
import random
import resource
import signal
import sqlite3
import tempfile
import threading
import time
from pathlib import Path

import pytest

from tests.support.crawls import MARKS, assert_whole, kill, processes, serve
from tests.support.throttling import throttling_front
from tests.support.waiting import free_port, meeting, wait_until
from tests.support.web import Answer, Site


def test_ten_kills_in_a_row_lose_nothing_and_leave_nothing(project, site):
    urls, rng, killed = serve(site, 16), random.Random(5), []
    for _ in range(10):
        asked = len(site.log)
        with project.start_crawl(*urls, CONCURRENT_REQUESTS=3, RETRY_TIMES=0) as crawl:
            wait_until(lambda: len(site.log) > asked + 2 or crawl.poll() is not None)  # noqa: B023
            time.sleep(rng.uniform(0, 1.2))
            crawl.kill()
            killed.append(crawl.pid)
    (project.store / ".staging" / f"{killed[0]}-half-written").touch()
    project.crawl(*urls)
    assert_whole(project, urls)
    assert not [p for pid in killed for p in Path(tempfile.gettempdir()).glob(f"pagetruth-{pid}-*")]


def test_files_stored_without_their_row_are_swept(project, site):
    site["/"] = "Hello"
    project.run("provision")
    refusal = "CREATE TRIGGER no BEFORE INSERT ON pages BEGIN SELECT RAISE(FAIL, 'no'); END"
    with contextlib.closing(sqlite3.connect(project.store / "index.sqlite")) as index:
        index.execute(refusal)
        project.crawl(site.url(), status=1)
        assert project.record_paths()
        index.execute("DROP TRIGGER no")
    site["/"] = Answer(status=404)
    project.crawl(site.url(), status=1)
    assert list(project.store.glob("data/*/*")) == []


@pytest.mark.parametrize("kind", MARKS)
def test_a_killed_process_costs_no_page_an_attempt(project, site, kind):
    urls = serve(site, 4, delay=1)
    site["/0"], site["/picture"] = "<img src=/picture>", Answer(delay=2)
    with project.start_crawl(*urls, RETRY_TIMES=0) as crawl:
        wait_until(lambda: site.hits("/picture"))
        kill(crawl, kind)
        log = crawl.stderr.read()
    assert crawl.returncode == 0, log
    assert "Traceback" not in log, log
    assert site.hits("/0") == 2
    assert_whole(project, urls)


def test_a_page_that_always_ends_the_browser_is_given_up_alone(project, site):
    urls = serve(site, 3, delay=1)
    site["/fatal"] = lambda: kill(crawl, "browser") or Answer(delay=5)
    with project.start_crawl(site.url("/fatal"), *urls, RETRY_TIMES=0) as crawl:
        crawl.stderr.read()
    reasons = {url: page["reason"] for url, page in project.pages().items()}
    assert reasons == dict.fromkeys(urls) | {site.url("/fatal"): "browser_crash"}


def test_sigterm_ends_cleanly_and_the_browser_holds_no_secrets(project, site):
    urls = serve(site, 6, delay=1)
    with project.start_crawl(*urls, fresh=True) as crawl:
        wait_until(lambda: site.hits("/0"))
        browser = processes(crawl, "browser")[-1]
        assert b"AWS_" not in Path(f"/proc/{browser.pid}/environ").read_bytes()
        assert ("--no-sandbox" in " ".join(browser.cmdline())) == (os.geteuid() == 0)
        os.killpg(crawl.pid, signal.SIGTERM)
        log = crawl.stderr.read()
    assert crawl.returncode == 130, log
    project.crawl(*urls)
    assert_whole(project, urls)


def test_two_runs_share_the_work(project, site):
    urls = serve(site, 8)
    site.answers |= dict.fromkeys([f"/{n}" for n in range(8)], meeting("Hello"))
    options = {"CONCURRENT_REQUESTS": 1, "CONCURRENT_REQUESTS_PER_DOMAIN": 9}
    with project.start_crawl(*urls, **options) as first:
        second = project.crawl(*urls, **options)
        first.stderr.read()
    assert first.returncode == 0
    assert second.returncode == 0
    shares = [manifest["counts"]["captured"] for manifest in project.manifests()]
    assert len(shares) == 2
    assert min(shares) > 0
    assert sum(shares) == 8
    assert {site.hits(f"/{n}") for n in range(8)} == {1}
    assert_whole(project, urls)


def test_a_full_disk_stops_the_run_and_a_rerun_completes(project, site):
    urls = serve(site, 2)
    site["/0"] = f"Hello<!-- {random.Random(0).randbytes(1_200_000).hex()} -->"
    with project.start_crawl(*urls) as crawl:
        wait_until(lambda: site.hits("/0"))
        # Writes past this size now fail halfway, as they do when the disk fills.
        resource.prlimit(crawl.pid, resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
        log = crawl.stderr.read()
    assert crawl.returncode == 1, log
    assert "Error: Cannot write to the folder" in log, log
    project.crawl(*urls)
    assert_whole(project, urls)


def test_aws_throttling_is_waited_out_and_an_outage_stops_the_run(project, site, aws, monkeypatch):
    urls, healthy = serve(site, 2), threading.Event()
    healthy.set()
    project.settings |= {"STORE_URI": f"s3://{aws}", "INDEX_URI": f"dynamodb://{aws}"}
    project.run("provision")
    with throttling_front(os.environ["AWS_ENDPOINT_URL"], healthy) as front:
        monkeypatch.setenv("AWS_ENDPOINT_URL", front)
        site["/0"] = lambda: healthy.clear() or "Hello"
        assert "Error: Cannot use the S3 bucket" in project.crawl(urls[0], status=1).stderr
        healthy.set()
        with project.start_crawl(*urls, OUTAGE_PATIENCE=200) as crawl:
            assert any("Waiting for up to" in line for line in crawl.stderr)
            healthy.set()
            crawl.stderr.read()
        assert [page["outcome"] for page in project.rows()] == ["captured"] * 2


def test_a_dead_network_does_not_burn_through_the_list(project):
    port = free_port()
    with Site(port=port) as site:
        urls = serve(site, 12, delay=0.2)
        crawl = project.start_crawl(*urls, CONCURRENT_REQUESTS=1, RETRY_TIMES=0)
        wait_until(project.record_paths)
    with crawl:
        assert "The network seems to be down" in crawl.stderr.read()
    assert crawl.returncode == 1
    assert {page["outcome"] for page in project.rows()} == {"captured"}
    dead_proxy = f"http://127.0.0.1:{free_port()}"
    assert "seems to be down" in project.crawl(UPSTREAM_PROXY=dead_proxy, status=1).stderr
    with Site(port=port) as site:
        serve(site, 12)
        project.crawl()
    assert_whole(project, urls)


def test_failures_are_queued_again_by_reason(project, site):
    site["/file"] = Answer(kind="application/pdf")
    project.crawl(site.url("/gone"), site.url("/file"), status=1)
    site["/gone"] = site["/file"] = "Back"
    assert "Queued 1 of 1" in project.run("requeue", "--reason", "http_error").stdout
    assert "1 already in the queue" in project.run("requeue", "--reason", "http_error").stdout
    project.crawl()
    reasons = {url: page["reason"] for url, page in project.pages().items()}
    assert reasons == {site.url("/gone"): None, site.url("/file"): "not_html"}


def test_a_proxy_that_refuses_everything_leaves_the_list_to_be_done(project):
    with Site() as proxy:  # a web server answers 501 to CONNECT
        urls = [f"http://127.0.0.{n}:{proxy.port}/" for n in range(1, 31)]
        log = project.crawl(*urls, UPSTREAM_PROXY=proxy.url(), RETRY_TIMES=0, status=1).stderr
    assert "Waiting   30;" in log
