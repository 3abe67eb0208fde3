"""What the walker finds to act on."""

from typing import NamedTuple

import msgspec

from pagetruth.browser.session.input import Point
from pagetruth.records.states import Widget


class Node(NamedTuple):
    """An element, for as long as its document lives."""

    frame: str
    number: int
    pseudo: str = ""


class Target(msgspec.Struct, kw_only=True, rename="camel"):
    frame: str = ""
    number: int = msgspec.field(name="node")
    point: Point
    """In the screenshot's pixels."""
    client: Point
    """The same, in CSS pixels of its own frame's viewport."""

    @property
    def node(self) -> Node:
        return Node(self.frame, self.number)


class Opener(Target, kw_only=True, rename="camel"):
    name: str
    guess: Widget
    odds: int
    """2 if it says that it opens something, 1 if it looks so, 0 if it merely might."""
    hovers: bool
    presses: bool
    is_declared: bool
    """Its markup says that it opens something, so its script may ask the server."""
    group: str
    """A key shared by similar controls, such as the questions of one FAQ."""
    caption: str
    """Its name without numbers and quotations."""
    face: str
    """What a tooltip would hang on, such as `date` or `link icon`."""
    has_only_tip: bool
    """The pointer can be expected to bring a tooltip and no more."""
    is_furniture: bool
    """It is in the header, the footer or a bar that the site repeats on its pages."""
    hover_kind: str
    press_kind: str
    """Keys shared by the controls of the whole site that would show the same kind of widget."""


class Scroller(Target, kw_only=True, rename="camel"):
    goes_down: bool
    area: float
    top: float
    """How far down it is scrolled, in CSS pixels."""


class Targets(msgspec.Struct):
    openers: list[Opener] = []
    closers: list[Target] = []
    scrollers: list[Scroller] = []

    def add(self, frame: str, found: "Targets") -> None:
        for target in (*found.openers, *found.closers, *found.scrollers):
            target.frame = frame
        self.openers += found.openers
        self.closers += found.closers
        self.scrollers += found.scrollers

    def find(self, node: Node) -> Target | None:
        return next((t for t in (*self.openers, *self.scrollers) if t.node == node), None)
