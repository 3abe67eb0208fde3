"""Pages that never finish, and devices."""

import asyncio
from types import SimpleNamespace

import pytest

from pagetruth.browser.tab import loading
from tests.browser.capturing import capture_all, element, record_of
from tests.support.targets import png
from tests.support.web import Answer, Site

NEVER = Answer(delay=600)
FLAGGED = {
    "/image": ("<img src=/never width=9 height=9>", {"load_unfinished", "images_pending"}),
    "/font": (
        "<style>@font-face{font-family:F;src:url(/never);font-display:block}p{font-family:F}</style>",
        {"fonts_pending"},
    ),
    "/style": ("<link rel=stylesheet href=/never>", {"load_unfinished"}),
    "/poll": ("<script>setInterval(() => fetch('/slow'), 100)</script>", {"network_busy"}),
    "/long": ("<div style='height:7990px'></div><h1>Cut</h1><h2>Gone</h2>", {"cut"}),
    "/offer": ("<div style='position:fixed;inset:0;background:#0005'>Offer</div>", {"overlay"}),
}
ARRIVING = {
    "/waterfall": f"""<p>{"Enough words to look finished. " * 9}</p><script>(async () => {{
        for (let n = 0; n < 7; n++) await (await fetch("/slow")).text();
        document.body.append("Arrived") }})()</script>""",
    "/worker": """<body><script>const work = new Blob(["setTimeout(postMessage, 300, 'Arrived')"]);
        new Worker(URL.createObjectURL(work)).onmessage = (e) => document.body.append(e.data)
        </script>""",
    "/removed": """<body><iframe id=gone srcdoc="<script>fetch('/never')</script>"></iframe>
        <script>onload = () => { gone.remove(); document.body.append("Arrived") }</script>""",
}
DEVICE = """<meta name=viewport content="width=device-width"><body style="margin:0">
<style>@media (pointer:coarse) and (hover:none) { #touch { width:50% } }</style>
<div id=touch style="height:10px;background:red"></div><p id=agent></p>
<script>agent.append(/Mobile/.test(navigator.userAgent), " ", devicePixelRatio)</script>"""
DEVICES = {
    "desktop": (1280, [0, 0, 1280, 10], "false 1"),
    "tablet": (1640, [0, 0, 820, 20], "false 2"),
    "mobile": (780, [0, 0, 390, 20], "true 2"),
}


@pytest.fixture(scope="module")
def records():
    with Site() as site:
        site.answers |= {"/never": NEVER, "/slow": Answer(delay=0.3)}
        for path, (html, _) in FLAGGED.items():
            site[path] = f"<!doctype html><p id=words style='position:absolute'>Words</p>{html}"
        site["/refresh"] = '<meta http-equiv=refresh content="4; URL=/long">Wait'
        site.answers |= ARRIVING
        site["/device"] = DEVICE
        pages = {path: site.url(path) for path in [*FLAGGED, *ARRIVING, "/refresh"]}
        pages |= {name: (site.url("/device"), name) for name in DEVICES}
        return {key: record_of(shot) for key, shot in capture_all(pages, concurrency=5).items()}


@pytest.mark.parametrize("path", FLAGGED)
def test_an_unfinished_page_is_captured_with_a_flag(records, path):
    assert set(records[path]["flags"]) >= FLAGGED[path][1]
    words = next(e for e in records[path]["elements"] if e["attributes"].get("id") == "words")
    assert words["line_texts"] == ["Words"]


@pytest.mark.parametrize("path", ARRIVING)
def test_what_a_page_starts_while_it_loads_is_awaited(records, path):
    assert "Arrived" in [element["text"] for element in records[path]["elements"]]
    assert records[path]["flags"] == []


def test_an_overdue_request_is_not_awaited_again_with_each_new_one(monkeypatch):
    async def load():
        listeners = {}
        page = loading.Loading(SimpleNamespace(on=listeners.__setitem__), "frame")
        for name, clock.now in (("hanging", 0), ("prompt", 1000)):
            listeners["Network.requestWillBeSent"]({"requestId": name, "loaderId": "1"})
        waiting = asyncio.ensure_future(page.finish_requests())
        await asyncio.sleep(0)
        assert not waiting.done()
        listeners["Network.loadingFinished"]({"requestId": "prompt"})
        await asyncio.wait_for(waiting, 30)
        assert page.is_busy

    clock = SimpleNamespace(monotonic=lambda: clock.now)
    monkeypatch.setattr(loading, "time", clock)
    monkeypatch.setattr(loading, "_REQUEST_SECONDS", 600)
    asyncio.run(load())


def test_labels_are_cut_with_the_screenshot(records):
    *_, filler, _, gone = records["/long"]["elements"]
    assert gone["text"] == "Gone"
    assert gone["hidden"] == "beyond_cut"
    assert filler["visible_box"][1] + filler["visible_box"][3] <= 8000
    assert records["/long"]["elements"][0]["visible_box"] == [0, 0, 1280, 8000]


def test_a_delayed_refresh_is_followed(records):
    assert records["/refresh"]["final_url"].endswith("/long")


@pytest.mark.parametrize("name", DEVICES)
def test_each_viewport_is_a_device_of_its_own(records, name):
    record, (width, box, said) = records[name], DEVICES[name]
    bar, agent = record["elements"][-2:]
    assert record["viewport"]["name"] == name
    assert record["screenshot"]["width"] == width
    assert bar["box"] == box
    assert agent["text"] == said


def test_a_page_without_scripts_gets_every_lazy_image_though_most_stops_are_not_drawn(site):
    style = "display:block;width:120px;height:60px;margin-bottom:240px"
    site["/"] = "".join(f'<img loading=lazy src=/{n}.png style="{style}">' for n in range(26))
    site.answers |= {f"/{n}.png": png("ff0000") for n in range(26)}
    shot = capture_all({"long": site.url()})["long"]
    pixels = shot.image.convert("RGB")
    assert [pixels.getpixel((60, 30 + 300 * n)) for n in range(26)] == [(255, 0, 0)] * 26


def test_boxes_far_apart_are_probed_in_screenshots_of_their_own(site):
    pair = """<div style="position:relative;height:1500px"><span id=hid{0}>Hid</span>
        <span id=seen{0} style="position:absolute;left:70px">Seen</span>
        <img src=/half.png style="position:absolute;left:0;top:0"></div>"""
    site["/"] = "".join(pair.format(n) for n in range(3))
    site["/half.png"] = png("ff0000", clear_from=60)
    shot = capture_all({"long": site.url()})["long"]
    assert [element(shot, f"hid{n}").hidden for n in range(3)] == ["covered"] * 3
    assert [element(shot, f"seen{n}").hidden for n in range(3)] == [None] * 3
