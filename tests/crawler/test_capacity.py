import asyncio
import gzip
import json
import mmap
import os
import re
from types import SimpleNamespace

import psutil
import pytest
from PIL import Image
from scrapy.settings import Settings

import pagetruth
from crawler.environment import BY_COMMAND
from crawler.extensions.helpers import Helpers
from crawler.run.stats import RunStats
from crawler.run.workers import helper_count
from crawler.spiders.dom import DomSpider
from pagetruth.browser.machine import MachineLoad
from pagetruth.browser.process import supervisor
from pagetruth.browser.process.memory import MemoryWatch
from pagetruth.browser.throttle import Throttle
from pagetruth.frontier import Counts
from pagetruth.store.processes import is_running
from tests.support.waiting import wait_until
from tests.support.web import Answer, Site, rich_page

# Holds the page's thread as a long calculation does, but leaves the core to other tests.
SLOW_WORK = "onscroll = () => { x = new XMLHttpRequest(); x.open('GET', '/slow', false); x.send() }"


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
        (helper,) = (p for p in psutil.Process(crawl.pid).children() if "pagetruth" in p.cmdline())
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


def test_pages_share_a_tabs_cached_files_and_nothing_else(project, site, other_site):
    keeper = """<script>
      const kept = [top === self ? document.cookie : "", localStorage.a, sessionStorage.a, name];
      document.write(`<p>[${kept.join("")}] ${history.length} ${outerWidth}</p>`);
      document.cookie = localStorage.a = sessionStorage.a = name = "a=1";
      if (top === self) setTimeout(() => document.body.append("Late"), 1000)</script>"""
    with Site() as third, Site() as fourth, Site() as fifth:
        sites = [site, other_site, fourth, fifth]
        third["/frame"] = keeper
        third["/style"] = Answer("p{}", kind="text/css", headers={"Cache-Control": "max-age=600"})
        page = f"""<link rel=stylesheet href={third.url("/style")}>{keeper}
          <iframe src={third.url("/frame")}></iframe>"""
        for served in sites:
            served.answers |= {f"/{n}": page for n in range(2)}
        urls = [served.url(f"/{n}") for served in sites for n in range(2)]
        project.crawl(*urls, ALLOWED_NETWORKS="127.0.0.0/8", CONCURRENT_REQUESTS=1)
    texts = [
        [e["text"] for e in project.record(r)["elements"] if e["text"]] for r in project.rows()
    ]
    assert texts == [["Late", "[] 2 1280", "[] 2 1280"]] * 8
    assert third.hits("/style") == 1


def test_a_tab_that_has_grown_large_is_not_kept(project, site):
    site["/style"] = Answer("p{}", kind="text/css", headers={"Cache-Control": "max-age=600"})
    site["/a"] = site["/b"] = """<link rel=stylesheet href=/style>Words
      <script>kept = Array.from({length: 3e6}, (_, n) => ({n}))</script>"""
    project.crawl(site.url("/a"), site.url("/b"), CONCURRENT_REQUESTS=1)
    assert [row["outcome"] for row in project.rows()] == ["captured"] * 2
    assert site.hits("/style") == 2


def test_images_are_dropped_once_for_each_pile():
    watch = MemoryWatch(limit=1 << 40)
    watch.follow({os.getpid(): "renderer"})
    assert not watch.have_images_piled_up()
    for _ in range(2):
        with mmap.mmap(-1, 100 << 20) as shared:
            shared.write(bytes(len(shared)))
            assert watch.have_images_piled_up()
            assert not watch.have_images_piled_up(), "what stays is in use"
        assert not watch.have_images_piled_up()


def test_a_slow_page_does_not_hold_up_the_next_browser(monkeypatch):
    class Browser:
        pages, devtools = 0, SimpleNamespace(is_lost=False)

        async def start(self):
            running.append(self)
            return self

        async def close(self):
            running.remove(self)

    async def use():
        browsers = supervisor.Supervisor(Browser)
        async with (
            asyncio.timeout(10),
            browsers.browser() as spent,
            browsers.browser() as new,
            browsers.browser(alone=True) as own,
        ):
            assert running == [spent, new, own]
        assert running == [new]
        await browsers.close()

    running = []
    monkeypatch.setattr(supervisor, "PAGES_PER_BROWSER", 1)
    asyncio.run(use())
    assert running == []


def test_the_throttle_backs_off_until_cores_are_idle():
    throttle = Throttle()
    throttle.limit = 6
    throttle.back_off()
    throttle.adjust(3, 0, 99)
    assert throttle.limit == 3
    throttle.adjust(3, 0.5, 99)
    assert throttle.limit == 4


