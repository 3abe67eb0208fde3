"""Documents that break off, and parts of a page that fail."""

import asyncio
import contextlib
import gzip
import itertools
import socket
from types import SimpleNamespace

import pytest

import pagetruth
from tests.browser.capturing import capture_all
from tests.net.faults import HOLD, RESET, Limiter, RawSite, cut, in_turn, picture
from tests.support.web import Answer, Site

WORDS = f"<!doctype html><p>{'Enough words to look finished. ' * 9}</p>"
LINES = "".join(f"<p>Line {n}</p>" for n in range(20))
HTML = f"<!doctype html><html><body><main>{LINES}</main></body></html>\n".encode()
PACKED = gzip.compress(HTML)
CHUNKED, GZIP = "Transfer-Encoding: chunked", "Content-Encoding: gzip"
BUSY = Answer("Busy", 503, headers={"Retry-After": "1"})
BROKEN = Answer("Broken", 500)
STYLE = Answer("p { color: rgb(1, 2, 3) }", kind="text/css")
SCRIPT = Answer("document.body.append('Arrived')", kind="text/javascript")
FETCH = "<script>fetch('%s', %s).then(r => r.text()).then(t => document.body.append(t))</script>"


def raw(body, *headers, ending=None):
    head = ["HTTP/1.1 200 OK", "Content-Type: text/html", "Connection: close", *headers, "", ""]
    return "\r\n".join(head).encode() + body, ending


def chunk(body):
    return b"%x\r\n%b\r\n" % (len(body), body)


HALF = HTML[: HTML.index(b"<p>Line 9")]
CUT = {
    "/length": raw(HALF, f"Content-Length: {len(HTML)}"),
    "/chunks": raw(chunk(HALF), CHUNKED),
    "/reset": raw(HALF, ending=RESET),
    "/gzip": raw(PACKED[:110], GZIP, "Content-Length: 110"),
    "/stalled": raw(chunk(HALF), CHUNKED, ending=HOLD),
}
WHOLE = {
    "/no-last-chunk": raw(chunk(HTML), CHUNKED),
    "/too-long": raw(HTML, f"Content-Length: {len(HTML) + 9}"),
    "/reset-at-end": raw(HTML, ending=RESET),
    "/held-open": raw(chunk(HTML), CHUNKED, ending=HOLD),
    "/no-end-tags": raw(gzip.compress(LINES.encode()[:-4]), GZIP),
}


def texts(shot):
    return [element.text for element in shot.record.elements]


def red_pixels(shot):
    colours = shot.image.convert("RGB").getcolors(1 << 24)
    return sum(count for count, colour in colours if colour == (255, 0, 0))


@pytest.mark.parametrize("path", CUT)
def test_a_cut_document_is_a_failure_that_may_pass(documents, path):
    assert "cut short" in str(documents[path])
    assert documents[path].__cause__.is_retryable


@pytest.mark.parametrize("path", WHOLE)
def test_a_document_that_is_all_there_needs_no_clean_end(documents, path):
    assert "Line 19" in texts(documents[path])
    assert "incomplete" not in documents[path].record.flags


@pytest.mark.parametrize("path", ["/no-last-chunk", "/too-long", "/reset-at-end"])
def test_a_fault_after_the_end_does_not_stop_the_load(documents, path):
    assert documents[path].record.flags == []


def test_a_picture_that_is_still_pending_is_asked_for_again(documents):
    assert red_pixels(documents["/late"]) == 40 * 40


