"""Removing the labels of text and images that are not visible in the screenshot."""

import functools
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pagetruth.records.labels import Category, Doubt, Hidden
from pagetruth.records.record import Box, Element, is_box_doubtful

# Differences between pixels, in levels of 255.
_UNSEEN = 12
_FAINT = 24
_SAME_COLOUR = 5
_BACKGROUND_SHARE = 0.9
_SURROUNDINGS = 2
_SMALLEST_MARK = 6
"""In pixels. A smaller dot or dash is too small to label."""
_PICTURES = {Category.IMAGE, Category.ICON}

Pixels = NDArray[np.uint8]


class Paint(NamedTuple):
    """An element, with what the walker knows of how it is painted."""

    element: Element
    paints_box: bool
    ink: str | None
    """The colour of its text, if that is one plain colour."""


def check_against_pixels(paints: list[Paint], image: Image.Image, grey: Pixels) -> list[Element]:
    """Correct the elements in place, and return them. `grey` is the image's brightness."""
    screen = _Screen(image, grey)
    has_content: set[int | None] = set()
    shows_content: set[int | None] = set()
    for element, paints_box, ink in reversed(paints):
        if element.lines:
            _check_lines(element, ink, screen)
        elif element.category in _PICTURES and element.visible_box and paints_box:
            contrast = screen.contrast_around(element.visible_box)
            if contrast <= _SAME_COLOUR:
                _hide(element)
        shows = element.lines or (paints_box and element.visible_box)
        if shows or element.id in shows_content:
            shows_content.add(element.parent)
        elif (
            element.visible_box and element.category and (element.text or element.id in has_content)
        ):
            _hide(element)  # a bare box around content of which nothing is seen
        if element.text or element.category or element.id in has_content:
            has_content.add(element.parent)
    return [paint.element for paint in paints]


def _hide(element: Element) -> None:
    element.visible_box = element.click = element.uncertain = None
    element.visible_fraction = 0
    element.hidden = Hidden.NO_INK


def _check_lines(element: Element, ink: str | None, screen: "_Screen") -> None:
    lines, texts, strongest = [], [], 0
    for line, text in zip(element.lines, element.line_texts, strict=True):
        inked, contrast = screen.inked_part(line)
        # Many web fonts draw nothing for a missing glyph, where a visitor would see words.
        is_due = element.uncertain is Doubt.MISSING_GLYPHS and ink
        if (contrast > _UNSEEN or is_due) and not (ink and screen.is_background(line, ink)):
            lines.append(inked)
            texts.append(text)
            strongest = max(strongest, contrast)
    is_lone_mark = len(lines) == 1 and len(texts[0].strip()) == 1 and not texts[0].strip().isalnum()
    if is_lone_mark and screen.inked_pixels(lines[0]) < _SMALLEST_MARK:
        lines, texts = [], []
    element.lines, element.line_texts = lines, texts
    if lines and strongest <= _FAINT and not is_box_doubtful(element):
        element.uncertain = Doubt.FAINT


class _Screen:
    """Looks at brightness, which is quick, and at colour only where that shows little."""

    def __init__(self, image: Image.Image, grey: Pixels) -> None:
        self._image = image
        self._grey = grey

    def inked_part(self, line: Box) -> tuple[Box, int]:
        """The line without long blank ends, and the contrast in it."""
        left, top, right, bottom = edges = self._edges(line, 0)
        if right <= left or bottom <= top:
            return line, 0
        grey = self._grey[top:bottom, left:right]
        columns = grey.max(axis=0) - grey.min(axis=0)
        if columns.max() <= _FAINT * 2:
            columns = _column_contrast(np.asarray(self._image.crop(edges)))
        inked = np.flatnonzero(columns > _UNSEEN)
        x, y, width, height = line
        if inked.size and width > height:
            start = left + int(inked[0]) - 1 if inked[0] > height / 2 else x
            end = left + int(inked[-1]) + 2 if width - inked[-1] > height / 2 else x + width
            line = (start, y, round(end - start, 1), height)
        return line, int(columns.max())

    def inked_pixels(self, line: Box) -> int:
        left, top, right, bottom = self._edges(line, 0)
        grey = self._grey[top:bottom, left:right]
        return int(np.count_nonzero(np.abs(grey - np.median(grey)) > _UNSEEN))

    def is_background(self, line: Box, colour: str) -> bool:
        """Whether the text's colour fills the line, so that any contrast there is another's."""
        rgb = _rgb(colour)
        left, top, right, bottom = edges = self._edges(line, _SURROUNDINGS)
        if not rgb:
            return False
        grey = (rgb[0] * 299 + rgb[1] * 587 + rgb[2] * 114) // 1000
        corners = self._grey[top, left], self._grey[bottom - 1, right - 1]
        if all(abs(int(corner) - grey) > _SAME_COLOUR for corner in corners):
            return False
        gaps = np.abs(np.asarray(self._image.crop(edges), dtype=np.int16) - rgb).max(axis=2)
        return bool((gaps <= _SAME_COLOUR).mean() >= _BACKGROUND_SHARE)

    def contrast_around(self, box: Box) -> int:
        left, top, right, bottom = edges = self._edges(box, _SURROUNDINGS)
        if right <= left or bottom <= top:
            return 0
        if (contrast := int(np.ptp(self._grey[top:bottom:3, left:right]))) > _FAINT:
            return contrast
        return int(max(high - low for low, high in self._image.crop(edges).getextrema()))  # type: ignore[misc]

    def _edges(self, box: Box, margin: int) -> tuple[int, int, int, int]:
        x, y, width, height = box
        return (
            max(0, round(x) - margin),
            max(0, round(y) - margin),
            min(self._image.width, round(x + width) + margin),
            min(self._image.height, round(y + height) + margin),
        )


def _column_contrast(colours: Pixels) -> Pixels:
    """Within each column, or with the next: a clipped upright stroke has no other."""
    contrast: Pixels = np.ptp(colours, axis=0).max(axis=1)
    if contrast.max() <= _UNSEEN and colours.shape[1] > 2:
        steps = np.abs(np.diff(colours[0].astype(np.int16), axis=0)).max(axis=1)
        # One step alone is the edge between two backgrounds.
        if np.count_nonzero(steps > _UNSEEN) > 2:
            contrast[1:] = steps
    return contrast


@functools.lru_cache(maxsize=256)
def _rgb(colour: str) -> tuple[int, ...] | None:
    found = re.fullmatch(r"rgb\((\d+), (\d+), (\d+)\)", colour)
    return tuple(map(int, found.groups())) if found else None
