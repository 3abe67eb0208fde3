"""The recorder's own calls to a user's page, which are not recorded."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from pagetruth.browser.capture.calls import Call
from pagetruth.browser.tab.scripts import bundle
from pagetruth.tasks.recording.hooks import unhooked
from pagetruth.tasks.view import Point

_LOAD_MILLISECONDS, _POLL_MILLISECONDS = 2000, 60
_MOTION_SECONDS = 2


class Field(msgspec.Struct, rename="camel"):
    """An element as the keyboard meets it."""

    tag: str
    type: str
    value: str
    takes_text: bool
    is_secret: bool
    is_focused: bool
    takes_focus: bool
    clicking_keys: list[str]
    points: list[Point]
    aim: Point | None = None
    """Its middle in the viewport."""
    is_framed: bool = False


@dataclass
class Driver:
    page: Any
    call: Call

    async def do(self, owner: Any, method: str, *arguments: object, **options: object) -> Any:
        return await self.call(lambda: unhooked(owner, method)(owner, *arguments, **options))

    async def ask(self, frame: Any, name: str, *arguments: object) -> Any:
        """Call a function of walker/recording/main.js. It runs in frames of any origin."""
        return await self.do(frame, "evaluate", _script(name), list(arguments))

    async def handle(self, frame: Any, name: str, *arguments: object) -> Any:
        return await self.do(frame, "evaluate_handle", _script(name), list(arguments))

    async def lift(self, frame: Any, points: list[Point], covered: bool = False) -> Point | None:
        """The first of a frame's points that a pointer reaches, as a point of the viewport."""
        for inner in frames_around(frame):
            if points and inner.parent_frame:
                element = await self.do(inner, "frame_element")
                points = await self.ask(inner.parent_frame, "liftPoints", element, points, covered)
        return (round(points[0][0], 1), round(points[0][1], 1)) if points else None

    async def field(self, frame: Any, element: Any, typed: str = "") -> Field:
        field = msgspec.convert(await self.ask(frame, "describeField", element, typed), Field)
        # Each frame remembers an element of its own as focused.
        field.is_focused &= frame is (await self.focused())[0]
        field.is_framed = frame is not self.page.main_frame
        if field.tag not in {"body", "html"}:
            field.aim = await self.lift(frame, field.points, covered=True)
        return field

    async def focused(self) -> tuple[Any, Any]:
        """The frame and the element that keys go to."""
        frame = self.page.main_frame
        while True:
            element = await self.handle(frame, "focusedElement")
            if not (inner := await self.do(element, "content_frame")):
                return frame, element
            frame = inner

    async def come_to_rest(self, *frames: Any) -> None:
        """Wait a little for the page to load, and to stop scrolling and growing."""
        with contextlib.suppress(PlaywrightTimeoutError):
            await self.do(self.page, "wait_for_load_state", timeout=_LOAD_MILLISECONDS)
        end, last = time.monotonic() + _MOTION_SECONDS, None
        while time.monotonic() < end:
            now = [await self.ask(frame, "motion") for frame in frames or [self.page.main_frame]]
            if now == last:
                return
            last = now
            await self.pause()

    async def pause(self) -> None:
        """Through Playwright, which meanwhile runs the script's routes and listeners."""
        await self.do(self.page, "wait_for_timeout", _POLL_MILLISECONDS)


def frames_around(frame: Any) -> Iterator[Any]:
    """Itself first, and the top one last."""
    while frame:
        yield frame
        frame = frame.parent_frame


def _script(name: str) -> str:
    return f"(given) => {bundle('recording/main.js')}.{name}(...given)"
