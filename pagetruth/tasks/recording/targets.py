"""Finding an action's element, and the point at which it will be hit."""

import contextlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from pagetruth.records.trajectories import StepAction
from pagetruth.store.captures import Capture
from pagetruth.tasks.recording.camera import TRIES, Camera
from pagetruth.tasks.recording.hooks import Invocation
from pagetruth.tasks.recording.take import RecordedStep, UnrecordableError
from pagetruth.tasks.view import Point


class NeverReadyError(Exception):
    """The element did not get ready in the script's own time. Holds Playwright's error."""


class Sighting(NamedTuple):
    screen: Capture
    point: Point
    tag: str

    def step(self, kind: Any, text: str | None = None) -> RecordedStep:
        return RecordedStep(self.screen, StepAction(kind, self.point, text), self.point, self.tag)


@dataclass
class Target:
    """It waits as Playwright would, but never moves the mouse, or the screen would give it away."""

    camera: Camera
    invocation: Invocation
    frame: Any = None
    element: Any = None

    async def find(self, *states: str, is_control: bool = False) -> None:
        """With `is_control`, a label stands for its control."""
        self._states, self._is_control = states, is_control
        for _ in range(TRIES - 1):
            with contextlib.suppress(PlaywrightError):  # the page has drawn the element anew
                return await self._find()
        return await self._find()

    async def _find(self) -> None:
        driver, given = self.camera.driver, self.invocation.arguments
        states = () if given.get("force") else self._states
        found = self.invocation.owner
        if "selector" in given:
            found = found.locator(given["selector"])
            found = found if given.get("strict") else found.first
        if self.invocation.kind != "ElementHandle":
            await self._wait(found, "wait_for", state="visible" if states else "attached")
            found = await self._wait(found, "element_handle")
        self.frame = await driver.do(found, "owner_frame")
        self.element = found
        if self._is_control:
            self.element = await driver.handle(self.frame, "controlOf", found)
        for state in states:
            await self._wait(self.element, "wait_for_element_state", state)

    async def sight(self, is_pointed_at: bool) -> Sighting:
        """Scroll to it and take the screen. The script's own action then has nothing to scroll."""
        for tries_left in reversed(range(TRIES)):
            try:
                async with self.camera.scrolling(self.frame):
                    is_covered = await (self._approach() if is_pointed_at else self._reveal())
                screen = await self.camera.screen()
                if point := await self._point(not is_pointed_at, is_covered):
                    tag = await self.camera.driver.ask(self.frame, "tagOf", self.element)
                    return Sighting(screen, point, tag)
            except PlaywrightError:  # the page has drawn the element anew
                if not tries_left:
                    raise
            await self.find(*self._states, is_control=self._is_control)
        raise UnrecordableError("acts on an element that no pointer can reach")

    async def scroll_into_view(self) -> None:
        await self._wait(self.element, "scroll_into_view_if_needed")

    async def _approach(self) -> bool:
        """True if Playwright will hit the point whatever seems to lie there."""
        given = self.invocation.arguments
        may_scroll = given.get("scroll") != "none"
        if given.get("force"):
            if may_scroll:
                await self._reveal()
            return True
        if may_scroll:
            await self.scroll_into_view()
        if await self._point(anywhere=False):
            return False
        # Playwright waits for a cover to go, and tries other ways of scrolling.
        how = {name: given[name] for name in ("position", "scroll") if name in given}
        await self._wait(self.element, "hover", trial=True, **how)
        return True

    async def _reveal(self) -> bool:
        is_hidden = not await self._point(anywhere=True)
        await self.camera.driver.ask(self.frame, "reveal", self.element, is_hidden)
        return False

    async def _point(self, anywhere: bool, is_covered: bool = False) -> Point | None:
        driver, position = self.camera.driver, self.invocation.arguments.get("position")
        aim = {"position": position, "anywhere": anywhere, "mayBeCovered": is_covered}
        points = await driver.ask(self.frame, "pointsOn", self.element, aim)
        return await driver.lift(self.frame, points, is_covered)

    async def _wait(self, owner: Any, method: str, *arguments: object, **options: object) -> Any:
        timeout = self.invocation.arguments.get("timeout")
        try:
            return await self.camera.driver.do(
                owner, method, *arguments, timeout=timeout, **options
            )
        except PlaywrightTimeoutError as error:
            raise NeverReadyError(error) from None
