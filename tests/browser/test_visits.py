"""Pages on which a capture could lose what a visitor sees. A new case is a page in `visits/`.

Each page starts with a comment: its name and, after a bar, its flags, what becomes of its pop-up,
and `mobile` if it is also tried there.
"""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import pagetruth
from tests.support.cases import cases_in, filled_in, read_pages
from tests.support.targets import TARGET, Shot, serve_pictures
from tests.support.web import Answer, Site

PAGES = read_pages(Path(__file__).with_name("visits"))
CASES = cases_in(PAGES)
SCRIPTING = """.with { display:none } @media screen and (scripting) { .with { display:block } }
.without { display:none } @media (scripting:none) { .without { display:block } }
@media (scripting:none) { .inked { color:#fff !important } }"""


def events():
    def messages():
        yield b"data: hello\n\n"
        time.sleep(1)
        yield b"data: rows\n\n"

    return Answer(messages(), kind="text/event-stream", headers={"Connection": "close"})


@pytest.fixture(scope="module")
def urls():
    with Site() as site, Site("127.0.0.2") as other:
        for server in (site, other):
            serve_pictures(server)
        site.answers |= {f"/slow?{n}": Answer(delay=0.3) for n in (1, 2)}
        site.answers |= {f"/name?{n}": Answer(delay=0.1 * n) for n in range(1, 7)}
        site["/events"] = events
        other["/scripting.css"] = Answer(SCRIPTING, kind="text/css")
        for n, (html, _) in enumerate(PAGES.values()):
            site[f"/{n}"] = filled_in(html, other)
        yield {name: site.url(f"/{n}") for n, name in enumerate(PAGES)}


@pytest.fixture(scope="module")
def shots(capturer, urls):
    with ThreadPoolExecutor(3) as pool:
        return {
            (name, viewport): pool.submit(capturer.capture, urls[name], viewport=viewport)
            for name, viewport in CASES
        }


@pytest.mark.parametrize(("name", "viewport"), CASES)
def test_a_capture_holds_what_a_visitor_sees(shots, name, viewport):
    shot, (html, words) = Shot.taken(shots[name, viewport].result()), PAGES[name]
    faults = {found[3]: shot.fault(found[3]) for found in TARGET.finditer(html)}
    assert {target: fault for target, fault in faults.items() if fault} == {}
    assert {*shot.record["flags"], shot.record["popup"]} - {None} == set(words) - {"mobile"}
    for element in shot.record["elements"]:
        attributes = element["attributes"]
        assert "!important" not in attributes.get("style", "")
        if "data-lines" in attributes:
            assert element["line_texts"] == [attributes["data-lines"]]
        if "data-plain" in attributes:
            assert element["hidden"] is None
            assert element["uncertain"] is None
    assert not re.search(r'style="[^"]*!important', shots[name, viewport].result().html)


@pytest.mark.parametrize(
    "restyling",
    [
        "<style>body { animation: a 30s infinite } @keyframes a { to { color: red } }</style>",
        "<script>setInterval(() => document.body.style.setProperty('--t', Date.now()))</script>",
    ],
)
def test_a_noscript_stays_unseen_when_a_frozen_page_is_restyled(capturer, restyling):
    body = '<body style="margin:0"><noscript><img src=/pixel></noscript><div id=first>Hill</div>'
    shot = capturer.capture_html(f"<!doctype html>{body}{restyling}")
    assert [e.box[1] for e in shot.record.elements if e.tag == "div"] == [0]
    assert "<noscript>" in shot.html
    assert "noscript {" not in shot.html


def test_pop_ups_can_be_kept(urls):
    record = pagetruth.capture(urls["a button fails to close its box"], popups="keep").record
    assert record.flags == ["overlay"]
    assert record.popup is None


def test_a_page_that_always_repaints_keeps_getting_frames(capturer):
    # An observer is told once in each real frame, which the hurried clock cannot stand in for.
    page = """<p id=count>Hill</p><img src=/held><script>
    let frames = 0;
    new ResizeObserver(() => setTimeout(() => {
      if (++frames === 40) return fetch("/drawn");
      document.body.style.background = `hsl(${frames * 9} 50% 90%)`;
      count.style.width = `${100 + frames}px`;
    })).observe(count)</script>"""
    drawn = threading.Event()
    with Site() as site:
        site["/"] = page
        site["/drawn"] = lambda: drawn.set() or Answer()
        site["/held"] = lambda: Answer(status=200 if drawn.wait(30) else 404)
        record = capturer.capture(site.url("/")).record
        assert drawn.is_set()
    assert "load_unfinished" not in record.flags


def test_a_noscript_is_stored_as_markup(capturer):
    fallback = '<noscript class="x"><img src="/a?b=1&amp;c=$&"> Turn scripts on</noscript>'
    assert fallback in capturer.capture_html(f"<!doctype html><p>Hill</p>{fallback}").html
