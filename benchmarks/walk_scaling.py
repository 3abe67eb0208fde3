"""How the time to label a page grows with its number of elements."""

import asyncio
import tempfile
import time
from pathlib import Path

from playwright.async_api import async_playwright

from examples.crawl import serving
from pagetruth.browser.capture.page import capture_page
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.devtools.connection import DevTools
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.process.launch import launch_options
from pagetruth.browser.tab.tab import TabKey, open_tab
from pagetruth.net.addresses import Policy
from pagetruth.net.connector import Connector
from pagetruth.net.urls import parse_url
from pagetruth.records.viewports import viewport_named

SIZES = [20, 2_000, 20_000]
_ROUNDS = 3


def page(elements: int) -> str:
    """Overlapping cards of four elements, all within the height of one screenshot."""
    cards = "".join(
        f'<div style="left:{n * 61 % 1200}px;top:{n * 7900 * 4 // elements}px">'
        f'<a href="#{n}">Link <b>{n}</b></a><i></i></div>'
        for n in range(elements // 4)
    )
    return (
        "<!doctype html><style>body{height:7950px} div{position:absolute;width:70px;height:30px;"
        "overflow:hidden;border-radius:4px;background:#def;font:10px sans-serif} "
        f"i{{display:block;height:9px;background:#08c}}</style>{cards}"
    )


async def measure(origin: str) -> None:
    config, viewport = CaptureConfig("png", 85, 8000, 600, True), viewport_named("desktop")
    key = TabKey(viewport, Policy(own=parse_url(origin).endpoint))
    async with async_playwright() as playwright:
        options = launch_options(find_chromium(), {})
        devtools = await DevTools.launch(playwright.chromium.launch, options)
        for size in SIZES:
            times = []
            for _ in range(_ROUNDS):
                async with open_tab(devtools, Connector(), key, config.agent) as tab:
                    started = time.monotonic()
                    await capture_page(tab, f"{origin}{size}.html", "page", config)
                    times.append(time.monotonic() - started)
            print(f"{size:>6,} elements: {min(times):.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), 0) as origin:
        for size in SIZES:
            Path(folder, f"{size}.html").write_text(page(size))
        asyncio.run(measure(origin))


if __name__ == "__main__":
    main()
