"""From raw detections to the parts of a page: upright, each once, and inside their containers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from pagetruth.detector.coco import Box

X, Y = 0, 1
MARKS = {"checkbox", "radio", "switch"}
FIELDS = {"text_input", "select", "slider"}
CONTROLS = MARKS | FIELDS | {"button", "link", "tab"}
CONTAINERS = {"form", "navigation", "list", "table", "menu", "dialog"}
_WORDS = {"text", "heading", "paragraph"}
_SAME, _INSIDE, _CROSSING = 0.7, 0.8, 0.2
_LEAST_SLOPES, _STEEPEST = 3, 0.2


class Found(NamedTuple):
    name: str
    box: Box
    score: float = 1


@dataclass(eq=False)
class Part:
    """A detection, or a `row` or `column` of parts."""

    name: str
    box: Box
    number: int | None = None
    """Its place among the detections."""
    children: list["Part"] = field(default_factory=list)

    def is_group(self, *names: str) -> bool:
        """A model's own class may have a group's name."""
        return self.number is None and self.name in names

    def start(self, axis: int) -> float:
        return self.box[axis]

    def size(self, axis: int) -> float:
        return self.box[axis + 2]

    def middle(self, axis: int) -> float:
        return self.start(axis) + self.size(axis) / 2

    def end(self, axis: int) -> float:
        return self.start(axis) + self.size(axis)

    @property
    def area(self) -> float:
        return self.size(X) * self.size(Y)

    def overlap(self, other: "Part", axis: int) -> float:
        """Negative for a gap."""
        return min(self.end(axis), other.end(axis)) - max(self.start(axis), other.start(axis))

    def is_in_line(self, other: "Part", axis: int) -> bool:
        return self.overlap(other, axis) > min(self.size(axis), other.size(axis)) / 2

    def share_in(self, other: "Part") -> float:
        return max(0, self.overlap(other, X)) * max(0, self.overlap(other, Y)) / self.area


def group(name: str, parts: Sequence[Part]) -> Part:
    left, top = (min(part.start(axis) for part in parts) for axis in (X, Y))
    right, bottom = (max(part.end(axis) for part in parts) for axis in (X, Y))
    return Part(name, (left, top, right - left, bottom - top), children=list(parts))


def parts_of(detections: Iterable[Found]) -> list[Part]:
    """The outermost parts. Each has those inside it as its children."""
    kept: list[Part] = []
    for number, (name, box, _) in sorted(enumerate(detections), key=lambda each: -each[1].score):
        part = Part(name, box, number)
        if min(box[2:]) > 0 and not any(_repeats(part, other) for other in kept):
            kept.append(part)
    _straighten(kept)
    kept = [part for part in kept if not any(_is_content(part, other) for other in kept)]
    return _nested([part for part in kept if not any(_is_crossed(part, o) for o in kept)])


def _repeats(part: Part, better: Part) -> bool:
    """A model may give one thing several classes. A container may be as large as its content."""
    is_rival = part.name == better.name or not {part.name, better.name} & CONTAINERS
    return is_rival and min(part.share_in(better), better.share_in(part)) > _SAME


def _is_content(part: Part, holder: Part) -> bool:
    """Words and icons that a control or a paragraph brings along itself."""
    is_held = part.name in _WORDS | {"icon"} and holder.name in CONTROLS | {"paragraph"}
    return is_held and part.area < holder.area and part.share_in(holder) > _INSIDE


def _is_crossed(part: Part, other: Part) -> bool:
    """A container that shows no frame is given up if it would cut a row in two."""
    is_frameless = part.name in {"form", "navigation", "list"}
    return is_frameless and other.name in CONTROLS and _CROSSING < other.share_in(part) <= _INSIDE


def _straighten(parts: list[Part]) -> None:
    """Turns a tilted drawing upright, by the usual slope between neighbours in a row."""
    slopes = []
    for part in parts:
        beside = [
            other
            for other in parts
            if other.start(X) > part.middle(X)
            and part.is_in_line(other, Y)
            and 2 / 3 < other.size(Y) / part.size(Y) < 3 / 2
        ]
        if other := min(beside, key=lambda other: other.start(X), default=None):
            slopes.append((other.middle(Y) - part.middle(Y)) / (other.middle(X) - part.middle(X)))
    slope = median(slopes) if len(slopes) >= _LEAST_SLOPES else 0
    if not 0 < abs(slope) <= _STEEPEST:
        return
    sin, cos = math.sin(math.atan(slope)), math.cos(math.atan(slope))
    for part in parts:
        x, y, (width, height) = part.middle(X), part.middle(Y), part.box[2:]
        # An upright box around a tilted line is taller than the line.
        height = max(height - width * abs(sin), height * 0.7)
        part.box = (x * cos + y * sin - width / 2, y * cos - x * sin - height / 2, width, height)


def _nested(parts: list[Part]) -> list[Part]:
    outermost: list[Part] = []
    holders: list[Part] = []
    for part in sorted(parts, key=lambda part: (-part.area, part.name not in CONTAINERS)):
        around = [holder for holder in holders if part.share_in(holder) > _INSIDE]
        if part.name in CONTAINERS and any(holder.name == part.name for holder in around):
            continue  # HTML has no form in a form
        (around[-1].children if around else outermost).append(part)
        if part.name in CONTAINERS | {"image", "video"}:
            holders.append(part)
    return outermost
