"""Taking the screen before each step, and turning scrolling into steps."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

import msgspec
from playwright.async_api import Error as PlaywrightError

from pagetruth.browser.capture.driven import label_driven_screen
from pagetruth.browser.config import CaptureConfig
from pagetruth.net.failures import PageError
from pagetruth.records.labels import Doubt, Flag
from pagetruth.records.trajectories import StepAction
from pagetruth.store.captures import Capture
from pagetruth.tasks.recording.driver import Driver, frames_around
from pagetruth.tasks.recording.take import Facts, RecordedStep, Take, UnrecordableError
from pagetruth.tasks.view import Point

TRIES = 3

Offsets = list[tuple[Any, Any]]
"""Frames from the top one inwards, each with a handle on how far its boxes are scrolled."""


@dataclass
class Camera:
    driver: Driver
    take: Take
    config: CaptureConfig

    async def screen(self) -> Capture:
        """The page's scripts are never stopped for it, since their timers would be lost."""
        driver = self.driver
        for tries_left in reversed(range(TRIES)):
            try:
                await driver.come_to_rest()
                if abs(await driver.ask(driver.page.main_frame, "zoom") - 1) > 0.01:
                    raise UnrecordableError("meets a zoomed page, where points are not its pixels")
                self.take.secrets.update(await driver.ask(driver.page.main_frame, "secrets"))
                self.take.start = self.take.start or await self.facts()
                screen = await label_driven_screen(driver.page, driver.call, self.config, False)
                if not (tries_left and Flag.DRIFT in screen.record.flags):
                    break
            except (PageError, PlaywrightError):  # it went to another document meanwhile
                if not tries_left:
                    raise
        if self.take.has_framed_secret:
            _hide_unread_frames(screen)
        return screen.as_files()

    async def facts(self) -> Facts:
        page = self.driver.page
        found = await self.driver.ask(page.main_frame, "facts")
        return msgspec.convert(found | {"url": page.url}, Facts)

    async def step(self, action: StepAction, aim: Point | None = None, tag: str = "") -> None:
        """Note an action that is about to be taken."""
        self.take.steps.append(RecordedStep(await self.screen(), action, aim, tag))

    async def offsets(self, frame: Any, kind: str = "scrollOffsets") -> Offsets:
        frames = reversed(list(frames_around(frame)))
        return [(each, await self.driver.handle(each, kind)) for each in frames]

    @contextlib.asynccontextmanager
    async def scrolling(self, frame: Any) -> AsyncIterator[None]:
        """Also if it fails, since the page stays scrolled."""
        before = await self.offsets(frame)
        try:
            yield
        finally:
            await self.note_scrolling(before)

    async def note_scrolling(self, before: Offsets) -> None:
        """Take it back, and do it again one box at a time, each with its screen before."""
        driver = self.driver
        moved = [(frame, await driver.handle(frame, "takeBackScrolling", b)) for frame, b in before]
        try:
            for frame, moves in moved:
                for number in range(await driver.ask(frame, "countMoves", moves)):
                    wheel = await driver.ask(frame, "wheelFor", moves, number)
                    if not (point := await driver.lift(frame, wheel["points"])):
                        raise UnrecordableError("scrolls something that no mouse wheel can scroll")
                    await self.step(StepAction("scroll", point, delta=tuple(wheel["delta"])))
                    await driver.ask(frame, "makeMoves", moves, number + 1)
        except BaseException:
            for frame, moves in moved:
                await driver.ask(frame, "makeMoves", moves)
            raise


def _hide_unread_frames(screen: Capture) -> None:
    """A frame in another process has no labels to say where it shows a card number."""
    for element in screen.record.elements:
        if element.tag in {"iframe", "frame"} and element.uncertain is Doubt.NOT_LOADED:
            element.uncertain = Doubt.REDACTED
