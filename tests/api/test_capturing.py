import asyncio
import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from PIL import Image, ImageChops, ImageStat

import pagetruth
from tests.support.waiting import wait_until
from tests.support.web import ROOT, Answer, rich_page

RED_BOX = (
    "<body style=margin:0><div style='margin:30px;width:50px;height:20px;background:red'></div>"
)


@pytest.fixture(scope="module")
def capturer():
    with pagetruth.Capturer() as kept:
        yield kept


def texts(shot):
    return [element.text for element in shot.record.elements if element.lines]


def test_a_capture_equals_the_crawls(capturer, project, site):
    site["/"] = rich_page()
    project.crawl(site.url(), depth=0, viewports="mobile")
    (stored,) = pagetruth.open_dataset(project.store).captures()
    shot = capturer.capture(site.host, viewport="mobile")
    assert shot.record.elements == stored.record.elements
    assert shot.html == stored.html
    # At a scale of 2, Chromium does not always hint the same fonts.
    assert max(ImageStat.Stat(ImageChops.difference(shot.image, stored.image)).mean) < 1
    assert shot.record.screenshot == stored.record.screenshot
    assert (
        repr(shot)
        == repr(stored)
        == f"<Shot {site.url()} at mobile, {stored.row.elements} elements>"
    )


def test_html_is_labelled_shown_and_saved(capturer, tmp_path):
    shot = capturer.capture_html(f"{RED_BOX}<h1>Grüße 😀</h1>")
    assert shot.record.elements[2].visible_box == (30, 30, 50, 20)
    assert shot.image.getpixel((30, 30)) == (255, 0, 0)
    assert shot.image.getpixel((29, 29)) == (255,) * 3
    assert "<h1>Grüße 😀</h1>" in shot.html
    assert Image.open(io.BytesIO(shot._repr_png_())).tobytes() == shot.overlay().tobytes()
    assert shot.overlay().crop((0, 0, *shot.image.size)).tobytes() != shot.image.tobytes()
    record = json.loads(shot.save(tmp_path).read_text())
    assert (tmp_path / record["screenshot"]["file"]).read_bytes() == shot.screenshot
    assert len(repr(shot.record)) < 100


def test_html_reaches_its_base_url_and_no_other_private_address(capturer, site, other_site):
    site["/in/style.css"] = Answer("p::after { content: 'Styled' }", kind="text/css")
    html = f"<link rel=stylesheet href=style.css><p></p><img src={other_site.url()}>"
    assert texts(capturer.capture_html(html, base_url=site.url("/in/"))) == ["Styled"]
    assert texts(capturer.capture_html(html)) == []
    assert [path for path, _ in site.log] == ["/in/style.css"]
    assert other_site.log == []


def test_pages_keep_their_own_options_and_share_no_storage(capturer):
    html = (
        "<script>document.write(localStorage.a ?? navigator.language); localStorage.a = 1</script>"
    )
    locales = ["fr-FR", "ja-JP", "fr-FR", "fr-FR"] * 2
    with ThreadPoolExecutor(3) as threads:
        shots = list(
            threads.map(lambda locale: capturer.capture_html(html, locale=locale), locales)
        )
    assert [texts(shot) for shot in shots] == [[locale] for locale in locales]


def test_a_failure_has_the_crawls_reason(capturer, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site["/noai"] = "<meta name=robots content=noai>"
    for path, reason in [
        ("/gone", "http_error"),
        ("/private", "robots_disallowed"),
        ("/noai", "opted_out"),
    ]:
        with pytest.raises(pagetruth.CaptureError, match=reason) as raised:
            capturer.capture(site.url(path))
        assert raised.value.reason == reason


def test_a_hanging_page_and_a_killed_browser_do_not_end_a_capturer(site):
    site["/never"] = Answer(delay=600)
    stuck = "<script>x = new XMLHttpRequest(); x.open('GET', '/never', false); x.send()</script>"
    before = set(psutil.Process().children(recursive=True))
    with pagetruth.Capturer(page_deadline=8) as own:
        with pytest.raises(pagetruth.CaptureError, match="timeout"):
            own.capture_html(stuck, base_url=site.url())
        started = set(psutil.Process().children(recursive=True)) - before
        for process in started:
            with contextlib.suppress(psutil.Error):
                process.kill()
        assert texts(own.capture_html("Still here")) == ["Still here"]
    with pytest.raises(pagetruth.InputError, match="closed"):
        own.capture_html("")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"viewprt": "mobile"}, "Did you mean viewport"),
        ({"viewport": "watch"}, "WIDTHxHEIGHT"),
        ({"timezone": "Mars"}, "Europe/Berlin"),
        ({"page_deadline": 0}, "page_deadline must be a number"),
        ({"headers": {"Host": "a"}}, "cannot set the header host"),
        ({"storage_state": {"cookie": []}}, "unknown field `cookie`"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(pagetruth.InputError, match=message):
        pagetruth.capture_html("", **options)


def test_both_forms_work_inside_a_running_loop_as_in_a_notebook():
    async def cell():
        async with pagetruth.AsyncCapturer() as kept:
            shots = await asyncio.gather(*(kept.capture_html(f"<p>{n}") for n in range(3)))
        return [*shots, pagetruth.capture_html("<p>3")]

    assert list(map(texts, asyncio.run(cell()))) == [["0"], ["1"], ["2"], ["3"]]


@pytest.mark.browser
def test_it_leaves_the_process_as_it_was():
    program = """
import gc, logging, os, resource, signal, sys, psutil
resource.setrlimit(resource.RLIMIT_NOFILE, (1000, 2000))
def state():
    asyncio_log = logging.getLogger("asyncio")
    return [gc.get_threshold(), os.sched_getscheduler(0),
        resource.getrlimit(resource.RLIMIT_NOFILE),
        signal.getsignal(signal.SIGINT), logging.root.handlers[:], asyncio_log.filters[:]]
before = state()
import numpy  # it sets a variable of its own while it is imported
import pagetruth
sys.addaudithook(lambda event, given: event == "os.putenv" and print("set", given[0]))
pagetruth.capture_html("<h1>Hello</h1>")
assert state() == before
assert not psutil.Process().children() and not os.listdir(os.environ["TMPDIR"])
assert not {"scrapy", "twisted"} & sys.modules.keys()
pagetruth.Capturer().capture_html("One that is never closed")
"""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"TMPDIR": folder}
        done = subprocess.run(
            [sys.executable, "-c", program],
            cwd=ROOT,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.stderr == ""
        assert done.stdout == ""
        assert done.returncode == 0
        assert os.listdir(folder) == []  # noqa: PTH208


def test_a_late_cookie_and_storage_buckets_stay_with_their_page(site):
    def late():
        wait_until(lambda: site.hits("/next"))
        return Answer(headers={"Set-Cookie": "late=1"})

    site["/beacon"], site["/pause"] = late, Answer(delay=0.5)
    site["/sends"] = "Hello<script>navigator.sendBeacon('/beacon')</script>"
    site["/stores"] = """<p><script>
      navigator.storageBuckets.open("a").then(() => document.body.append("Kept"))</script>"""
    site["/next"] = """<p><script>fetch("/pause").then(async () =>
      document.body.append(`[${document.cookie}${await navigator.storageBuckets.keys()}]`))
      </script>"""
    with pagetruth.Capturer(concurrency=1) as own:
        own.capture(site.url("/sends"))
        assert texts(own.capture(site.url("/next"))) == ["[]"]
        assert texts(own.capture(site.url("/stores"))) == ["Kept"]
        assert texts(own.capture(site.url("/next"))) == ["[]"]
