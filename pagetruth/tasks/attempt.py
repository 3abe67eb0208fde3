"""Taking steps on a page, and keeping the screen before each."""

import asyncio
from collections.abc import Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple

from pagetruth.browser.session.session import Session
from pagetruth.records.errors import InputError
from pagetruth.records.record import Element
from pagetruth.records.trajectories import StepAction
from pagetruth.screens.screen import Control
from pagetruth.tasks.checks import SCRIPT
from pagetruth.tasks.environment import Environment, Traffic
from pagetruth.tasks.faults import is_error_page, lacks_content
from pagetruth.tasks.view import View

FEWEST_STEPS, MOST_STEPS = 2, 12


class Dropped(StrEnum):
    """Why a trajectory is not kept."""

    NO_TARGET = auto()
    NO_EFFECT = auto()
    LENGTH = auto()
    DETOUR = auto()
    REPEAT = auto()
    REFUSED = auto()
    PAGE_ERROR = auto()
    RECIPE_ERROR = auto()
    HELD_AT_START = auto()
    REPLAY_FAILED = auto()


class DropError(Exception):
    def __init__(self, reason: Dropped, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason = reason


class Taken(NamedTuple):
    view: View
    action: StepAction
    element: int | None


async def perform(session: Session, action: StepAction) -> None:
    try:
        await _send(session, action)
    except InputError as error:
        raise DropError(Dropped.NO_TARGET, str(error)) from error


async def _send(session: Session, action: StepAction) -> None:
    match action:
        case StepAction("click", point) if point:
            await session.click(point)
        case StepAction("hover", point) if point:
            await session.hover(point)
        case StepAction("scroll", point, delta=delta) if point and delta:
            await session.scroll(point, delta)
        case StepAction("select", point, text) if point and text is not None:
            await session.select(point, text)
        case StepAction("type", text=text) if text:
            await session.type(text)
        case StepAction("press", key=key) if key:
            await session.press(key)
        case _:
            raise ValueError(f"{action} lacks a part")


class Attempt:
    """One try at a task, in a fresh session. `view` is always what the page shows now."""

    view: View

    def __init__(
        self, environment: Environment, session: Session, traffic: Traffic, page: View
    ) -> None:
        self.page = page
        """The whole page, as it was captured in another session."""
        self.environment = environment
        self.session = session
        self.traffic = traffic
        self.steps: list[Taken] = []
        self.has_acted = False

    async def look(self) -> None:
        view = View(await self.session.observe(), await self.session.scrolled())
        await asyncio.to_thread(lambda: view.controls)
        self.view = view

    async def act(self, action: StepAction, target: Control | None = None) -> None:
        if len(self.steps) == MOST_STEPS:
            raise DropError(Dropped.LENGTH)
        self.steps.append(Taken(self.view, action, target.element.id if target else None))
        self.has_acted = True
        await perform(self.session, action)
        await self.look()
        if is_error_page(self.view):
            raise DropError(Dropped.PAGE_ERROR, self.view.record.final_url)
        if self.traffic.refused and lacks_content(self.view, self.steps[0].view, self.page):
            raise DropError(Dropped.REFUSED, self.view.record.final_url)

    def take_back_hover(self) -> None:
        """Only before a click at the same point, which moves the pointer there anyway."""
        self.view = self.steps.pop().view

    async def click(self, control: Control) -> None:
        await self.act(StepAction("click", self.view.point_of(control)), control)

    async def hover(self, control: Control) -> None:
        await self.act(StepAction("hover", self.view.point_of(control)), control)

    async def select(self, control: Control, text: str) -> None:
        await self.act(StepAction("select", self.view.point_of(control), text), control)

    async def type(self, text: str, field: Control | None = None) -> None:
        await self.act(StepAction("type", text=text), field)

    async def press(self, key: str, field: Control | None = None) -> None:
        await self.act(StepAction("press", key=key), field)

    async def reach(self, target: Control | Element | str) -> Control:
        """Its control on the present screen, after the steps that are needed to see it.

        It is of the whole page or of any screen so far. What a box with a scroll bar hides is no
        control of the whole page, so give its element or a selector.
        """
        while True:
            known = target if isinstance(target, str) else self._described(_element_of(target))
            way = await self.session.run(SCRIPT, "wayTo", known)
            if way["box"] and (control := self.view.control_at(way["box"], way["tag"])):
                return control
            if not await self._take(way):
                raise DropError(Dropped.NO_TARGET, f"{known!s:.200}")

    async def scroll_down(self) -> bool:
        """By one screen. False if there is no more."""
        return await self._take(await self.session.run(SCRIPT, "wayTo", None))

    async def selector_of(self, target: Control | Element) -> str:
        """For a Condition. It is of the whole page or of any screen so far."""
        element = _element_of(target)
        if not (selector := await self.session.run(SCRIPT, "selectorOf", self._described(element))):
            raise DropError(Dropped.NO_TARGET, f"no selector for {element.tag} {element.name!r}")
        return str(selector)

    async def harmless(
        self, controls: Sequence[Control], may_set_value: bool = False
    ) -> list[Control]:
        """Those that the rules of states let one press. A submit button counts as a value."""
        controls = [c for c in controls if not self._view_of(c.element).is_framed(c.element)]
        risks = await self.ask_about("risksOf", controls)
        allowed = {"none", "value"} if may_set_value else {"none"}
        return [control for control, risk in zip(controls, risks, strict=True) if risk in allowed]

    async def ask_about(self, call: str, controls: Sequence[Control]) -> Any:
        """A call of `walker/tasks/main.js` that answers for each."""
        named = [(self._described(c.element), c.element.name or c.label) for c in controls]
        return await self.session.run(SCRIPT, call, named)

    async def _take(self, way: dict[str, Any]) -> bool:
        """One step of a way from `walker/tasks/way.js`. False if it has none that helps."""
        before = self.view
        if way["closer"] and (closer := before.control_at(way["closer"])):
            await self.click(closer)
        elif turn := way["turn"]:
            await self.act(StepAction("scroll", tuple(turn["point"]), delta=tuple(turn["delta"])))
        else:
            return False
        if self.view.capture.screenshot == before.capture.screenshot:
            raise DropError(Dropped.NO_EFFECT, "the way is blocked")
        return True

    def _view_of(self, element: Element) -> View:
        views = self.view, self.page, *(step.view for step in self.steps)
        return next(view for view in views if view.has(element))

    def _described(self, element: Element) -> dict[str, object]:
        """As `Known` in `walker/tasks/finding.js`."""
        view = self._view_of(element)
        if view.is_framed(element):
            raise DropError(Dropped.NO_TARGET, "it is in a frame")
        x, y, width, height = (value / view.scale for value in element.box or (0, 0, 0, 0))
        return {
            "tag": element.tag,
            "attributes": element.attributes,
            "words": view.first_words(element)[:40],
            "box": [x, y + view.scroll - self.view.scroll, width, height],
            "isUnscrolled": view is self.page,
        }


def _element_of(target: Control | Element) -> Element:
    return target.element if isinstance(target, Control) else target
