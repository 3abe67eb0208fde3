"""Labelling a page in a Playwright browser that has none of our flags."""

import asyncio
import json

import pytest
from PIL import Image
from playwright.async_api import async_playwright
from playwright.sync_api import sync_playwright

import pagetruth
from pagetruth.browser.process.chromium import find_chromium
from tests.browser.pixel_pages import PAGES, START
from tests.support.targets import Shot, coloured, serve_pictures

APP = """<style></style><body style="margin:0;height:3000px">
<button style="position:absolute;top:2000px"
  onclick="setTimeout(() => this.textContent++)">0</button>
<input type=password value=hunter2222><pre>monospace</pre>
<p style="position:fixed;top:100vh">Parked</p><i id=spinner>Turning</i>
<script>document.styleSheets[0].insertRule("pre { color: green }");
spinner.animate({opacity: [1, 0.5]}, {duration: 500, iterations: Infinity});
ticks = 0; (function tick() { ticks++; setTimeout(tick, 10) })()</script>"""
STATE = """[document.documentElement.outerHTML, scrollY, innerWidth, devicePixelRatio,
  document.getAnimations().length]"""
FAR_DOWN = """<style>p:not(:hover) b { display: none }</style><h1>Top</h1>
<button style="margin:2000px 0" onclick="box.showModal()">Open</button>
<dialog id=box style="border:0;background:rgb(0,200,0)"><input><p>Help <b>Tip</b></dialog>
<script>events = []; onblur = onresize = (event) => events.push(event.type)
box.animate({opacity: [1, 1]}, 600_000).onfinish = () => box.close()</script>"""
USE = """[document.documentElement.outerHTML, scrollY, document.activeElement.tagName,
  document.querySelectorAll(":hover").length, box.open, events]"""


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


def test_labels_match_the_pixels(browser, site, tmp_path):
    serve_pictures(site)
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    for name in ("covered", "clipped", "pictures", "text"):
        site[f"/{name}"] = START + coloured(PAGES[name]).replace("OTHER", site.url(""))
        page.goto(site.url(f"/{name}"))
        shot = pagetruth.label(page)
        saved = shot.save(tmp_path)
        image = Image.open(tmp_path / shot.record.screenshot.file)
        judged = Shot(json.loads(saved.read_text()), image)
        faults = {target: judged.fault(target) for target in judged.targets}
        assert len(faults) > 5
        assert {target: fault for target, fault in faults.items() if fault} == {}
        assert shot.record.viewport.name == "desktop"
        assert shot.record.flags == []


def test_the_page_is_taken_as_driven_and_left_as_it_was(browser):
    page = browser.new_page(viewport={"width": 500, "height": 400}, device_scale_factor=2)
    page.set_content(APP)
    for count in ("1", "2"):
        page.click("button")
        page.wait_for_function(f"document.querySelector('button').textContent == {count}")
        before = page.evaluate(STATE)
        shot = pagetruth.label(page)
        assert page.evaluate(STATE) == before
        (button,) = (element for element in shot.record.elements if element.tag == "button")
        assert button.text == count
        assert button.visible_box[1] == 4000
        assert shot.image.size == (1000, 6000)
        assert "color: green" in shot.html
        assert "hunter2222" not in shot.html
    page.wait_for_function(f"ticks > {page.evaluate('ticks')}")
    page.close()
    with pytest.raises(pagetruth.InputError, match="open page"):
        pagetruth.label(page)


@pytest.mark.parametrize("scale", [1, 2])
def test_a_screen_is_labelled_where_it_stands(browser, scale):
    page = browser.new_page(viewport={"width": 500, "height": 400}, device_scale_factor=scale)
    page.set_content(FAR_DOWN)
    page.click("text=Open")
    page.hover("dialog p")
    before = page.evaluate(USE)
    shot = pagetruth.label(page, full_page=False)
    seen = {element.tag: element for element in shot.record.elements if element.visible_box}
    x, y, width, height = seen["dialog"].visible_box
    assert page.evaluate(USE) == before
    assert shot.state.kind == "step"
    assert shot.state.scroll == page.evaluate("scrollY") * scale > 0
    assert shot.image.size == (500 * scale, 400 * scale)
    assert y + height / 2 == pytest.approx(200 * scale, abs=1)
    assert shot.image.getpixel((x + width - 1, y + 1)) == (0, 200, 0)
    assert seen["b"].text == "Tip"
    assert "h1" not in seen


def test_an_async_page(site):
    site["/"] = "<a href=/next>Next</a>"

    async def drive():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=find_chromium())
            page = await browser.new_page()
            await page.goto(site.url())
            with pytest.raises(pagetruth.InputError, match="label_async"):
                pagetruth.label(page)
            assert (await pagetruth.label_async(page, full_page=False)).state.scroll == 0
            return await pagetruth.label_async(page, screenshot_format="webp")

    shot = asyncio.run(drive())
    assert shot.record.links == [site.url("/next")]
    assert shot.screenshot[8:12] == b"WEBP"
