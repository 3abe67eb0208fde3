"""From a URL to a capture: load, settle, freeze, photograph, walk."""

import asyncio
import base64
import contextlib
import io
from datetime import UTC, datetime

from PIL import Image
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from crawler.browser.documents import HTML_TYPES
from crawler.browser.tab import Tab
from crawler.browser.walk import decode_walk
from crawler.browser.world import World
from crawler.config import CaptureConfig
from crawler.failures import PageError
from crawler.urls import BadUrlError, internal_links, parse_address
from pagestore.captures import Capture
from pagestore.outcomes import Reason
from pagestore.records import Record, Screenshot

_LOAD_SECONDS = 10
_QUIET_SECONDS = 0.3
_QUIET_LIMIT = 3


async def capture_page(tab: Tab, url: str, name: str, config: CaptureConfig) -> Capture:
    await tab.page.goto(url, wait_until="commit", timeout=0)
    while True:  # the document gate bounds how often a page can replace itself
        document = tab.documents.requests
        try:
            return await _capture_document(tab, url, name, config)
        except PlaywrightError:
            if tab.documents.requests == document:
                raise
            await tab.session.send("Emulation.setScriptExecutionDisabled", {"value": False})


async def _capture_document(tab: Tab, url: str, name: str, config: CaptureConfig) -> Capture:
    with contextlib.suppress(PlaywrightTimeoutError):
        await tab.page.wait_for_load_state("load", timeout=_LOAD_SECONDS * 1000)
    await tab.traffic.wait_for_quiet(_QUIET_SECONDS, _QUIET_LIMIT)

    world = await World.enter(tab.session, tab.frame_id)
    await tab.session.send("Emulation.setScriptExecutionDisabled", {"value": True})
    page = await world.call("freeze")
    if page["contentType"] not in HTML_TYPES:
        raise PageError(Reason.NOT_HTML, page["contentType"], tab.documents.status)
    try:
        final = parse_address(page["url"])
    except BadUrlError:
        raise PageError(Reason.CONNECTION_ERROR, "redirects to a page that fails") from None

    viewport = tab.viewport
    height = min(max(page["height"], viewport.height), config.max_height // viewport.scale)
    captured_at = datetime.now(UTC)
    image = await _screenshot(tab, height, config)
    payload = await world.call("walk", viewport.width, height, viewport.scale)

    def assemble() -> Capture:
        walk = decode_walk(payload)
        width, height = Image.open(io.BytesIO(image)).size
        record = Record(
            url=url,
            final_url=final.url,
            status=tab.documents.status or 200,
            captured_at=captured_at,
            title=walk.title,
            language=walk.language,
            viewport=viewport,
            screenshot=Screenshot(f"{name}.{config.image_format}", width, height),
            links=internal_links(final, walk.links),
            elements=walk.record_elements(),
        )
        return Capture(record, image)

    return await asyncio.to_thread(assemble)


async def _screenshot(tab: Tab, height: float, config: CaptureConfig) -> bytes:
    # Not Playwright's screenshot, which waits for fonts that may never come.
    answer = await tab.session.send(
        "Page.captureScreenshot",
        {
            "format": config.image_format,
            "quality": config.quality,
            "clip": {"x": 0, "y": 0, "width": tab.viewport.width, "height": height, "scale": 1},
            "captureBeyondViewport": True,
            "optimizeForSpeed": True,
        },
    )
    return base64.b64decode(answer["data"])
