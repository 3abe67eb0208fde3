"""A page's states: screens that a visitor sees after scrolling, opening or hovering."""

from enum import StrEnum, auto
from typing import Literal

import msgspec

DEFAULT_STATES_PER_PAGE = 16


class StateKind(StrEnum):
    SCROLL = auto()
    OPEN = auto()
    HOVER = auto()
    STEP = auto()
    """A screen of a trajectory, or one that `label` took as it stood."""


EXPLORED_KINDS = StateKind.SCROLL, StateKind.OPEN, StateKind.HOVER


class Widget(StrEnum):
    """What a state shows that the one before it did not."""

    MENU = auto()
    DRAWER = auto()
    TAB = auto()
    ACCORDION = auto()
    DIALOG = auto()
    POPOVER = auto()
    SELECT = auto()
    DATE_PICKER = auto()
    TOOLTIP = auto()
    CONSENT = auto()


class StatePlan(msgspec.Struct, frozen=True, omit_defaults=True):
    """The states, and the number of trajectories, that are asked of a page."""

    kinds: tuple[StateKind, ...]
    # Frontiers compare plans as text, so these two are always written, as in earlier releases.
    # msgspec omits no default that comes from a factory.
    limit: int = msgspec.field(default_factory=lambda: DEFAULT_STATES_PER_PAGE)
    opens_signed_in: bool = msgspec.field(default_factory=bool)
    tasks: int = 0

    @property
    def text(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_text(cls, text: str | None) -> "StatePlan | None":
        return msgspec.json.decode(text, type=cls) if text else None

    def is_met_by(self, done: "StatePlan | None") -> bool:
        """Whether a capture made with `done` has all that this plan asks for."""
        done = done or StatePlan((), 0)
        has_states = not self.kinds or (
            set(self.kinds) <= set(done.kinds)
            and self.limit <= done.limit
            and self.opens_signed_in <= done.opens_signed_in
        )
        return has_states and self.tasks <= done.tasks


class Action(msgspec.Struct, frozen=True, omit_defaults=True):
    """One input. Its point and delta are in the screenshot's pixels."""

    type: Literal["scroll", "click", "tap", "hover", "escape"]
    point: tuple[float, float] | None = None
    element: int | None = None
    """Its id in the record of the state before, if it is there."""
    delta: tuple[float, float] | None = None


class ScreenState(msgspec.Struct, kw_only=True):
    """How a state was reached. Records are named by their files, without `.json`."""

    number: int
    kind: StateKind
    widget: Widget | None
    page: str
    before: str | None
    actions: list[Action]
    scroll: float
    """How far down the page the screen is, in the screenshot's pixels."""
    appeared: list[int]
    went: list[int]
    """Ids in the record of the state before."""
    changed: list[int]
    refused_requests: int = 0


def state_name(page: str, number: int) -> str:
    """It starts with its page's name, so that deleting by that prefix removes it too."""
    return f"{page}.s{number:02}"
