"""From a URL to a capture: load, settle, freeze, screenshot, walk, check against the pixels."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import numpy as np

from pagetruth.browser.capture.blank import is_blank
from pagetruth.browser.capture.frames import fill_in_frames
from pagetruth.browser.capture.ink import check_against_pixels
from pagetruth.browser.capture.limiter import ScreenshotLimiter
from pagetruth.browser.capture.raw import RawCapture, take_raw_capture
from pagetruth.browser.capture.redaction import Redactor, typed_secrets
from pagetruth.browser.capture.settle import SettledPage, SettleListener, settle
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.consent.addon import Autoconsent
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.tab import Tab
from pagetruth.browser.tab.target import Target
from pagetruth.net.urls import PageUrl, internal_links
from pagetruth.net.urls.action_links import note_action_links, script_links_in
from pagetruth.records.labels import Doubt, Flag
from pagetruth.records.record import Record, Screenshot
from pagetruth.store.captures import Capture, overview_of

Result = TypeVar("Result")

_NEW_DOCUMENT_SECONDS = 1


async def capture_page(
    tab: Tab,
    url: str,
    name: str,
    config: CaptureConfig,
    autoconsent: Autoconsent | None = None,
    limiter: ScreenshotLimiter | None = None,
    *,
    resumes: bool = False,
    listener: SettleListener | None = None,
) -> Capture:
    """The page is left frozen, unless it `resumes`."""

    async def capture() -> Capture:
        page = await settle(tab, config, autoconsent, listener)
        async with (limiter or ScreenshotLimiter()).slot():
            tab.stopwatch.lap("screenshot_queue")
            capture = await capture_settled(tab, page, url, name, config)
        if resumes:
            await page.resume(tab)
        return capture

    if not tab.is_driven:  # settling finishes them anyway, and each of their frames would be drawn
        await tab.cdp.send("Animation.setPlaybackRate", playbackRate=0)
    await tab.navigate(url)
    await tab.loading.until(lambda: tab.loading.documents > 0, config.deadline)
    return await retry_if_replaced(tab, capture)


async def retry_if_replaced(tab: Tab, work: Callable[[], Awaitable[Result]]) -> Result:
    """Start `work` again whenever it fails because the page went to another document."""
    while True:  # the document gate bounds how often a page can replace itself
        document = tab.loading.documents
        try:
            return await work()
        except DevToolsError:
            if not await _is_replaced(tab, document):
                raise
            await tab.set_frozen(False)


async def capture_settled(
    tab: Target, page: SettledPage, url: str, name: str, config: CaptureConfig
) -> Capture:
    raw = await take_raw_capture(tab, page, config)
    assert raw
    return await capture_of(raw, tab, page, url, name, config)


async def capture_of(
    raw: RawCapture, tab: Target, page: SettledPage, url: str, name: str, config: CaptureConfig
) -> Capture:
    is_retouched = await fill_in_frames(raw.walk, raw.image, page.top, raw.screenshotter)
    secrets = [*await tab.secrets(), *await typed_secrets([page.top, *page.frames.values()])]
    forced, html = await page.top.call("renderedHtml")
    missing = await tab.missing_parts(page.top)
    tab.stopwatch.lap("walk")

    def assemble() -> Capture:
        walk, image = raw.walk, raw.image
        grey = np.asarray(image.convert("L"))
        elements = check_against_pixels(list(walk.flattened()), image, grey)
        found = {
            Flag.MISSING_GLYPHS: any(e.uncertain is Doubt.MISSING_GLYPHS for e in elements),
            Flag.CUT: raw.screenshotter.is_cut,
            Flag.INCOMPLETE: bool(missing),
            Flag.DRIFT: walk.drifted,
            Flag.OVERLAY: walk.overlay,
            Flag.BLANK: is_blank(grey, round(tab.viewport.height * tab.viewport.scale)),
        }
        record = Record(
            url=url,
            final_url=raw.address.url if raw.address else url,
            status=tab.status or 200,
            captured_at=raw.time,
            title=walk.title,
            language=walk.language,
            viewport=tab.viewport,
            profile=tab.profile,
            screenshot=Screenshot(f"{name}.{config.image_format}", *image.size),
            html=f"{name}.html.gz",
            flags=[flag for flag in Flag if flag in page.flags or found.get(flag)],
            consent=page.consent,
            popup=page.popup,
            forced_styles=forced,
            links=[],
            nofollow=[],
            elements=elements,
        )
        if raw.address:
            _note_links(record, raw.address, walk.links, page.is_nofollow)
        screen = (0, 0, image.width, min(image.height, tab.viewport.height * tab.viewport.scale))
        redactor = Redactor(secrets)
        image = redactor.clean(record, image)
        note_action_links(record, walk.confirming)
        is_as_shot = config.image_format == "png" and not is_retouched and image is raw.image
        record.missing_parts = [redactor.text(url) for url in missing]
        file = raw.file if is_as_shot else raw.screenshotter.encode(image)
        decoded = image.crop(screen), overview_of(image)
        return Capture.packed(record, file, redactor.text(html), *decoded)

    capture = await asyncio.to_thread(assemble)
    tab.stopwatch.lap("pixel_checks")
    return capture


def _note_links(
    record: Record, address: PageUrl, found: dict[str, bool], follows_none: bool
) -> None:
    """`found` says of each anchor's target whether it may be followed."""
    found = found | {link: True for link in script_links_in(record) if link not in found}
    record.links = internal_links(address, list(found))
    if follows_none:
        record.nofollow = record.links
    elif not all(found.values()):
        followable = internal_links(address, [link for link, may in found.items() if may])
        record.nofollow = sorted(set(record.links).difference(followable))


async def _is_replaced(tab: Tab, document: int) -> bool:
    tab.loading.limit_waiting(_NEW_DOCUMENT_SECONDS)
    return await tab.loading.until(lambda: tab.loading.documents > document, _NEW_DOCUMENT_SECONDS)
