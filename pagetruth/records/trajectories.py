"""A page's trajectories: goals, each with the steps that reach it and a check of the end."""

from enum import StrEnum, auto
from typing import Literal

import msgspec


class TaskKind(StrEnum):
    FORM = auto()
    CHOOSE = auto()
    SEARCH = auto()
    FILTER = auto()
    SORT = auto()
    OPEN = auto()
    NAVIGATE = auto()
    SCROLL = auto()
    RECORDED = auto()


class StepAction(msgspec.Struct, frozen=True, omit_defaults=True):
    """One input. Its point and delta are in CSS pixels of the viewport."""

    type: Literal["click", "hover", "type", "press", "scroll", "select"]
    point: tuple[float, float] | None = None
    text: str | None = None
    """What is typed where the focus is, or the option to select."""
    key: str | None = None
    """By Playwright's name."""
    delta: tuple[float, float] | None = None


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    screen: str
    """The name of the record of the screen before the action, without `.json`."""
    action: StepAction
    element: int | None = None
    """The target's id in that record."""


class Condition(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something that is true of the page once the goal is reached."""

    type: Literal["url", "text", "value", "checked", "attribute", "sent"]
    value: str | bool
    selector: str | None = None
    """The element that it is about, in CSS."""
    attribute: str | None = None


class Trajectory(msgspec.Struct, frozen=True, kw_only=True):
    goal: str
    kind: TaskKind
    url: str
    """Where it starts."""
    steps: list[Step]
    end: str
    """The name of the record of the screen after the last action."""
    check: list[Condition]
    """All hold at the end, and not all at the start."""
    is_replayed: bool
    """Whether a replay by coordinates and keys has proved it."""


def screen_name(page: str, number: int) -> str:
    """It starts with its page's name, so that deleting by that prefix removes it too."""
    return f"{page}.t{number:03}"


def screens_of(trajectories: list[Trajectory]) -> list[str]:
    """The names of their screens, each once. Trajectories of one page may share screens."""
    names = (name for t in trajectories for name in (*(s.screen for s in t.steps), t.end))
    return list(dict.fromkeys(names))
