import gzip
import json

import psutil
from PIL import Image

from crawler.capacity import Throttle
from pagestore.processes import is_running
from tests.support.waiting import wait_until
from tests.support.web import Answer, rich_page


def test_the_throttle_follows_idle_cores_and_free_memory():
    throttle = Throttle()

    def settled(open_share, idle, pages_that_fit):
        for _ in range(50):
            throttle.adjust(throttle.limit * open_share, idle, pages_that_fit)
        return throttle.limit

    busy = settled(1, 0, 99)
    assert settled(0, 0.9, 99) == busy, "idle for want of URLs"
    assert settled(1, 0.9, 0) == busy, "no memory for more"
    assert settled(1, 0.9, 99) > busy * 2
    assert settled(1, 0.9, -1) == 1


def test_helper_processes_share_the_work_and_end_with_the_first(project, site, other_site):
    site["/"] = other_site["/"] = Answer("Hello", delay=600)
    options = {"PROCESSES": 2, "CONCURRENT_REQUESTS": 1}
    site.answers |= {f"/{n}": site.answers["/"] for n in range(3)}
    urls = [site.url(f"/{n}") for n in range(3)]
    with project.start_crawl(
        *urls, other_site.url(), site.url(), CONCURRENT_REQUESTS_PER_DOMAIN=9, **options
    ) as crawl:
        wait_until(
            lambda: (
                sum("robots" not in p and "well" not in p for p, _ in site.log + other_site.log)
                == 2
            )
        )
        (helper,) = (
            p for p in psutil.Process(crawl.pid).children() if "crawler.cli" in p.cmdline()
        )
        crawl.kill()
        site.closing.set()
        other_site.closing.set()
        wait_until(lambda: not is_running(helper.pid))
    project.crawl(**options)
    assert [row["outcome"] for row in project.rows()] == ["captured"] * 5
    assert "PROCESSES=1" in project.crawl(max_pages=1, status=2, **options).stderr


def test_compact_storage_drops_no_field(project, site):
    site["/"] = rich_page()
    project.crawl(site.url(), depth=0)
    project.crawl(site.url(), depth=0, refresh="0s", COMPACT=True)
    plain, compact = map(json.loads, project.run("pages", "--all").stdout.splitlines())
    record = json.loads(gzip.decompress((project.store / compact["record"]).read_bytes()))
    assert record["elements"] == project.record(plain)["elements"]
    assert Image.open(project.store / compact["screenshot"]).format == "WEBP"
    assert project.run("export", "coco", project.folder / "out").returncode == 0
    project.run("forget", "127.0.0.1", "--yes")
    assert list(project.store.glob("data/*/*")) == []


def test_a_sites_pages_share_its_cached_files_and_nothing_else(project, site):
    site["/style.css"] = Answer("p{}", kind="text/css", headers={"Cache-Control": "max-age=600"})
    page = """<link rel=stylesheet href=/style.css><body><script>
      const kept = [document.cookie, localStorage.a, sessionStorage.a, name, document.referrer];
      document.title = [kept.join(""), history.length, innerWidth, outerWidth].join();
      document.cookie = localStorage.a = sessionStorage.a = name = "a=1";
      setTimeout(() => document.body.append("Late"), 1000)</script>"""
    site.answers |= {f"/{n}": page for n in range(3)}
    project.crawl(*(site.url(f"/{n}") for n in range(3)), CONCURRENT_REQUESTS_PER_DOMAIN=1)
    records = [project.record(row) for row in project.rows()]
    assert [(r["title"], r["elements"][-1]["text"]) for r in records] == [
        (",2,1280,1280", "Late")
    ] * 3
    assert site.hits("/style.css") == 1
