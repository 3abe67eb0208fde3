"""A screenshot and a walk of the DOM, taken of the same frozen page."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec
from PIL import Image

from pagetruth.browser.capture.screenshotter import PageArea, Screenshotter
from pagetruth.browser.capture.settle import SettledPage
from pagetruth.browser.capture.snapshot import take_snapshot
from pagetruth.browser.capture.walk import Walk, Walker, confirming_links
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.tab.documents import HTML_TYPES
from pagetruth.browser.tab.target import Target
from pagetruth.net.failures import PageError
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.records.outcomes import Reason
from pagetruth.store.captures import decode_image

ScreenCheck = Callable[[Image.Image], bool]


@dataclass
class RawCapture:
    time: datetime
    address: PageUrl | None
    file: bytes
    image: Image.Image
    walk: Walk
    screenshotter: Screenshotter


async def take_raw_capture(
    tab: Target, page: SettledPage, config: CaptureConfig, screen: ScreenCheck | None = None
) -> RawCapture | None:
    """Of the whole page, or with `screen` of the viewport. None if `screen` rejects the image."""
    raw = await _screenshot_and_walk(tab, page, config, screen)
    if raw and raw.walk.drifted:
        await tab.set_frozen(True)
        raw = await _screenshot_and_walk(tab, page, config, screen)
    return raw


async def _screenshot_and_walk(
    tab: Target, page: SettledPage, config: CaptureConfig, screen: ScreenCheck | None
) -> RawCapture | None:
    measured = await page.top.call("measureScreen" if screen else "measurePage")
    area = msgspec.convert(measured, PageArea)
    if area.content_type not in HTML_TYPES:
        raise PageError(Reason.NOT_HTML, area.content_type, tab.status)
    try:
        address = parse_url(area.url)
    except BadUrlError:
        if tab.is_on_the_web:
            raise PageError(Reason.CONNECTION_ERROR, "redirects to a page that fails") from None
        address = None

    screenshotter, time = Screenshotter(tab, area, config), datetime.now(UTC)
    before = await page.top.call("fingerprint")
    tab.stopwatch.lap("walk")
    file = await screenshotter.take()
    tab.stopwatch.lap("screenshot")
    decoding = asyncio.to_thread(decode_image, file)
    if screen:
        if not screen(image := await decoding):
            return None
        snapshots = await take_snapshot(tab.cdp)
    else:
        image, snapshots = await asyncio.gather(decoding, take_snapshot(tab.cdp))
    worlds = {tab.frame_id: page.top, **page.frames}
    walk = await Walker(screenshotter, image, worlds, snapshots).walk_page(tab.frame_id)
    walk.drifted |= await page.top.call("fingerprint") != before
    walk.confirming = await confirming_links(tab.cdp)
    return RawCapture(time, address, file, image, walk, screenshotter)
