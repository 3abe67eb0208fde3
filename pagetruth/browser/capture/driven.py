"""Labelling a Playwright page that the user opened and drives, in the user's own browser."""

import contextlib
import io
import json
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import msgspec
from PIL import Image
from playwright.async_api import Error as PlaywrightError

from pagetruth.browser.capture.calls import Call
from pagetruth.browser.capture.page import capture_of, capture_settled
from pagetruth.browser.capture.raw import take_raw_capture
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
from pagetruth.records.record import Profile, StateRecord, Viewport
from pagetruth.records.states import ScreenState, StateKind
from pagetruth.records.viewports import viewport_of
from pagetruth.store.captures import Capture, decode_image

_SCREEN_WALKER = "session/main.js"
_SCREENSHOT_TIMEOUT = 30_000
"""In milliseconds. The page's default is meant for the user's own calls."""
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


class _DrivenScreen(_DrivenPage):
    """Never resized or scrolled for a screenshot, which would close menus and end a hover."""

    walker = _SCREEN_WALKER
    may_freeze = True

    async def screenshot(self, clip: Clip) -> bytes:
        file: bytes = await self._call(
            lambda: self._page.screenshot(caret="initial", timeout=_SCREENSHOT_TIMEOUT)
        )
        shown = (await self.cdp.send("Page.getLayoutMetrics"))["cssVisualViewport"]
        scale = clip["scale"] * self.viewport.scale
        top = max(0, round((clip["y"] - shown["pageY"]) * scale))
        if not top and clip["height"] >= shown["clientHeight"] - 1:
            return file
        image, band = decode_image(file), io.BytesIO()
        area = (0, top, image.width, top + round(clip["height"] * scale))
        image.crop(area).save(band, "png", compress_level=1)
        return band.getvalue()

    async def set_frozen(self, frozen: bool) -> None:
        if self.may_freeze or not frozen:
            await super().set_frozen(frozen)


Driven = TypeVar("Driven", bound=_DrivenPage)


async def label_driven_page(page: Any, call: Call, config: CaptureConfig) -> Capture:
    """Capture the page as it is, and leave it unchanged. Raises PageError."""
    async with _attached(_DrivenPage, page, call) as (target, settled):
        settled.flags = await bring_to_rest(settled.top, settled.frames)
        # The first screenshot of a whole page changes the default fonts, and with them the layout.
        area = msgspec.convert(await settled.top.call("measurePage"), PageArea)
        await Screenshotter(target, area, config).take()
        # Its scripts are stopped only if it moves, since timers that fall due meanwhile are lost.
        name = CaptureId.of(page.url, target.viewport.name).page
        capture = await capture_settled(target, settled, page.url, name, config)
        await _note_login(capture, target.cdp)
        return capture


async def label_driven_screen(
    page: Any, call: Call, config: CaptureConfig, may_freeze: bool = True
) -> Capture:
    """Likewise for the viewport. Unless it `may_freeze`, a page that moves is flagged `drift`."""
    async with _attached(_DrivenScreen, page, call) as (target, settled):
        target.may_freeze = may_freeze
        await target.cdp.send("Animation.setPlaybackRate", playbackRate=0)
        for world in settled.frames.values():
            with contextlib.suppress(DevToolsError):
                await world.call("endBriefMotion")
        await settled.top.call("endBriefMotion")
        await settled.top.call("nextFrame")
        raw = await take_raw_capture(target, settled, config, lambda _: True)
        assert raw
        name = CaptureId.of(page.url, target.viewport.name).page
        capture = await capture_of(raw, target, settled, page.url, name, config)
        await _note_login(capture, target.cdp)
        state = ScreenState(
            number=1,
            kind=StateKind.STEP,
            widget=None,
            page=name,
            before=None,
            actions=[],
            scroll=round(await settled.top.call("scrolled") * raw.screenshotter.scale),
            appeared=[],
            went=[],
            changed=[],
        )
        record = StateRecord(**msgspec.structs.asdict(capture.record), state=state)
        return replace(capture, record=record)


@contextlib.asynccontextmanager
async def _attached(
    kind: type[Driven], page: Any, call: Call
) -> AsyncIterator[tuple[Driven, SettledPage]]:
    """The page is put back at the end."""
    try:
        own = await call(lambda: page.context.new_cdp_session(page))
    except PlaywrightError as error:
        raise InputError(
            f"Only an open page in Chromium can be labelled: {error.message}"
        ) from None
    try:
        cdp = _PlaywrightCommands(own, call)
        frame_id = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        top = await World.enter(cdp, frame_id, kind.walker)
        width, height, scale, status = await top.apply(_ABOUT)
        size = page.viewport_size or {"width": width, "height": height}
        target = kind(cdp, frame_id, viewport_of(**size, scale=scale), page, call)
        target.http_status = status
        settled = SettledPage(top, await target.frame_worlds())
        try:
            yield target, settled
        finally:
            await settled.resume(target)
    except (DevToolsError, PlaywrightError) as error:
        raise from_browser_error(str(error)) from error
    finally:
        with contextlib.suppress(PlaywrightError):
            await call(own.detach)


async def _note_login(capture: Capture, cdp: Commands) -> None:
    signs = signs_of(capture.record)
    has_session = await session_secrets(cdp, own_only=True)
    if signs.offers_sign_out or (has_session and not signs.offers_sign_in):
        capture.record.profile = Profile(login=True)
