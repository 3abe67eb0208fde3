"""Taking steps on a page, and keeping the screen before each."""

import asyncio
from enum import StrEnum, auto
from typing import NamedTuple

from pagetruth.browser.session.session import Session
from pagetruth.records.trajectories import StepAction
from pagetruth.screens.screen import Control
from pagetruth.tasks.environment import Environment, Traffic
from pagetruth.tasks.view import View

FEWEST_STEPS, MOST_STEPS = 2, 12


class Dropped(StrEnum):
    """Why a trajectory is not kept."""

    NO_TARGET = auto()
    NO_EFFECT = auto()
    LENGTH = auto()
    PAGE_ERROR = auto()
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

    def __init__(self, environment: Environment, session: Session, traffic: Traffic) -> None:
        self.environment = environment
        self.session = session
        self.traffic = traffic
        self.steps: list[Taken] = []

    async def look(self) -> None:
        view = View(await self.session.observe(), await self.session.scrolled())
        await asyncio.to_thread(lambda: view.controls)
        self.view = view

    async def act(self, action: StepAction, target: Control | None = None) -> None:
        if len(self.steps) == MOST_STEPS:
            raise DropError(Dropped.LENGTH)
        self.steps.append(Taken(self.view, action, target.element.id if target else None))
        await perform(self.session, action)
        await self.look()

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
