"""From a URL to a capture: load, settle, freeze, photograph, walk, check against the pixels."""

import asyncio
import gzip
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec
from PIL import Image

from crawler.addon import Autoconsent
from crawler.browser.camera import Camera, PageArea
from crawler.browser.devtools import DevToolsError
from crawler.browser.documents import HTML_TYPES
from crawler.browser.frames import fill_in_frames
from crawler.browser.settle import SettledPage, settle
from crawler.browser.snapshot import take_snapshot
from crawler.browser.studio import Studio
from crawler.browser.tab import Tab
from crawler.browser.walk import Walk, Walker
from crawler.config import CaptureConfig
from crawler.failures import PageError
from crawler.pixels.ink import check_against_pixels
from crawler.urls import Address, BadUrlError, internal_links, parse_address
from pagestore.captures import Capture, decode_image
from pagestore.labels import Flag
from pagestore.outcomes import Reason
from pagestore.records import Record, Screenshot

_NEW_DOCUMENT_SECONDS = 1


@dataclass
class _Instant:
    """A screenshot and the walk that goes with it."""

    time: datetime
    address: Address
    file: bytes
    image: Image.Image
    walk: Walk
    camera: Camera


async def capture_page(
    tab: Tab,
    url: str,
    name: str,
    config: CaptureConfig,
    autoconsent: Autoconsent | None = None,
    studio: Studio | None = None,
) -> Capture:
    await tab.navigate(url)
    await tab.loading.until(lambda: tab.loading.documents > 0, config.deadline)
    while True:  # the document gate bounds how often a page can replace itself
        document = tab.loading.documents
        try:
            page = await settle(tab, config, autoconsent)
            async with (studio or Studio()).turn():
                return await _capture_settled(tab, page, url, name, config)
        except DevToolsError:
            if not await _is_replaced(tab, document):
                raise
            await tab.set_frozen(False)


async def _capture_settled(
    tab: Tab, page: SettledPage, url: str, name: str, config: CaptureConfig
) -> Capture:
    instant = await _photograph_and_walk(tab, page, config)
    if instant.walk.drifted:
        instant = await _photograph_and_walk(tab, page, config)
    is_retouched = await fill_in_frames(instant.walk, instant.image, page.top, instant.camera)
    html = await page.top.call("renderedHtml")

    def assemble() -> Capture:
        walk, image = instant.walk, instant.image
        found = {
            Flag.CUT: instant.camera.is_cut,
            Flag.DRIFT: walk.drifted,
            Flag.OVERLAY: walk.overlay,
        }
        links = internal_links(instant.address, list(walk.links))
        followable = (
            links
            if all(walk.links.values())
            else internal_links(instant.address, [link for link, may in walk.links.items() if may])
        )
        record = Record(
            url=url,
            final_url=instant.address.url,
            status=tab.documents.status or 200,
            captured_at=instant.time,
            title=walk.title,
            language=walk.language,
            viewport=tab.viewport,
            screenshot=Screenshot(f"{name}.{config.image_format}", *image.size),
            html=f"{name}.html.gz",
            flags=[flag for flag in Flag if flag in page.flags or found.get(flag)],
            consent=page.consent,
            links=links,
            nofollow=links if page.is_nofollow else sorted(set(links).difference(followable)),
            elements=check_against_pixels(list(walk.flattened()), image),
        )
        screen = (0, 0, image.width, min(image.height, tab.viewport.height * tab.viewport.scale))
        packed_html = gzip.compress(html.encode(), 3, mtime=0)
        is_as_shot = config.image_format == "png" and not is_retouched
        file = instant.file if is_as_shot else instant.camera.encode(image)
        return Capture(record, file, packed_html, image.crop(screen))

    return await asyncio.to_thread(assemble)


async def _is_replaced(tab: Tab, document: int) -> bool:
    tab.loading.limit_waiting(_NEW_DOCUMENT_SECONDS)
    return await tab.loading.until(lambda: tab.loading.documents > document, _NEW_DOCUMENT_SECONDS)


async def _photograph_and_walk(tab: Tab, page: SettledPage, config: CaptureConfig) -> _Instant:
    area = msgspec.convert(await page.top.call("measurePage"), PageArea)
    if area.content_type not in HTML_TYPES:
        raise PageError(Reason.NOT_HTML, area.content_type, tab.documents.status)
    try:
        address = parse_address(area.url)
    except BadUrlError:
        raise PageError(Reason.CONNECTION_ERROR, "redirects to a page that fails") from None

    camera, time = Camera(tab, area, config), datetime.now(UTC)
    before = await page.top.call("fingerprint")
    file = await camera.shoot()
    image, snapshots = await asyncio.gather(
        asyncio.to_thread(decode_image, file), take_snapshot(tab.session)
    )
    worlds = {tab.frame_id: page.top, **page.frames}
    walk = await Walker(camera, image, worlds, snapshots).walk_page(tab.frame_id)
    walk.drifted |= await page.top.call("fingerprint") != before
    return _Instant(time, address, file, image, walk, camera)
