"""Labelling a Playwright page that the user opened and drives, in the user's own browser."""

import contextlib
import io
import json
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from PIL import Image
from playwright.async_api import Error as PlaywrightError

from pagetruth.browser.capture.page import capture_settled
from pagetruth.browser.capture.screenshotter import PageArea, Screenshotter
from pagetruth.browser.capture.settle import SettledPage, bring_to_rest
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.devtools.cdp import Answer, Commands
from pagetruth.browser.devtools.errors import DevToolsError, from_browser_error
from pagetruth.browser.devtools.wire import decode
from pagetruth.browser.tab.step_login import session_secrets
from pagetruth.browser.tab.target import Clip, Target
from pagetruth.browser.tab.world import World
from pagetruth.net.login.signs import signs_of
from pagetruth.records.errors import InputError
from pagetruth.records.ids import CaptureId
from pagetruth.records.record import Profile, Viewport
from pagetruth.records.viewports import viewport_of
from pagetruth.store.captures import Capture, decode_image

Call = Callable[[Callable[[], Any]], Awaitable[Any]]
"""Makes one call to Playwright and gives its result, whichever of the two APIs the page is of."""

_ABOUT = """function () {
  const [load] = performance.getEntriesByType("navigation");
  return [innerWidth, innerHeight, devicePixelRatio, load?.responseStatus];
}"""


@dataclass
class _PlaywrightCommands(Commands):
    cdp: Any
    call: Call

    async def ask(self, kind: type[Answer], method: str, **params: object) -> Answer:
        try:
            answer = await self.call(lambda: self.cdp.send(method, params))
        except PlaywrightError as error:
            raise DevToolsError(error.message) from None
        return decode(json.dumps(answer).encode(), kind)


class _DrivenPage(Target):
    is_on_the_web = False

    def __init__(
        self, cdp: Commands, frame_id: str, viewport: Viewport, page: Any, call: Call
    ) -> None:
        super().__init__(cdp, frame_id, viewport)
        self._page = page
        self._call = call
        self.http_status: int | None = None

    @property
    def status(self) -> int | None:
        return self.http_status

    async def secrets(self) -> Iterable[tuple[str, str]]:
        return [*await super().secrets(), *await session_secrets(self.cdp, own_only=True)]

    async def screenshot(self, clip: Clip) -> bytes:
        """Through Playwright, since another CDP session's would reset the device emulation."""
        area = {side: value for side, value in clip.items() if side != "scale"}
        file: bytes = await self._call(
            lambda: self._page.screenshot(clip=area, full_page=True, caret="initial")
        )
        if clip["scale"] == 1:
            return file
        image, scaled = decode_image(file), io.BytesIO()
        size = (round(image.width * clip["scale"]), round(image.height * clip["scale"]))
        image.resize(size, Image.Resampling.LANCZOS).save(scaled, "png", compress_level=1)
        return scaled.getvalue()


async def label_driven_page(page: Any, call: Call, config: CaptureConfig) -> Capture:
    """Capture the page as it is, and leave it unchanged. Raises PageError."""
    try:
        own = await call(lambda: page.context.new_cdp_session(page))
    except PlaywrightError as error:
        raise InputError(
            f"Only an open page in Chromium can be labelled: {error.message}"
        ) from None
    try:
        return await _label(_PlaywrightCommands(own, call), page, call, config)
    except (DevToolsError, PlaywrightError) as error:
        raise from_browser_error(str(error)) from error
    finally:
        with contextlib.suppress(PlaywrightError):
            await call(own.detach)


async def _label(cdp: Commands, page: Any, call: Call, config: CaptureConfig) -> Capture:
    frame_id = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    top = await World.enter(cdp, frame_id)
    width, height, scale, status = await top.apply(_ABOUT)
    size = page.viewport_size or {"width": width, "height": height}
    target = _DrivenPage(cdp, frame_id, viewport_of(**size, scale=scale), page, call)
    target.http_status, frames = status, await target.frame_worlds()
    settled = SettledPage(top, frames, await bring_to_rest(top, frames))
    try:
        # The first screenshot of a whole page changes the default fonts, and with them the layout.
        area = msgspec.convert(await top.call("measurePage"), PageArea)
        await Screenshotter(target, area, config).take()
        # Its scripts are stopped only if it moves, since timers that fall due meanwhile are lost.
        name = CaptureId.of(page.url, target.viewport.name).page
        capture = await capture_settled(target, settled, page.url, name, config)
        signs = signs_of(capture.record)
        has_session = await session_secrets(cdp, own_only=True)
        if signs.offers_sign_out or (has_session and not signs.offers_sign_in):
            capture.record.profile = Profile(login=True)
        return capture
    finally:
        await settled.resume(target)