@pytest.mark.parametrize(
    ("is_full", "script", "is_tried_again"),
    [(True, SLOW_WORK, True), (False, SLOW_WORK, False), (True, "for (;;);", False)],
    ids=["short of CPU", "slow on an idle machine", "hung"],
)
def test_only_a_page_that_was_short_of_cpu_may_be_tried_again(
    site, monkeypatch, is_full, script, is_tried_again
):
    monkeypatch.setattr(MachineLoad, "is_full", lambda _: is_full)
    site["/slow"] = Answer(delay=0.9)
    site["/"] = f"<div style='height:9000px'>Hello</div><script>{script}</script>"
    with pytest.raises(pagetruth.CaptureError, match="timeout") as failure:
        pagetruth.capture(site.url(), page_deadline=5)
    assert failure.value.__cause__.is_retryable is is_tried_again


def test_a_budget_of_pages_ends_with_what_the_list_would_cost(project, site):
    site.answers |= {f"/{n}": rich_page() for n in range(2000)}
    said = project.crawl(*(site.url(f"/{n}") for n in range(2000)), max_pages=2).stderr
    pattern = r"([\d.]+) core-hours and ([\d.]+) GB for the 2,000 pages known; at most .* links"
    hours, gigabytes = map(float, re.search(pattern, said).groups())
    stored = sum(file.stat().st_size for file in project.store.glob("data/*/*"))
    assert gigabytes == pytest.approx(stored * 1000 / 1e9, rel=0.05)
    assert hours > 0


def test_lossless_webp_has_the_pixels_of_png_in_less_room():
    plain = pagetruth.capture_html(rich_page())
    packed = pagetruth.capture_html(
        rich_page(), screenshot_format="webp", screenshot_quality="lossless"
    )
    assert packed.image.tobytes() == plain.image.tobytes()
    assert len(packed.screenshot) < len(plain.screenshot) / 2
    with pytest.raises(pagetruth.InputError, match="only when screenshot_format is webp"):
        pagetruth.Capturer(screenshot_quality="lossless")


def test_the_summary_counts_the_pages_of_all_processes(project, site):
    asked = []

    def answer():  # each process takes one page at a time, so both must come
        asked.append(True)
        wait_until(lambda: len(asked) >= 2)
        return Answer("Hello")

    site.answers |= {f"/{n}": answer for n in range(5)}
    options = {"PROCESSES": 2, "CONCURRENT_REQUESTS": 1, "CONCURRENT_REQUESTS_PER_DOMAIN": 9}
    log = project.crawl(*(site.url(f"/{n}") for n in range(5)), **options).stderr
    assert ": 5 captured" in log
    assert "in 2 processes" in log
    assert "Earlier" not in log


@pytest.mark.parametrize(
    ("changes", "arguments", "helpers"),
    [
        ({}, {}, 3),
        ({}, {"max_pages": 9}, 0),
        ({"FEEDS": {"a.csv": {}}}, {}, 0),
        ({}, {"_job": "a"}, 0),
        ({BY_COMMAND: False}, {}, 0),
        ({"CLOSESPIDER_ITEMCOUNT": 9}, {}, 0),
        ({"ITEM_PIPELINES": {object: 1}}, {}, 0),
        ({"ITEM_PIPELINES": {object: 1}, "PROCESSES": "auto"}, {}, 3),
    ],
)
def test_by_default_a_plain_crawl_fills_the_machine(monkeypatch, changes, arguments, helpers):
    monkeypatch.setattr("pagetruth.browser.machine.cores", lambda: 16)
    settings = Settings({BY_COMMAND: True})
    settings.setmodule("crawler.settings")
    settings.setdict(changes, "cmdline")
    assert helper_count(settings, arguments, DomSpider) == helpers
    assert helper_count(settings, arguments, type("Own", (DomSpider,), {})) == 3 * (
        "PROCESSES" in changes
    )


@pytest.mark.parametrize(
    ("waiting", "gigabytes", "helpers"), [(5, 64, 0), (45, 64, 2), (999, 64, 3), (999, 3, 1)]
)
def test_helpers_start_while_pages_wait_and_memory_lasts(monkeypatch, waiting, gigabytes, helpers):
    started = []
    monkeypatch.setattr("pagetruth.browser.machine.cores", lambda: 16)
    monkeypatch.setattr("crawler.extensions.helpers.free_bytes", lambda: gigabytes << 30)
    monkeypatch.setattr(
        "crawler.extensions.helpers.start_worker", lambda *a, **k: started.append(a)
    )
    stats = RunStats(frontier=Counts(waiting=waiting))
    Helpers(Settings({"PROCESSES": "auto", BY_COMMAND: True}), {}, DomSpider, stats).start_wanted()
    assert len(started) == helpers
