"""From a record's elements to the boxes that a detector learns."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagetruth.export.classes import ALL_TEXT, BY_LOOK, Classes
from pagetruth.records.geometry import joined_lines
from pagetruth.records.labels import Category
from pagetruth.records.record import Box, Element, is_box_doubtful
from pagetruth.screens.visual import Component

_LEAST_SIDE = 2
_SLIVER_SHARE, _SLIVER_SIDE = 0.5, 24
_FIELDS = {"input", "select", "textarea"}
_WORDLESS = {Category.CHECKBOX, Category.RADIO}


class Target(NamedTuple):
    name: str
    box: Box
    is_ignored: bool = False
    """Its label may not match the pixels, so it should count neither way."""


def targets_of(elements: list[Element], classes: Classes) -> list[Target]:
    return [t for name, sources in classes.items() for t in _of_class(elements, name, sources)]


def targets_by_look(components: list[Component], classes: Classes) -> list[Target]:
    names = {source: name for name, sources in classes.items() for source in sources}
    return [
        Target(name, component.box, component.is_doubtful)
        for component in components
        if (name := names.get(BY_LOOK + component.look))
    ]


def _of_class(elements: list[Element], name: str, sources: list[str]) -> Iterator[Target]:
    lines: list[Box] = []
    boxes: set[Box] = set()
    for element in elements:
        category, box = element.category, element.visible_box
        is_doubtful = is_box_doubtful(element)
        is_bullet = element.tag == "::marker" and not any(map(str.isalnum, element.text))
        if not box or is_bullet:
            continue
        if category in sources and category is not Category.TEXT:
            if box not in boxes:  # as a picture and its placeholder would give
                boxes.add(box)
                yield Target(name, box, is_doubtful)
        elif category in sources or (ALL_TEXT in sources and category is not Category.ICON):
            if is_doubtful:
                yield from (Target(name, line, True) for line in element.lines)
            else:
                lines += element.lines
            if element.tag in _FIELDS and category not in _WORDLESS:
                yield Target(name, box, True)  # the words in a field have no boxes
    yield from (Target(name, line) for line in joined_lines(lines))


def cut_box(box: Box, window: Box) -> Box | None:
    """The part of the box inside the window, in the window's coordinates."""
    x, y = box[0] - window[0], box[1] - window[1]
    if y >= window[3] or y + box[3] <= 0:
        return None  # as for most boxes of a long page
    left, top = max(x, 0), max(y, 0)
    width, height = min(x + box[2], window[2]) - left, min(y + box[3], window[3]) - top
    if width <= 0 or height <= 0:
        return None
    return round(left, 2), round(top, 2), round(width, 2), round(height, 2)


def cut_targets(targets: Iterable[Target], window: Box) -> list[Target]:
    kept = []
    for name, whole, is_ignored in targets:
        if (box := cut_box(whole, window)) and min(box[2:]) >= _LEAST_SIDE:
            is_sliver = box[3] < min(whole[3] * _SLIVER_SHARE, _SLIVER_SIDE)
            kept.append(Target(name, box, is_ignored or is_sliver))
    return kept
