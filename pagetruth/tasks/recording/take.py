"""What has been recorded of a script so far."""

from dataclasses import dataclass, field

import msgspec

from pagetruth.records.trajectories import Condition, StepAction
from pagetruth.store.captures import Capture
from pagetruth.tasks.view import Point


class UnrecordableError(Exception):
    """The script does something that no step can express. The message goes on from its name."""


class Facts(msgspec.Struct):
    """What a check could say of the page at one moment."""

    text: str
    conditions: list[Condition]
    url: str = ""


@dataclass
class RecordedStep:
    screen: Capture
    action: StepAction
    aim: Point | None = None
    """A point on its target."""
    tag: str = ""


@dataclass
class Take:
    url: str = ""
    """Where it starts."""
    steps: list[RecordedStep] = field(default_factory=list)
    start: Facts | None = None
    end: tuple[Capture, Facts] | None = None
    sent: Condition | None = None
    """The first request other than GET of the last step that made any."""
    sent_at: int = 0
    secrets: set[str] = field(default_factory=set)
    has_framed_secret: bool = False
    pointer: Point = (0, 0)
    is_button_down: bool = False
    held_keys: list[str] = field(default_factory=list)
