"""A page that moves between its screenshot and its walk."""

import asyncio

import pytest
from playwright.async_api import async_playwright

from pagetruth.browser.capture.page import capture_page
from pagetruth.browser.capture.screenshotter import Screenshotter
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.devtools.connection import DevTools
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.process.launch import launch_options
from pagetruth.browser.tab.tab import TabKey, open_tab
from pagetruth.browser.tab.world import World
from pagetruth.net.addresses import Policy
from pagetruth.net.connector import Connector
from pagetruth.records.viewports import viewport_named
from pagetruth.store.captures import decode_image


@pytest.mark.parametrize(("moves", "flags"), [(1, []), (2, ["drift"])])
def test_drift_is_retried_once_and_then_flagged(site, monkeypatch, moves, flags):
    site["/"] = "<body style='margin:0'><div style='height:9px;background:red'></div>"
    shoot, shots = Screenshotter.take, []

    async def capture():
        async with async_playwright() as playwright:
            options = launch_options(find_chromium(), {})
            key = TabKey(viewport_named("desktop"), Policy(own=("127.0.0.1", site.port)))
            devtools = await DevTools.launch(playwright.chromium.launch, options)
            async with open_tab(devtools, Connector(), key, "Test") as tab:

                async def shoot_then_move(screenshotter):
                    shots.append(await shoot(screenshotter))
                    if len(shots) <= moves:
                        world = await World.enter(tab.cdp, tab.frame_id)
                        move = "function (y) { document.body.style.paddingTop = y }"
                        await world.apply(move, f"{50 * len(shots)}px")
                    return shots[-1]

                monkeypatch.setattr(Screenshotter, "take", shoot_then_move)
                config = CaptureConfig("png", 85, 8000, 60, True)
                return await capture_page(tab, site.url(), "page", config)

    result = asyncio.run(capture())
    assert len(shots) == 2
    assert result.record.flags == flags
    x, y, _, _ = result.record.elements[-1].visible_box
    assert (decode_image(result.screenshot).getpixel((x, y)) == (255, 0, 0)) == (not flags)
