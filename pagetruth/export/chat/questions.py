"""What can be asked about one image, with the answers."""

import hashlib
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pagetruth.export.chat.presets import Notation, Point
from pagetruth.export.chat.reading import blocks_in, listing
from pagetruth.records.geometry import holds
from pagetruth.records.labels import Hidden
from pagetruth.records.record import Box, Element, Record
from pagetruth.records.states import ScreenState
from pagetruth.screens.controls import PRESSED, Control
from pagetruth.screens.phrases import Phrase, Phrases
from pagetruth.screens.resolver import Resolver
from pagetruth.screens.screen import Screen
from pagetruth.screens.text import plain, quotable
from pagetruth.screens.visual import Look

_WORDINGS = {
    "point": [
        "Click {}.",
        "Point to {}.",
        "Where should I click for {}?",
        "Give the coordinates of {}.",
        "Find {} and give a point on it.",
    ],
    "box": [
        "Give the bounding box of {}.",
        "Draw a box around {}.",
        "Locate {} and give its bounding box.",
    ],
    "point command": [
        "{}. Where should I click?",
        "Give the point to click for this step: {}.",
        "Task: {}. Point to the control that does it.",
    ],
    "box command": [
        "Give the bounding box of the control for this step: {}.",
        "Task: {}. Draw a box around the control that does it.",
    ],
    "name": ["What is the element at {}?", "Name the control at {}.", "What would I click at {}?"],
    "read": [
        "Read the text in {}.",
        "What does the region {} say?",
        "Transcribe {}, line by line.",
    ],
    "list": [
        "List what is on this screen in reading order, with a box for each.",
        "Give every element of this screen with its box, in the order in which it is read.",
    ],
    "action": [
        "What action leads from the first screen to the second?",
        "These are a page before and after one action. Which was it?",
        "The first screen is now. What should be done next to reach the second?",
    ],
    "disabled": ["Click {}.", "Where should I click for {}?"],
}
_HINTS = {"hover": "Nothing is pressed.", "click": "Something is pressed."}
_ANSWERS = {
    "absent": "It is not on this screen.",
    "hidden": "It is not on this screen.",
    "disabled": "It cannot be used: it is disabled.",
}
# In CSS pixels.
_SMALL, _FADED = 20, 0.7


@dataclass(frozen=True)
class Question:
    task: str
    kind: str
    prompt: str
    answer: str
    difficulty: str = "medium"
    instruction: str | None = None
    target: Look | None = None
    box: Box | None = None
    point: Point | None = None
    """Like `box`, in the screen's pixels."""
    subject: str = ""
    """Equal for questions that teach the same thing."""

    def id_on(self, image: str) -> str:
        """Made of what is asked, and of nothing that depends on the model or the other rows."""
        box = self.box and [float(value) for value in self.box]
        return row_id(image, self.task, self.kind, self.instruction, box, self.subject)


def row_id(image: str, *content: object) -> str:
    return f"{image}-{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]}"


