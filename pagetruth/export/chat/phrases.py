"""Phrases that refer to a control, built from the page's structure. The resolver checks them."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from pagetruth.export.chat.screen import PRESSED, TOGGLES, Control, Screen, plain
from pagetruth.export.visual import Look
from pagetruth.export.visual.page import box_of, font_size
from pagetruth.records.geometry import gaps, share_within, union
from pagetruth.records.labels import Category
from pagetruth.records.record import Element

_NOUNS = {
    Look.TEXT_INPUT: ["text field", "input field", "text box"],
    Look.SELECT: ["dropdown", "select box"],
    Look.RADIO: ["radio button"],
    Look.SWITCH: ["switch", "toggle"],
}
_LABELLED = {
    "words": ['"{label}" {noun}', '"{label}" {noun}', '{noun} that says "{label}"'],
    "caption": ['"{label}" {noun}', '{noun} labelled "{label}"', '{noun} for "{label}"'],
    "placeholder": ['{noun} with the placeholder "{label}"', '{noun} that says "{label}"'],
    "value": ['{noun} showing "{label}"'],
    "icon": ["{label} icon"],
}
_ORDINALS = ["first", "second", "third", "fourth", "fifth"]
_LEVELS, _ANCHORS = 7, 3
_HOLDERS = {Look.DIALOG: "dialog", Look.MENU: "open menu", Look.TABLE: "table"}


class Phrase(NamedTuple):
    text: str
    kind: str
    """`text`, `icon`, `role`, `state`, `container`, `order` or `neighbour`."""


def noun_of(look: Look) -> str:
    return _NOUNS.get(look, [look.replace("_", " ")])[0]


class Phrases:
    def __init__(self, screen: Screen, rng: random.Random) -> None:
        self._screen = screen
        self._rendered = screen.rendered
        self._rng = rng
        self._uses = Counter(plain(element.text) for element in screen.written)

    def like(self, control: Control) -> list[Control]:
        """The controls with the same look and label, including this one."""
        return [
            other
            for other in self._screen.controls
            if other.look is control.look and plain(other.label) == plain(control.label)
        ]

    def name(self, control: Control) -> str:
        return f"the {self._head(control)}"

    def for_control(self, control: Control) -> Iterator[Phrase]:
        """Candidate phrases, in the order to try them."""
        is_worded = control.look in PRESSED or control.look is Look.ICON
        groups = []
        if control.label:
            head, like = self._head(control), self.like(control)
            own = Phrase(f"the {head}", "icon" if control.look is Look.ICON else "text")
            if is_worded or self._rng.random() < 0.65:
                yield own
            if is_worded or len(like) > 1:
                groups.append((head, like, True))
        if not is_worded or control.look is Look.TAB:
            noun = self._noun(control)
            kin = [other for other in self._screen.controls if other.look is control.look]
            if len(kin) == 1 and not is_worded:
                yield Phrase(f"the {noun}", "role")
            if state := _state_of(control):
                yield Phrase(f"the {state} {noun}", "state")
            if not is_worded:
                groups.append((noun, kin, not control.label))
        for head, rivals, takes_neighbour in groups:
            ways = [self._by_container, self._by_order]
            ways += [self._by_neighbour, self._by_neighbour] if takes_neighbour else []
            for way in dict.fromkeys(self._rng.sample(ways, len(ways))):
                yield from way(control, head, rivals)
        if control.label:
            yield own

    def _noun(self, control: Control) -> str:
        return self._rng.choice(_NOUNS.get(control.look, [noun_of(control.look)]))

    def _head(self, control: Control) -> str:
        form = self._rng.choice(_LABELLED[control.source]) if control.label else "{noun}"
        return form.format(label=control.label, noun=self._noun(control))

    def _by_neighbour(self, control: Control, head: str, rivals: list[Control]) -> Iterator[Phrase]:
        """Phrases that quote nearby text, from a region with no similar control."""
        tried = {control.element.id}
        for holder in islice(self._rendered.ancestors(control.element), _LEVELS):
            if len(self._among(rivals, holder)) > 1:
                return
            near = [e for e in self._anchors(holder, control) if e.id not in tried]
            tried |= {e.id for e in near}
            near.sort(key=lambda e: (-font_size(e), -float(e.style.font_weight), e.id))
            for anchor in near[:_ANCHORS]:
                box = union(anchor.lines)
                across, down = gaps(box, control.box)
                if not (words := self._screen.label_of([anchor])) or min(across, down) >= 0:
                    continue
                if holder.tag == "tr":
                    relation = "in the row of"
                elif down < 0:
                    relation = f"to the {'right' if control.box[0] > box[0] else 'left'} of"
                else:
                    below = self._rng.choice(["under", "below"])
                    relation = below if control.box[1] > box[1] else "above"
                yield Phrase(f'the {head} {relation} "{words}"', "neighbour")

    def _by_container(self, control: Control, head: str, rivals: list[Control]) -> Iterator[Phrase]:
        for place, members in self._containers(control, rivals):
            if len(members) == 1:
                yield Phrase(f"the {head} {place}", "container")

    def _by_order(self, control: Control, head: str, rivals: list[Control]) -> Iterator[Phrase]:
        for place, members in [*self._containers(control, rivals), ("", rivals)]:
            for axis, side in [(0, "top"), (1, "left")]:
                boxes = sorted((member.box for member in members), key=lambda box: box[1 - axis])
                if len(boxes) < 2 or any(gaps(a, b)[axis] >= 0 for a, b in pairwise(boxes)):
                    continue
                number = boxes.index(control.box)
                if number < len(_ORDINALS):
                    text = f"the {_ORDINALS[number]} {head} from the {side} {place}"
                    yield Phrase(text.rstrip(), "order")

    def _containers(
        self, control: Control, rivals: list[Control]
    ) -> Iterator[tuple[str, list[Control]]]:
        """The control's containers that exclude some rival, each with the rivals inside it."""
        found = []
        for holder in islice(self._rendered.ancestors(control.element), _LEVELS + 2):
            written = [e for e in self._screen.written if self._rendered.contains(holder, e)]
            if holder.visible_box and written and (title := self._title(holder, written, control)):
                is_card = self._rendered.edges(holder) >= 3 and holder.tag != "fieldset"
                place = f'in the "{title}" {"card" if is_card else "section"}'
                found.append((place, self._among(rivals, holder)))
                break
        for component in self._screen.components:
            if component.look in _HOLDERS and share_within(control.box, component.box) > 0.9:
                found.append(
                    (f"in the {_HOLDERS[component.look]}", self._among(rivals, component.element))
                )
        return (each for each in found if control in each[1] and len(each[1]) < len(rivals))

    def _title(self, holder: Element, written: list[Element], control: Control) -> str:
        first = written[0]
        lineage = [first, *islice(self._rendered.ancestors(first), 2)]
        heading = next(
            (e for e in lineage if e.tag == "legend" or e.category is Category.HEADING), None
        )
        if not heading or len(self._rendered.parts(heading)) > 3 or not holder.box:
            return ""
        is_top = holder.box[1] >= self._screen.window[1] - 40 and first.lines[0][1] < control.box[1]
        is_unique = first in self._anchors(holder, control)
        is_all = self._rendered.lines_in(heading) == first.lines
        return self._screen.label_of([first]) if is_top and is_unique and is_all else ""

    def _anchors(self, holder: Element, control: Control) -> list[Element]:
        return [
            element
            for element in self._screen.written
            if self._rendered.contains(holder, element)
            and not self._rendered.contains(control.element, element)
            and self._uses[name := plain(element.text)] == 1
            and name != plain(control.label)
            and len(name) > 2
            and not (
                element.style.display == "inline"
                and (above := self._rendered.parent(element))
                and above.lines
            )
            and len(element.lines) <= 2
            and len(self._rendered.lines_in(element)) == len(element.lines)
            and share_within(union(element.lines), control.box) == 0
            and self._screen.is_whole(box_of(element))
        ]

    def _among(self, controls: list[Control], holder: Element) -> list[Control]:
        return [control for control in controls if self._rendered.contains(holder, control.element)]


def _state_of(control: Control) -> str | None:
    state = control.element.state
    if state and control.look is Look.TAB:
        return "selected" if state.selected else None
    if not state or control.look not in TOGGLES or not isinstance(state.checked, bool):
        return None
    words = {Look.CHECKBOX: "checked", Look.RADIO: "selected", Look.SWITCH: "activated"}[
        control.look
    ]
    return words if state.checked else "unchecked" if control.look is Look.CHECKBOX else None
