"""The words that one image shows, and which of them can be quoted."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ftfy.badness import is_bad

from pagetruth.records.geometry import centre, gaps, holds, right, share_within
from pagetruth.records.labels import MASK, Doubt, Hidden
from pagetruth.records.record import Box, Element, StateRecord
from pagetruth.records.states import Widget
from pagetruth.screens.visual import RenderedPage
from pagetruth.screens.visual.glyphs import blank_ends, ends_in_dots, has_missing_glyph
from pagetruth.screens.visual.page import box_of, font_size, has_words, role_of, rows_of

_LONGEST_LABEL, _OPENING_WORDS = 60, (3, 6)
_LOWEST_LINE = 11
"""In CSS pixels."""
# Trainers read tags such as <image> as their own.
_UNUSABLE = re.compile(rf"[{MASK}\ufffd\ue000-\uf8ff]|<[|/]?[\w-]+\|?>")
_LIGATURES = re.compile(r"material-(icons|symbols)")
_TOOLTIP = re.compile(r"(?i)tooltip|tippy|tipsy")
_MONOSPACE = re.compile(r"(?i)mono|courier|consol|menlo")
# The least gap that is a space, as a share of the font size.
_SPACE, _MONOSPACE_SPACE = 0.17, 0.45


class _Run(NamedTuple):
    box: Box
    text: str
    space: float


class ScreenText:
    """The text in the `window` of a screenshot. Boxes are in the screenshot's coordinates."""

    def __init__(self, rendered: RenderedPage, window: Box) -> None:
        self.rendered = rendered
        self.window = window
        self.written = [
            e for e in rendered.shown if has_words(e) and share_within(box_of(e), window) > 0
        ]
        self._tips = self._tooltips()
        self._tip_grounds = [
            box_of(e) for e in rendered.shown if e.id in self._tips and rendered.edges(e) >= 3
        ]
        self.lasting = [e for e in self.written if e.id not in self._tips]
        """Without tooltips, which are no caption and no landmark."""
        self.covered = [
            e
            for e in rendered.record.elements
            if e.hidden is Hidden.COVERED and e.box and share_within(e.box, window) > 0
        ]
        """What a menu, a dialog or a tooltip hides. Someone who sees the rest expects it there."""
        self._lost_marks = [
            centre(e.box)
            for e in rendered.record.elements
            if e.box and len(e.text) == 1 and not e.lines and e.hidden in {None, Hidden.NO_INK}
        ]
        """A full stop in an element of its own has too little ink to be recorded as a line."""

    def is_whole(self, box: Box) -> bool:
        return share_within(box, self.window) > 0.99

    def read(self, elements: Iterable[Element], within: Box | None = None) -> str | None:
        """The elements' text by line, or None if the picture may not show it."""
        runs = []
        for element in filter(has_words, elements):
            for line, text in zip(element.lines, element.line_texts, strict=True):
                if within is None or holds(within, centre(line)):
                    is_cut = self.is_cut(text, element.text, line) or _is_clipped(element, text)
                    if is_cut or not self._is_legible(element, line, text):
                        return None
                    runs.append(_Run(line, text, _space_of(element) * self.rendered.scale))
        rows = []
        for row in rows_of(run.box for run in runs):
            own = sorted(run for run in runs if share_within(run.box, row) > 0.9)
            if len(own) > 1 and any(is_right_to_left(run.text) for run in own):
                return None
            if any(holds(row, mark) for mark in self._lost_marks):
                return None
            rows.append(own[0].text + "".join(self._gap(a, b) + b.text for a, b in pairwise(own)))
        return "\n".join(rows)

    def label_of(self, elements: Iterable[Element]) -> str:
        """The elements' text as an instruction can quote it, or nothing."""
        elements = list(elements)
        words = self.read(elements) or ""
        for element in elements:
            for above, below in pairwise(element.line_texts):
                if above + below in element.text:  # a line breaks within a word
                    words = words.replace(f"{above}\n{below}", above + below)
        return quotable(words)

    def opening_of(self, elements: Iterable[Element]) -> str:
        """The first words of a text that is too long to quote, or is cut short."""
        first = min(filter(has_words, elements), key=lambda e: _reading_place(e.lines[0]))
        words = first.line_texts[0].split()
        if self.is_cut(first.line_texts[0], first.text, first.lines[0]):
            words = words[:-2]
        opening = " ".join(words[: _OPENING_WORDS[1]])
        is_start = len(words) >= _OPENING_WORDS[0] and plain(first.text).startswith(plain(opening))
        is_read = self._is_legible(first, first.lines[0], first.line_texts[0])
        return quotable(opening) if is_start and is_read and not is_right_to_left(opening) else ""

    def _tooltips(self) -> set[int]:
        rendered, record = self.rendered, self.rendered.record
        found = set()
        if isinstance(record, StateRecord) and record.state.widget is Widget.TOOLTIP:
            found = set(record.state.appeared)
        for element in rendered.shown:
            is_placed = element.style.position in {"absolute", "fixed"}
            is_named = is_placed and _TOOLTIP.search(element.attributes.get("class", ""))
            if is_named or role_of(element) == "tooltip" or element.id in found:
                parts = rendered.parts(element)
                if not any(part.role for part in parts):  # menus are built of tooltips too
                    found |= {part.id for part in parts}
        return found

    def _is_legible(self, element: Element, line: Box, text: str) -> bool:
        """A lone letter that a style sheet adds is an icon, whose font may have failed."""
        return (
            element.uncertain in {None, Doubt.FALLBACK_FONT}
            and self.is_whole(line)
            and not (element.tag in {"::before", "::after"} and len(text) == 1 and text.isalpha())
            # Older records have the parts of a line that mixes directions in the order of painting.
            and (text in element.text or not is_right_to_left(text))
            and (element.visible_fraction > 0.9 or text.lower() == element.text.lower())
            and self._is_tall_enough(element, line)
            and not self._is_under_tooltip(element, line)
            and is_usable(text)
            and not _LIGATURES.search(element.attributes.get("class", ""))
            and self.rendered.has_ink(line)
            and not self.rendered.check(has_missing_glyph, line)
        )

    def _is_tall_enough(self, element: Element, line: Box) -> bool:
        """A low line is cut, unless it is all there and scaled down, as floating captions are."""
        height = self.rendered.size(line)[1]
        is_scaled = element.visible_fraction > 0.99 and height >= _LOWEST_LINE
        return is_scaled or height >= 0.9 * font_size(element)

    def _is_under_tooltip(self, element: Element, line: Box) -> bool:
        """A record counts what lies under a translucent one as visible."""
        return element.id not in self._tips and any(
            max(gaps(line, box)) < -line[3] / 4 for box in self._tip_grounds
        )

    def is_cut(self, text: str, whole: str, place: Box) -> bool:
        """By an ellipsis. A record misses one that a line clamp or a neighbour causes."""
        if text.endswith(("…", "..")):
            return plain(text) != plain(whole) and text not in whole
        return self.rendered.check(ends_in_dots, place)

    def _gap(self, first: _Run, second: _Run) -> str:
        """A record's runs are trimmed, so only the picture shows a space between two.

        It lies between their boxes or within one. Letters have margins too, so two are not added.
        """
        after = blank_ends(self.rendered.pixels_in(first.box))[1]
        before = blank_ends(self.rendered.pixels_in(second.box))[0]
        gap = second.box[0] - right(first.box) + max(after, before)
        is_wide = gap >= min(first.space, second.space)
        return " " if is_wide and not re.match(r"[.,:;!?)](\s|$)", second.text) else ""


def _space_of(element: Element) -> float:
    is_monospace = _MONOSPACE.search(element.style.font_family)
    return font_size(element) * (_MONOSPACE_SPACE if is_monospace else _SPACE)


def _is_clipped(element: Element, line: str) -> bool:
    """Whether an edge cuts through one of the line's words."""
    if plain("".join(element.line_texts)) == plain(element.text):
        return False
    return not re.search(rf"(?i)(?<!\w){re.escape(line)}(?!\w)", element.text)


def _reading_place(line: Box) -> tuple[int, float]:
    return round(centre(line)[1] / 12), line[0]


def plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def quotable(text: str) -> str:
    text = " ".join(text.split())
    is_fit = plain(text) and '"' not in text and len(text) <= _LONGEST_LABEL
    return text if is_fit and is_usable(text) else ""


def is_usable(text: str) -> bool:
    """Not if it is masked, or was decoded with the wrong encoding."""
    return not _UNUSABLE.search(text) and (text.isascii() or not is_bad(text))


def is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(letter) in {"R", "AL"} for letter in text)