class Questions:
    """A question's wording is drawn from `seed` and its target, whatever was asked before it."""

    def __init__(
        self, screen: Screen, elements: list[Element], notation: Notation, seed: str
    ) -> None:
        self.screen = screen
        self._seed, self._rng = seed, random.Random()
        self.phrases = Phrases(screen, self._rng)
        self._resolver = Resolver(elements, screen.rendered.scale, screen.window[2:])
        self._notation = notation

    def about(self, control: Control, task: str) -> Question | None:
        """For `point`, `box` and `name`. None if no phrase means this control alone."""
        assert control.click
        # What one of several like icons does cannot be told from a point alone.
        if task == "name" and (not control.label or control.twins):
            return None
        self._draw_for(task, control.element.id)
        if not (phrase := self._proven(control)):
            return None
        box, point, notation = self._own(control.box), self._own(control.click), self._notation
        if not notation.is_precise_for(box, None if task == "box" else point):
            return None
        if task == "name":
            phrase = self.phrases.name(control)
            prompt, answer = self._ask(task, notation.place(point)), f"T{phrase.text[1:]}."
        else:
            wording = task if phrase.text.startswith("the ") else f"{task} command"
            prompt = self._ask(wording, phrase.text)
            answer = notation.located(phrase.text, box if task == "box" else point)
        is_small = max(self.screen.rendered.size(box)) < _SMALL
        is_hard = phrase.is_placed and phrase.kind != "container"
        rank = 2 if is_hard else (phrase.kind != "text") + is_small
        # One of several is known by its place. Any other is the same wherever the site shows it.
        is_one_of_many = phrase.is_placed or not control.label
        place = [round(value / 8) for value in box] if is_one_of_many else ""
        subject = f"{control.look} {plain(control.label)} {place}"
        difficulty = ["easy", "medium", "hard"][rank]
        return Question(
            task,
            phrase.kind,
            prompt,
            answer,
            difficulty,
            phrase.text,
            control.look,
            box,
            point,
            subject,
        )

    def reading(self) -> Iterator[Question]:
        blocks = blocks_in(self.screen)
        self._draw_for("read")
        for whole, owner in self._rng.sample(blocks, len(blocks)):
            if words := self.screen.read(self.screen.rendered.parts(owner)):
                self._draw_for("read", owner.id)
                box = self._own(whole)
                prompt = self._ask("read", self._notation.place(box))
                rank = "easy" if "\n" not in words else "medium"
                yield Question("read", "region", prompt, words, rank, box=box, subject=words)

    def listing(self) -> Iterator[Question]:
        if entries := listing(self.screen):
            self._draw_for("list")
            cut = [(name, self._own(_inside(box, self.screen.window))) for name, box in entries]
            answer, subject = self._notation.listed(cut), str([name for name, _ in entries])
            yield Question("list", "screen", self._ask("list"), answer, "hard", subject=subject)

    def action(self, after: ScreenState) -> Iterator[Question]:
        """A question about the action that led from this screen to the next state."""
        if len(after.actions) != 1 or after.refused_requests:
            return
        (action,) = after.actions
        self._draw_for("action", action.point)
        prompt = self._ask("action")
        if action.type == "scroll" and action.delta:
            # Unless the screens overlap, nothing shows which way it went.
            if not action.delta[0] and 0 < abs(action.delta[1]) < 0.8 * self.screen.window[3]:
                answer = self._notation.scroll(action.delta[1])
                subject = "scroll down" if action.delta[1] > 0 else "scroll up"
                yield Question("action", "scroll", prompt, answer, "easy", subject=subject)
            return
        # Two pictures cannot show whether a menu was pressed or only pointed at.
        rendered, prompt = (
            self.screen.rendered,
            f"{prompt} {_HINTS.get(action.type, _HINTS['click'])}",
        )
        for control in self.screen.controls if action.point and after.appeared else []:
            assert action.point
            is_large = control.look is Look.ICON or max(rendered.size(control.box)) >= _SMALL
            if (
                control.click
                and is_large
                and holds(control.element.visible_box or control.box, action.point)
            ):
                box, point = self._own(control.box), self._own(control.click)
                if not self._notation.is_precise_for(box, point):
                    return
                subject = f"{action.type} {plain(control.label) or rendered.size(control.box)}"
                answer = self._notation.action(action.type, point)
                yield Question(
                    "action",
                    action.type,
                    prompt,
                    answer,
                    "hard",
                    None,
                    control.look,
                    box,
                    point,
                    subject,
                )
                return

    def absences(self, page: Record) -> Iterator[Question]:
        """Questions about controls that are off screen, hidden or disabled."""
        for control in self.screen.controls:
            state, opacity = control.element.state, float(control.element.style.opacity)
            is_faded = state and state.disabled and opacity <= _FADED and control.look in PRESSED
            if is_faded and control.label:
                self._draw_for("disabled", control.element.id)
                if self._means(name := self.phrases.name(control).text, control):
                    yield self._absence("disabled", name)
        named = [
            e for e in page.elements if e.role in {"button", "link"} and quotable(e.name or "")
        ]
        self._draw_for("absent")
        for element in self._rng.sample(named, min(len(named), 20)):
            label = quotable(element.text)
            if 3 < len(label) < 30 and label == element.name and not self._resolver.mentions(label):
                self._draw_for("absent", label)
                look = Look(element.role or "")
                name = self.phrases.name(Control(look, element, (0, 0, 0, 0), label)).text
                is_elsewhere = element.hidden in {None, Hidden.BEYOND_CUT}
                if not self._resolver.resolve(name):
                    yield self._absence("absent" if is_elsewhere else "hidden", name)

    def _draw_for(self, task: str, target: object = None) -> None:
        self._rng.seed(f"{self._seed} {task} {target}")

    def _absence(self, kind: str, name: str) -> Question:
        prompt = self._ask(
            "disabled" if kind == "disabled" else self._rng.choice(["point", "box"]), name
        )
        return Question(
            "absent", kind, prompt, _ANSWERS[kind], "medium", name, subject=name.split('"')[1]
        )

    def _proven(self, control: Control) -> Phrase | None:
        phrases = self.phrases.for_control(control)
        return next((phrase for phrase in phrases if self._means(phrase.text, control)), None)

    def _means(self, phrase: str, control: Control) -> bool:
        found, rendered = self._resolver.resolve(phrase), self.screen.rendered
        return len(found) == 1 and rendered.contains(control.element, found[0])

    def _ask(self, wording: str, about: str = "") -> str:
        return self._rng.choice(_WORDINGS[wording]).format(about)

    def _own(self, place: Any) -> Any:
        """From the screenshot's coordinates to the image's."""
        return place[0], place[1] - self.screen.window[1], *place[2:]


def _inside(box: Box, window: Box) -> Box:
    top = max(box[1], window[1])
    return box[0], top, box[2], min(box[1] + box[3], window[1] + window[3]) - top