# The markup, then the answers for its part. THIRD is another site, which has the same answers.
MENDED = {
    "style": ("<link rel=stylesheet href=/part>", [BUSY, BUSY, STYLE]),
    "script": ("<script src=/part></script>", [BROKEN, BROKEN, SCRIPT]),
    "picture": ("<img src=/part>", [cut(picture()), cut(picture()), picture()]),
    "cut script": ("<script src=/part></script>", [cut(SCRIPT), SCRIPT]),
    "frame": ("<iframe src=/part></iframe>", [BROKEN, BROKEN, "Arrived"]),
    "data": (FETCH % ("/part", "{}"), [Answer("", 408), BROKEN, "Arrived"]),
    "query": (FETCH % ("/part", "{method: 'POST'}"), [Answer("", 429), Answer("", 429), "Arrived"]),
    "CDN picture": (
        "<img src=THIRD/part crossorigin>",
        [BUSY, BUSY, picture(**{"Access-Control-Allow-Origin": "*"})],
    ),
}
LACKING = {
    "lost style": ("<link rel=stylesheet href=/part?key=secret>", [BROKEN]),
    "lost font": (
        "<style>@font-face{font-family:F;src:url(THIRD/part)}p{font-family:F}</style>",
        [BROKEN],
    ),
    "lost background": ("<p style='background:url(THIRD/part)'>More", [BROKEN]),
    "long rest": ("<img src=/part>", [Answer("", 429, headers={"Retry-After": "600"})]),
}
UNHARMED = {
    "404": ("<img src=/part>", [Answer("", 404)]),
    "403": ("<link rel=stylesheet href=/part>", [Answer("", 403)]),
    "pixel": ("<img src=THIRD/part width=1 height=1>", [BUSY]),
    "loose pixel": ("<script>new Image().src = 'THIRD/part'</script>", [BUSY]),
    "widget": ("<script src=THIRD/part></script>", [BUSY]),
    "hidden frame": ("<iframe src=THIRD/part hidden></iframe>", [BUSY]),
    "report": (FETCH % ("/part?track", "{method: 'POST'}"), [BUSY]),
    "dead host": ("<link rel=stylesheet href=DEAD/a><img src=THIRD/part>", [picture()]),
    "guarded": ("<link rel=stylesheet href=GUARDED/a><img src=/part>", [picture()]),
    "aborted": (FETCH % ("/part", "{signal: AbortSignal.timeout(900)}"), [Answer(delay=600)]),
}


MENU = """<button aria-expanded=false aria-haspopup=menu onclick="this.ariaExpanded = true;
    menu.innerHTML = '<h1>Menu</h1><img src=/part width=40 height=40>'">Menu</button>
    <div id=menu></div><img src=/first width=9 height=9>"""


def path_of(name):
    return "/part-" + name.replace(" ", "-")


def serve_cases(new_site, names, hosts):
    """One page for these cases. Each has a path and a third party of its own."""
    own, page, logs = new_site(), WORDS, {}
    for name in names:
        (markup, answers), third = (MENDED | LACKING | UNHARMED)[name], new_site()
        for word, value in (hosts | {"/part": path_of(name), "THIRD": third.url("")}).items():
            markup = markup.replace(word, value)
        for query in ("", "?key=secret", "?track"):
            own[path_of(name) + query] = third[path_of(name) + query] = in_turn(*answers)
        page, logs[name] = page + markup, [own.log, third.log]
    own["/"] = page
    return own.url(), logs


def serve_limited(site, limiter):
    for page in range(3):
        paths = [f"/{page}/{n}.png" for n in range(16)]
        site[f"/{page}"] = WORDS + "".join(f"<img src={path}>" for path in paths)
        site.answers |= dict.fromkeys(paths, limiter)
    return {page: site.url(f"/{page}") for page in range(3)}


def serve_menus(retried, lost):
    retried["/"] = lost["/"] = WORDS + MENU
    retried["/first"], retried["/part"] = in_turn(BROKEN, picture()), in_turn(BROKEN, picture())
    lost["/first"], lost["/part"] = picture(), cut(picture())
    return {"retried menu": retried.url(), "lost menu": lost.url()}


async def capture_together(urls):
    async with pagetruth.AsyncCapturer(concurrency=8, allowed_networks="127.0.0.1/32") as capturer:
        captures = (
            capturer.capture(url, states="open" if "menu" in str(key) else "none")
            for key, url in urls.items()
        )
        return dict(zip(urls, await asyncio.gather(*captures, return_exceptions=True), strict=True))


