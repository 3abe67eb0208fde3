"""One screen of a page, captured but not yet a state."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pagetruth.browser.states.targets import Node, Targets
from pagetruth.records.states import Action, StateKind, Widget
from pagetruth.store.captures import Capture

Thumbnail = NDArray[np.int16]

_THUMBNAIL_WIDTH = 320
_CHANGED, _EDGE = 3, 10
"""In levels of 255."""
_FEWEST_CHANGED = 12


@dataclass(frozen=True)
class Step:
    """An action, with its element still a node."""

    action: Action
    node: Node | None = None
    turns_slide: bool = False
    """Whether it is a wheel event that changes the slide, and not the scroll position."""

    @property
    def down(self) -> float:
        """In the screenshot's pixels."""
        return self.action.delta[1] if self.action.delta else 0


@dataclass(eq=False, kw_only=True)
class Screen:
    serial: int
    capture: Capture
    nodes: list[Node]
    """By the ids of the record's elements."""
    targets: Targets
    thumbnail: Thumbnail = field(repr=False)
    frames: list[str]
    scale: float
    """Screenshot pixels to a CSS pixel."""
    scroll: float
    """In CSS pixels."""
    turned: float = 0
    """How far the wheel has turned slides, in the screenshot's pixels."""
    is_watched: bool = False
    """Whether the elements that change by themselves have been noted."""
    before: "Screen | None" = None
    steps: list[Step] | None = field(default_factory=list)
    """The actions since `before`, or None if they are not known."""
    kind: StateKind = StateKind.SCROLL
    widget: Widget | None = None
    refused_requests: int = 0


def thumbnail_of(image: Image.Image) -> Thumbnail:
    return np.asarray(image.reduce(max(1, image.width // _THUMBNAIL_WIDTH)), dtype=np.int16)


def differ(a: Thumbnail, b: Thumbnail) -> bool:
    if a.shape != b.shape:
        return True
    return int(np.count_nonzero(np.abs(a - b) > _CHANGED)) >= _FEWEST_CHANGED * 3


def adds_nothing(thumbnail: Thumbnail, previous: Thumbnail) -> bool:
    """Whether it is blank, apart from what follows the screen. Rules and gradients are blank."""
    if thumbnail.shape != previous.shape:
        return False
    changed = np.abs(thumbnail - previous).max(axis=2) > _CHANGED
    corner, is_new = thumbnail[:-1, :-1], changed[:-1, :-1] | changed[1:, 1:]
    steps = (
        np.abs(other - corner).max(axis=2) for other in (thumbnail[1:, :-1], thumbnail[:-1, 1:])
    )
    return any(np.count_nonzero((step > _EDGE) & is_new) < _FEWEST_CHANGED for step in steps)
