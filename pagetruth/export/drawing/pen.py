"""What a style must be able to draw."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pagetruth.records.record import Box

Ink = NDArray[np.float64]
"""Points, one to a row, that span what was drawn."""
Points = Sequence[tuple[float, float]]


class Tone(IntEnum):
    """The grey of a filled shape, in a style that fills shapes."""

    BLANK = 255
    PICTURE = 235
    CONTROL = 212
    SOLID = 90


class Pen(ABC):
    """Draws in the parts' coordinates. `size` is always the height of a capital letter."""

    @abstractmethod
    def prefers(self, habit: str, share: float) -> bool:
        """Whether this drawing has a habit that a share of all drawings have."""

    @abstractmethod
    def width_of(self, words: str, size: float) -> float: ...

    @abstractmethod
    def write(
        self, words: str, x: float, baseline: float, size: float, is_link: bool = False
    ) -> Ink: ...

    @abstractmethod
    def filler(self, x: float, y: float, width: float, size: float) -> Ink:
        """A line that stands for a line of text."""

    @abstractmethod
    def line(self, points: Points) -> Ink: ...

    @abstractmethod
    def frame(self, box: Box, tone: Tone | None = None, radius: float = 0) -> Ink: ...

    @abstractmethod
    def oval(self, box: Box, tone: Tone | None = None) -> Ink: ...

    @abstractmethod
    def finish(self, page: tuple[int, int] | None) -> tuple[Image.Image, Callable[[Ink], Ink]]:
        """The picture, and where ink lies in it. Without a page's size, it is fitted to the ink."""


def corners(box: Box) -> Ink:
    x, y, width, height = box
    return np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], float)


def box_around(ink: Ink, margin: float = 0) -> Box:
    (x, y), (width, height) = ink.min(axis=0).tolist(), np.ptp(ink, axis=0).tolist()
    return x - margin, y - margin, width + 2 * margin, height + 2 * margin
