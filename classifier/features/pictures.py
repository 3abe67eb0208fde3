"""The area of a page's pictures that loaded, and of those that are missing."""

from typing import NamedTuple

from classifier.features.ink import Ink
from pagetruth.records.labels import Category, Doubt, Hidden
from pagetruth.records.record import Record

_LEAST_SIDE = 60
"""In CSS pixels. Smaller ones are logos and badges."""


class Pictures(NamedTuple):
    shown: list[float]
    """The area of each, in screens."""
    missing: list[float]
    """Areas of broken or blank pictures. A failed background image shows only as blank."""

    @property
    def missing_area_share(self) -> float:
        return sum(self.missing) / (sum(self.missing) + sum(self.shown) + 0.3)

    @property
    def missing_share(self) -> float:
        return len(self.missing) / (len(self.missing) + len(self.shown) + 2)


def find_pictures(record: Record, ink: Ink) -> Pictures:
    view, found = record.viewport, Pictures([], [])
    screen = view.width * view.height * view.scale**2
    image = Category.IMAGE
    for element in [e for e in record.elements if e.category is image or e.tag == "img"]:
        box = element.box if element.hidden is Hidden.NO_INK else element.visible_box
        if not box:
            continue
        is_broken = element.uncertain is Doubt.NOT_LOADED
        # A broken image without a size of its own shrinks to its alternative text.
        if (max if is_broken else min)(box[2:]) >= _LEAST_SIDE * view.scale:
            areas = found.missing if is_broken or ink.is_flat(box) else found.shown
            areas.append(min(1, box[2] * box[3] / screen))
    return found