@pytest.fixture(scope="module")
def captured():
    """All in one browser, so that their waits overlap."""
    late = {
        "/late": raw(f"{WORDS}<img src=/late.png width=40 height=40>".encode()),
        "/late.png": in_turn((b"", HOLD), raw(picture().body)),
    }
    limiter, groups = Limiter(10, headers={"Retry-After": "1"}), {}
    with contextlib.ExitStack() as stack:

        def new_site(*address):
            return stack.enter_context(Site(*address))

        broken = stack.enter_context(RawSite(CUT | WHOLE | late))
        urls = {path: broken.url(path) for path in ["/late", "/stalled", "/held-open"]}
        urls |= serve_limited(new_site(), limiter) | serve_menus(new_site(), new_site())
        dead, guarded = stack.enter_context(socket.socket()), new_site("127.0.0.2")
        dead.bind(("127.0.0.1", 0))
        guarded["/a"] = BROKEN
        hosts = {"GUARDED": guarded.url(""), "DEAD": f"http://127.0.0.1:{dead.getsockname()[1]}"}
        alone = [(name,) for name in [*MENDED, "long rest"]]
        for names in [*alone, ("lost style", "lost font", "lost background"), tuple(UNHARMED)]:
            urls[names], groups[names] = serve_cases(new_site, names, hosts)
        urls |= {path: broken.url(path) for path in CUT | WHOLE}
        shots = asyncio.run(capture_together(urls))
    return SimpleNamespace(shots=shots, groups=groups, limiter=limiter)


@pytest.fixture
def documents(captured):
    return captured.shots


@pytest.fixture
def cases(captured):
    """For each, its shot and when its part was asked for."""
    return {
        name: (
            captured.shots[names],
            [at for path, at in itertools.chain(*own) if path.split("?")[0] == path_of(name)],
        )
        for names, logs in captured.groups.items()
        for name, own in logs.items()
    }


@pytest.mark.parametrize("name", MENDED)
def test_a_passing_fault_of_a_part_is_retried(cases, name):
    shot, _ = cases[name]
    assert shot.record.flags == []
    if "picture" in name:
        assert red_pixels(shot) == 40 * 40
    elif name == "style":
        assert shot.record.elements[-1].style.color == "rgb(1, 2, 3)"
    else:
        assert "Arrived" in texts(shot)


def test_retry_after_is_waited_out(cases):
    _, times = cases["style"]
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) >= 1


def test_a_host_that_asks_for_a_long_rest_is_not_asked_again(cases):
    assert len(cases["long rest"][1]) == 1


@pytest.mark.parametrize("name", LACKING)
def test_a_page_that_still_lacks_a_part_is_flagged(cases, name):
    shot, _ = cases[name]
    assert "incomplete" in shot.record.flags
    paths = [url[url.rindex("/") :] for url in shot.record.missing_parts]
    assert sorted(paths) == sorted(path_of(other) for other in cases if cases[other][0] is shot)


@pytest.mark.parametrize("name", UNHARMED)
def test_what_visitors_lack_too_or_never_see_costs_nothing(cases, name):
    shot, times = cases[name]
    assert shot.record.missing_parts == []
    assert "incomplete" not in shot.record.flags
    assert len(times) == 1


def test_pages_under_a_limiter_are_whole_and_few_requests_are_refused(captured):
    shots = [captured.shots[page] for page in range(3)]
    assert [red_pixels(shot) for shot in shots] == [16 * 40 * 40] * 3
    assert [shot.record.flags for shot in shots] == [[]] * 3
    assert captured.limiter.refused < 48


def test_a_page_is_not_captured_without_the_parts_that_a_dying_network_took():
    def last_answer():
        site.__exit__()
        return Answer(f"{WORDS}<img src=/part>", headers={"Connection": "close"})

    site = Site().__enter__()
    site["/"] = last_answer
    (error,) = capture_all({"": site.url()}).values()
    assert error.reason == "connection_error"


def test_a_state_is_flagged_only_if_its_picture_is_not_brought_by_a_retry(captured):
    assert captured.shots["retried menu"].states[-1].record.flags == []
    assert captured.shots["lost menu"].states[-1].record.flags == ["incomplete"]
    assert captured.shots["lost menu"].record.flags == []
