"""Phrases that refer to a control, built from the page's structure. The resolver checks them."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from pagetruth.records.geometry import gaps
from pagetruth.screens.controls import PRESSED, TOGGLES, Control
from pagetruth.screens.icons import PICTURES
from pagetruth.screens.intents import is_command
from pagetruth.screens.places import Places
from pagetruth.screens.screen import Screen
from pagetruth.screens.text import plain
from pagetruth.screens.visual import Look

_NOUNS = {
    Look.TEXT_INPUT: ["text field", "input field", "text box"],
    Look.SELECT: ["dropdown"],
    Look.RADIO: ["radio button"],
    Look.SWITCH: ["switch", "toggle"],
    Look.MENU: ["option"],
}
_LABELLED = {
    "words": ['"{label}" {noun}', '"{label}" {noun}', '{noun} that says "{label}"'],
    "opening": ['{noun} that starts with "{label}"'],
    "caption": ['"{label}" {noun}', '{noun} labelled "{label}"', '{noun} for "{label}"'],
    "placeholder": ['{noun} with the placeholder "{label}"', '{noun} that says "{label}"'],
    "value": ['{noun} showing "{label}"'],
    "icon": ["{label} icon"],
    "intent": ["icon for {label}"],
    "arrow": ['arrow of the "{label}" dropdown'],
}
_KINDS = {"icon": "icon", "arrow": "icon", "intent": "intent"}
_ORDINALS = ["first", "second", "third", "fourth", "fifth"]
_WORDED = PRESSED | {Look.MENU}
_LABEL_FIRST, _INTENT_FIRST, _AS_COMMAND = 0.9, 0.8, 0.75


class Phrase(NamedTuple):
    text: str
    """It starts with "the", unless it is a command such as "Add bold text"."""
    kind: str
    """`text`, `icon`, `intent`, `role`, `state`, `container`, `order` or `neighbour`."""
    is_placed: bool = False
    """Whether it says where the control is, since there are others like it."""


def noun_of(look: Look) -> str:
    return _NOUNS.get(look, [look.replace("_", " ")])[0]


class Phrases:
    def __init__(self, screen: Screen, rng: random.Random) -> None:
        self._screen = screen
        self._rng = rng
        self._places = Places(screen, rng)

    def name(self, control: Control) -> Phrase:
        return Phrase(f"the {self._head(control)}", _KINDS.get(control.source, "text"))

    def for_control(self, control: Control) -> Iterator[Phrase]:
        """Candidate phrases, in the order to try them."""
        if control.source == "arrow":
            yield self.name(control)
            return
        if control.look is Look.ICON:
            ways = [self._by_intent(control), self._by_picture(control)]
            for way in ways if self._rng.random() < _INTENT_FIRST else ways[::-1]:
                yield from way
            return
        # Only a field or a mark is also known without its words.
        needs_words = control.look in _WORDED or (control.look is Look.SELECT and control.label)
        if not needs_words and self._rng.random() > _LABEL_FIRST:
            yield from self._by_look(control)
        if control.label:
            own = self.name(control)
            yield own
            if control.look is Look.TAB and _state_of(control):
                yield Phrase("the selected tab", "state")
            yield from self._placed(control, own.text[4:], self._like(control))
        if not needs_words:
            yield from self._by_look(control)

    def _like(self, control: Control) -> list[Control]:
        """The controls of its kind with the same words, with a count or without. It is one."""
        looks, label = _WORDED if control.look in _WORDED else {control.look}, plain(control.label)
        return [
            other
            for other in self._screen.controls
            if other.look in looks and label in {own := plain(other.label), own.strip("0123456789")}
        ]

    def _noun(self, control: Control) -> str:
        if control.look is Look.LINK and re.fullmatch(r"h\d", control.element.tag):
            return "heading"
        if control.look is Look.LINK and control.element.tag == "summary":
            return "expander"
        if control.look is Look.MENU and control.element.role == "menuitem":
            is_open = self._places.is_in_open_menu(control)
            return "option" if is_open else "menu item"
        return self._rng.choice(_NOUNS.get(control.look, [noun_of(control.look)]))

    def _head(self, control: Control) -> str:
        label = control.label
        if control.source == "icon" and label in PICTURES:
            return label
        if control.source == "intent" and is_command(label) and " " in label:
            return f"button to {label[0].lower()}{label[1:]}"
        form = self._rng.choice(_LABELLED[control.source]) if label else "{noun}"
        return form.format(label=label, noun=self._noun(control))

    def _by_look(self, control: Control) -> Iterator[Phrase]:
        noun = self._noun(control)
        kin = [other for other in self._screen.controls if other.look is control.look]
        # Nobody can count fields that look like plain words.
        is_evident = control.look is not Look.TEXT_INPUT or all(map(self._places.is_framed, kin))
        if len(kin) == 1 and is_evident:
            yield Phrase(f"the {noun}", "role")
        if state := _state_of(control):
            yield Phrase(f"the {state} {noun}", "state")
        yield from self._placed(control, noun, kin, not control.label, takes_order=is_evident)

    def _by_picture(self, control: Control) -> Iterator[Phrase]:
        if control.picture:
            own = self.name(replace(control, label=control.picture, source="icon"))
            yield own
            like = [other for other in self._screen.controls if other.picture == control.picture]
            yield from self._placed(control, own.text[4:], like)

    def _by_intent(self, control: Control) -> Iterator[Phrase]:
        if control.source != "intent":
            return
        head = self._head(control)
        twins = [other for other in self._screen.controls if other.element.id in control.twins]
        rivals = [*self._like(control), *twins]
        # Where others show the same picture, only the words beside it or its place tell it apart.
        beside = _words(self._places.words_beside(control, rivals)) if twins else set()
        is_told = all((_words(control.label) - _words(twin.label)) & beside for twin in twins)
        phrases = [Phrase(f"the {head}", "intent")] if is_told else []
        is_commanded = is_command(control.label) and self._rng.random() < _AS_COMMAND
        can_count = not twins and len({rival.shape for rival in rivals}) == 1
        for phrase in chain(phrases, self._placed(control, head, rivals, takes_order=can_count)):
            text = phrase.text
            # A lone verb would take the place for its object: "Search under ...".
            if (
                is_commanded
                and phrase.kind != "order"
                and (" " in control.label or not phrase.is_placed)
            ):
                command = control.label[0].upper() + control.label[1:]
                text = command + text.removeprefix(f"the {head}")
            yield Phrase(text, "intent", phrase.is_placed)

    def _placed(
        self,
        control: Control,
        head: str,
        rivals: list[Control],
        takes_neighbour: bool = True,
        takes_order: bool = True,
    ) -> Iterator[Phrase]:
        ways = [self._by_container] + [self._by_order] * takes_order
        ways += [self._by_neighbour] * 3 * takes_neighbour
        for way in dict.fromkeys(self._rng.sample(ways, len(ways))):
            yield from way(control, head, rivals)

    def _by_neighbour(self, control: Control, head: str, rivals: list[Control]) -> Iterator[Phrase]:
        for place in self._places.neighbours(control, rivals):
            yield Phrase(f"the {head} {place}", "neighbour", True)

    def _by_container(self, control: Control, head: str, rivals: list[Control]) -> Iterator[Phrase]:
        for place, members in self._places.containers(control, rivals):
            if len(members) == 1:
                yield Phrase(f"the {head} {place}", "container", True)
        if corner := self._places.corner(control):
            yield Phrase(f"the {head} {corner}", "container", True)

    def _by_order(self, control: Control, head: str, rivals: list[Control]) -> Iterator[Phrase]:
        places = self._places
        if places.has_hidden_twin(control):
            return
        groups = chain(
            places.containers(control, rivals), [("", rivals)], places.rows(control, rivals)
        )
        for place, members in groups:
            for axis, side in [(0, "top"), (1, "left")]:
                boxes = sorted((member.box for member in members), key=lambda box: box[1 - axis])
                if len(boxes) < 2 or any(gaps(a, b)[axis] >= 0 for a, b in pairwise(boxes)):
                    continue
                number = boxes.index(control.box)
                if number < len(_ORDINALS):
                    text = f"the {_ORDINALS[number]} {head} from the {side} {place}"
                    yield Phrase(text.rstrip(), "order", True)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.casefold()))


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
