"""One image's components and text, and the controls that can be asked about."""

import dataclasses
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from pagetruth.export.chat.icons import icon_name
from pagetruth.export.masking.masker import MASK
from pagetruth.export.visual import Component, Look, RenderedPage
from pagetruth.export.visual.clicks import click_on_ink
from pagetruth.export.visual.glyphs import has_missing_glyph, look_alike, widest_gap
from pagetruth.export.visual.page import box_of, has_words
from pagetruth.records.geometry import centre, gaps, holds, joined_lines, right, share_within, union
from pagetruth.records.labels import Doubt
from pagetruth.records.record import Box, Element

PRESSED = {Look.BUTTON, Look.LINK, Look.TAB}
TOGGLES = {Look.CHECKBOX, Look.RADIO, Look.SWITCH}
_FIELDS = {Look.TEXT_INPUT, Look.SELECT, Look.SLIDER}
_LONGEST_LABEL = 60
# In CSS pixels.
_LEAST_SIDE, _CAPTION_REACH = 8, (260, 40)
# Trainers read tags such as <image> as their own.
_UNUSABLE = re.compile(rf"[{MASK}\ufffd\ue000-\uf8ff]|<[|/]?[\w-]+\|?>")
_LIGATURES = re.compile(r"material-(icons|symbols)")


@dataclass(frozen=True)
class Control:
    look: Look
    element: Element
    box: Box
    label: str = ""
    """The words in it or beside it, or an icon's name."""
    source: str = "words"
    """Where the label is: `words`, `caption`, `placeholder`, `value` or `icon`."""
    click: tuple[float, float] | None = None
    """None if it cannot be a target."""


