"""A record's elements as a tree, beside the pixels that they were painted to."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pagetruth.records.geometry import bottom, centre, joined_lines, right, union
from pagetruth.records.labels import Category
from pagetruth.records.record import Box, Element, Record, is_box_doubtful

LARGEST_ICON = 48
_PICTURES = {Category.IMAGE, Category.ICON, Category.VIDEO}
# In levels of 255.
FAINTEST_EDGE, FAINTEST_INK = 6, 24


class Look(StrEnum):
    """The classes of `--classes visual`."""

    TEXT = auto()
    HEADING = auto()
    LINK = auto()
    BUTTON = auto()
    TEXT_INPUT = auto()
    CHECKBOX = auto()
    RADIO = auto()
    SWITCH = auto()
    SELECT = auto()
    SLIDER = auto()
    TAB = auto()
    PROGRESS_BAR = auto()
    IMAGE = auto()
    ICON = auto()
    VIDEO = auto()
    TABLE = auto()
    LIST = auto()
    NAVIGATION = auto()
    MENU = auto()
    FORM = auto()
    DIALOG = auto()


class Component(NamedTuple):
    look: Look
    box: Box
    element: Element
    is_doubtful: bool = False


class RenderedPage:
    def __init__(self, record: Record, image: Image.Image | NDArray[np.uint8]) -> None:
        self.record = record
        self.scale = record.viewport.scale
        self.shown = [element for element in record.elements if element.visible_box]
        self._pixels = np.asarray(image)
        self._checked: dict[tuple[object, Box], bool] = {}
        self._edges: dict[Box, int] = {}
        self._children: dict[int | None, list[Element]] = defaultdict(list)
        self._last = list(range(len(record.elements)))
        for element in reversed(record.elements):
            self._children[element.parent].append(element)
            if element.parent is not None:
                self._last[element.parent] = max(self._last[element.parent], self._last[element.id])

    def parent(self, element: Element) -> Element | None:
        return None if element.parent is None else self.record.elements[element.parent]

    def ancestors(self, element: Element) -> Iterator[Element]:
        while above := self.parent(element):
            yield (element := above)

    def children(self, element: Element) -> list[Element]:
        return self._children[element.id][::-1]

    def contains(self, outer: Element, inner: Element) -> bool:
        return outer.id <= inner.id <= self._last[outer.id]

    def parts(self, element: Element) -> list[Element]:
        """The visible ones among the element and its descendants."""
        below = self.record.elements[element.id : self._last[element.id] + 1]
        return [part for part in below if part.visible_box]

    def lines_in(self, element: Element) -> list[Box]:
        return [line for part in self.parts(element) if has_words(part) for line in part.lines]

    def pictures_in(self, element: Element) -> list[Box]:
        return [box_of(part) for part in self.parts(element) if is_picture(part)]

    def ink_of(self, element: Element) -> Box | None:
        """The bounds of all that it and its descendants paint."""
        boxes: list[Box] = []
        for part in self.parts(element):
            is_field = part.tag in {"input", "select", "textarea", "::marker"}
            is_whole = is_field or is_picture(part) or self.edges(part) > 0
            boxes += [box_of(part)] if is_whole else part.lines
        return union(boxes) if boxes else None

    def is_doubtful(self, element: Element) -> bool:
        return any(map(is_box_doubtful, self.parts(element)))

    def size(self, box: Box) -> tuple[float, float]:
        """In CSS pixels."""
        return box[2] / self.scale, box[3] / self.scale

    def pixels_in(self, box: Box) -> NDArray[np.uint8]:
        x, y = max(0, round(box[0])), max(0, round(box[1]))
        return self._pixels[y : round(bottom(box)), x : round(right(box))]

    def has_ink(self, box: Box) -> bool:
        inside = self.pixels_in(box)
        if not inside.size:
            return False
        # One axis at a time is many times faster than both at once.
        spread = inside.max(axis=0).max(axis=0) - inside.min(axis=0).min(axis=0)
        return bool(spread.max() >= FAINTEST_INK)

    def check(self, test: Callable[[NDArray[np.uint8]], bool], box: Box) -> bool:
        """A test of a box's pixels, which is made only once."""
        if (test, box) not in self._checked:
            self._checked[test, box] = test(self.pixels_in(box))
        return self._checked[test, box]

    def edges(self, element: Element) -> int:
        """How many of its four sides stand out from what lies around it."""
        style, box = element.style, element.visible_box
        paints = (
            style.background_color != "rgba(0, 0, 0, 0)"
            or {style.background_image, style.border_style, style.box_shadow} != {"none"}
            or element.tag in {"input", "select", "textarea", "progress", "meter"}
        )
        return self.edges_around(box) if box and paints else 0

    def edges_around(self, box: Box) -> int:
        """The same for any box, whichever elements paint it."""
        if box not in self._edges:
            self._edges[box] = self._count_edges(box)
        return self._edges[box]

    def _count_edges(self, box: Box) -> int:
        turned = self._pixels.swapaxes(0, 1)
        return sum(
            self._is_edge(pixels, place, start, length)
            for pixels, places, start, length in [
                (self._pixels, (box[1], bottom(box)), box[0], box[2]),
                (turned, (box[0], right(box)), box[1], box[3]),
            ]
            for place in places
        )

    def _is_edge(self, pixels: np.ndarray, place: float, start: float, length: float) -> bool:
        """Judged by its middle third, since corners are often round."""
        reach, first = round(2 * self.scale), max(0, round(start + length / 3))
        rows = slice(max(0, round(place) - reach), round(place) + reach)
        strip = pixels[rows, first : first + max(1, round(length / 3)) : 1 + int(length) // 48]
        if not strip.size:
            return False
        steps = (strip.max(axis=0) - strip.min(axis=0)).max(axis=1)
        return bool(np.count_nonzero(steps >= FAINTEST_EDGE) / len(steps) >= 0.7)


def box_of(element: Element) -> Box:
    assert element.visible_box
    return element.visible_box


def has_words(element: Element) -> bool:
    is_bullet = element.tag == "::marker" and not any(map(str.isalnum, element.text))
    return bool(element.lines) and element.category is not Category.ICON and not is_bullet


def is_picture(element: Element) -> bool:
    if element.category in _PICTURES:
        return True
    is_drawn = (
        element.tag in {"img", "svg", "canvas"}
        or "url(" in element.style.background_image
        or (element.tag, element.attributes.get("type")) == ("input", "image")
    )
    is_pressed = element.category in {Category.LINK, Category.BUTTON}
    return is_drawn and is_pressed and not element.lines


def role_of(element: Element) -> str:
    """The role of any element, not only of a control."""
    return element.role or element.attributes.get("role", "").strip().lower()


def font_size(element: Element) -> float:
    return float(element.style.font_size.removesuffix("px") or 0)


def rows_of(runs: Iterable[Box]) -> list[Box]:
    """From the top. A superscript, or what follows a gap, is on its neighbour's row."""
    rows: list[Box] = []
    for line in sorted(joined_lines(runs), key=lambda box: centre(box)[1]):
        if rows and centre(line)[1] - centre(rows[-1])[1] < max(line[3], rows[-1][3]) / 2:
            rows[-1] = union([rows[-1], line])
        else:
            rows.append(line)
    return rows