class Screen:
    """One image: the `window` of a screenshot. Boxes are in the screenshot's coordinates."""

    def __init__(self, rendered: RenderedPage, components: list[Component], window: Box) -> None:
        self.rendered = rendered
        self.window = window
        self.components = [
            component for component in components if share_within(component.box, window) > 0
        ]
        self.written = [
            e for e in rendered.shown if has_words(e) and share_within(box_of(e), window) > 0
        ]
        self._boxes = Counter(
            (component.element.id, component.look) for component in self.components
        )
        found = {
            c.element.id: c for component in self.components if (c := self._control(component))
        }
        icons = [control for control in found.values() if control.look is Look.ICON]
        for icon in icons:
            if icon.label and any(self._is_mislabelled_twin(icon, other) for other in icons):
                found[icon.element.id] = dataclasses.replace(icon, click=None)
        self.controls = sorted(found.values(), key=lambda control: control.element.id)

    def is_whole(self, box: Box) -> bool:
        return share_within(box, self.window) > 0.99

    def read(self, elements: Iterable[Element], within: Box | None = None) -> str | None:
        """The elements' text by line, or None if the picture may not show it."""
        runs = []
        for element in filter(has_words, elements):
            for line, text in zip(element.lines, element.line_texts, strict=True):
                if within is None or holds(within, centre(line)):
                    if not self._is_legible(element, line, text):
                        return None
                    runs.append((line, text))
        rows = []
        for row in _rows(line for line, _ in runs):
            own = sorted(run for run in runs if share_within(run[0], row) > 0.9)
            if len(own) > 1 and any(map(is_right_to_left, (text for _, text in own))):
                return None
            rows.append(own[0][1] + "".join(self._gap(a[0], *b) + b[1] for a, b in pairwise(own)))
        return "\n".join(rows)

    def label_of(self, elements: Iterable[Element]) -> str:
        """The elements' text as an instruction can quote it, or nothing."""
        return quotable(self.read(elements) or "")

    def _is_legible(self, element: Element, line: Box, text: str) -> bool:
        """A lone letter that a style sheet adds is an icon, whose font may have failed."""
        return (
            element.uncertain in {None, Doubt.FALLBACK_FONT}
            and self.is_whole(line)
            and not (element.tag in {"::before", "::after"} and len(text) == 1 and text.isalpha())
            # Older records have the parts of a line that mixes directions in the order of painting.
            and (text in element.text or not is_right_to_left(text))
            and (element.visible_fraction > 0.9 or text.lower() == element.text.lower())
            and line[3] >= 0.9 * self.rendered.scale * float(element.style.font_size[:-2])
            and not (
                _UNUSABLE.search(text) or _LIGATURES.search(element.attributes.get("class", ""))
            )
            and self.rendered.has_ink(line)
            and not has_missing_glyph(self.rendered.pixels_in(line))
        )

    def _gap(self, left: Box, other: Box, following: str) -> str:
        """A record's runs are trimmed, so only the picture shows a space between two."""
        both = union([left, other])
        gap = widest_gap(self.rendered.pixels_in(both), round(right(left) - both[0]))
        is_wide = gap >= 0.23 * min(left[3], other[3])
        return " " if is_wide and not re.match(r"[.,:;!?)](\s|$)", following) else ""

    def _control(self, component: Component) -> Control | None:
        rendered, element, look = self.rendered, component.element, component.look
        if look is Look.ICON:
            owner = next((e for e in [element, *rendered.ancestors(element)] if e.role), None)
            if not owner or not owner.visible_box or not self._is_lone_icon(owner):
                return None
            element = owner
        elif look not in PRESSED | TOGGLES | _FIELDS:
            return None
        if (
            element.role in {"checkbox", "radio"}
            and look not in TOGGLES
            and look is not Look.BUTTON
        ):
            return None  # its mark was not found
        label, source = self._label(look, element, component.box)
        click = click_on_ink(rendered, element)
        if click and not holds(component.box, click):
            click = (
                centre(component.box)
                if share_within(component.box, box_of(element)) > 0.9
                else None
            )
        doubts = {part.uncertain for part in rendered.parts(element)} - {None}
        is_fit = (
            not component.is_doubtful
            and not is_list_box(component)
            and not (doubts and source == "icon")
            and self.is_whole(component.box)
            and element.visible_fraction > 0.9
            and min(rendered.size(component.box)) >= _LEAST_SIDE
            and (
                look not in _FIELDS
                or component.box[2] >= 1.5 * min(component.box[3], 40 * rendered.scale)
            )
            and self._boxes[component.element.id, look] == 1
        )
        look = Look.ICON if source == "icon" else look
        return Control(look, element, component.box, label, source, click if is_fit else None)

    def _is_mislabelled_twin(self, icon: Control, other: Control) -> bool:
        """If so, the name does not match the picture, or does not tell the two apart."""
        is_same_size = all(
            abs(a - b) <= 2 for a, b in zip(icon.box[2:], other.box[2:], strict=True)
        )
        pixels = self.rendered.pixels_in
        return (
            icon.label != other.label
            and is_same_size
            and look_alike(pixels(icon.box), pixels(other.box))
        )

    def _is_lone_icon(self, control: Element) -> bool:
        icons = [t for t in self.components if self.rendered.contains(control, t.element)]
        return [t.look for t in icons] == [Look.ICON]

    def _label(self, look: Look, element: Element, box: Box) -> tuple[str, str]:
        parts, value = self.rendered.parts(element), element.state.value if element.state else ""
        if look in PRESSED and element.tag == "input":
            return quotable(element.attributes.get("value", "")), "words"
        if look in PRESSED and self.rendered.lines_in(element):
            return self.label_of(parts), "words"
        if look in PRESSED or look is Look.ICON:
            is_open = element.state and element.state.expanded  # its picture may have changed
            return (not is_open and icon_name(self.rendered, element)) or "", "icon"
        if look in TOGGLES and self.rendered.lines_in(element):
            return self.label_of(parts), "caption"
        if caption := self._caption(element, box):
            return caption, "caption"
        shown = quotable(value or element.attributes.get("placeholder", ""))
        font = float(element.style.font_size[:-2]) * self.rendered.scale
        fits = len(shown) * font * 0.6 <= box[2] - 2 * font and element.role != "listbox"
        is_typed = element.attributes.get("type", "text") in {"text", "search", "email", "password"}
        is_seen = look is not Look.SLIDER and is_typed and self._has_words_inside(element)
        return shown if fits and is_seen else "", "value" if value else "placeholder"

    def _has_words_inside(self, field: Element) -> bool:
        """A placeholder may be transparent, with a caption floating in its place."""
        x, y, width, height = box_of(field)
        inside = (
            x + width * 0.03 + 6,
            y + 5,
            width * 0.6,
            min(height, 44 * self.rendered.scale) - 10,
        )
        is_covered = any(share_within(e.lines[0], box_of(field)) > 0.5 for e in self.written)
        return self.rendered.has_ink(inside) and not is_covered

    def _caption(self, field: Element, box: Box) -> str:
        name = plain(field.name or "")
        for element in self.written if name else []:
            if plain(element.text) == name:
                apart = zip(gaps(union(element.lines), box), _CAPTION_REACH, strict=True)
                if all(gap <= most * self.rendered.scale for gap, most in apart):
                    return self.label_of([element]).strip("*:： ")
        return ""


def is_list_box(component: Component) -> bool:
    """A select that is shown as a list, and so is no dropdown."""
    return component.element.tag == "select" and component.element.role == "listbox"


def _rows(runs: Iterable[Box]) -> list[Box]:
    """From the top. A superscript, or what follows a gap, is on its neighbour's row."""
    rows: list[Box] = []
    for line in sorted(joined_lines(runs), key=lambda box: centre(box)[1]):
        if rows and centre(line)[1] - centre(rows[-1])[1] < max(line[3], rows[-1][3]) / 2:
            rows[-1] = union([rows[-1], line])
        else:
            rows.append(line)
    return rows


def plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def quotable(text: str) -> str:
    text = " ".join(text.split())
    is_usable = plain(text) and '"' not in text and not _UNUSABLE.search(text)
    return text if is_usable and len(text) <= _LONGEST_LABEL else ""


def is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(letter) in {"R", "AL"} for letter in text)
