"""Sampling which of an image's questions become rows."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pagetruth.export.chat.questions import Question, Questions
from pagetruth.export.options import ChatOptions
from pagetruth.export.report import Filter
from pagetruth.export.samples import Sample, Source
from pagetruth.records.geometry import share_within
from pagetruth.screens.screen import Control, Screen, plain
from pagetruth.screens.visual import Look

_TASK_WEIGHTS = {"point": 2, "box": 1}
_CHANCES = {"name": 0.12, "read": 0.35, "list": 0.5, "absent": 0.3}
_LOOK_WEIGHTS = {Look.LINK: 0.3, Look.BUTTON: 2, Look.ICON: 5}
_WIDGET_WEIGHT = 4
_FULL_SCREEN, _FULL_SHARE = 18, 0.6
"""A screen is filled up to this many targets, or this share of its controls."""
_MOST_ALIKE, _MOST_FAILED = 2, 100
_OPTION_ROLES = {"menu", "listbox", "option", "menuitem", "menuitemcheckbox", "menuitemradio"}


class _Offer(NamedTuple):
    question: Question
    subjects: tuple[str, ...]
    """What it counts as once it is written."""


class _Ranked(NamedTuple):
    asked: int
    """How often the site's rows have asked for the control."""
    lot: float
    control: Control
    subjects: tuple[str, str]
    is_plain_link: bool


class RowSampler:
    """Asks for what a site's rows do not cover yet, and then fills the screen.

    It sees one shard, in which each split is covered on its own.
    """

    def __init__(self, options: ChatOptions, capped: Counter[str]) -> None:
        """`capped` counts the images that each cap takes rows from."""
        self._options = options
        self._counts = Counter[tuple[str, str, str]]()
        self.refusal = Filter.NO_LABELS
        """Why the last image got no row, if it got none."""
        self._capped = capped
        self._chosen: list[_Offer] = []
        self._page: object = None
        self._left_for_page = 0

    def choose(
        self, sample: Sample, questions: Questions, given: list[Question], rng: random.Random
    ) -> list[Question]:
        """`given` come first. They count as asked only after `note`."""
        self.refusal, room = Filter.NO_LABELS, self._room(sample, rng)
        if missed := self._options.missed_in:
            self.refusal, ids = Filter.NOT_MISSED, missed.by_image.get(sample.source.id, set())
            offers = self._among(ids, sample, questions, given)
        else:
            offers = self._offers(sample, questions, given, rng)
        self._chosen = list(itertools.islice(offers, room))
        if next(offers, None):
            is_full = room == self._options.rows_per_image
            self._capped["--rows-per-image" if is_full else "--rows-per-site"] += 1
            self.refusal = Filter.ROW_CAP
        return [offer.question for offer in self._chosen]

    def note(self, source: Source) -> None:
        """The questions that were chosen last have been written."""
        counted = [(source.split, each) for offer in self._chosen for each in offer.subjects]
        self._counts.update(
            (source.site, *each) for each in counted + [("", "")] * len(self._chosen)
        )
        self._left_for_page -= len(self._chosen)

    def _count(self, site: str, split: str = "", subject: str = "") -> int:
        """With a site alone, all its rows."""
        return self._counts[site, split, subject]

    def _room(self, sample: Sample, rng: random.Random) -> int:
        """A site's captures get equal parts of its cap. What one leaves goes to those after it."""
        cap, most = sample.site_rows, self._options.rows_per_image
        if cap is None:
            return most
        if sample.page is not self._page:
            left = cap - self._count(sample.source.site)
            self._page, self._left_for_page = sample.page, math.ceil(left / sample.captures_left)
        # Twice an equal part, since many images need less than theirs.
        left = self._left_for_page
        part, full = math.ceil(2 * left / sample.images_left), min(most, left, _FULL_SCREEN)
        if part >= full:
            return min(most, left, part)
        # A few full screens cost a trainer less than many with a row or two.
        return full if rng.random() < part / full else 0

    def _among(
        self, ids: set[str], sample: Sample, questions: Questions, given: list[Question]
    ) -> Iterator[_Offer]:
        """Looks through all that can be asked, so it does not matter how the rows were sampled."""
        assert sample.page
        wanted, left = self._options.tasks, set(ids)
        possible = itertools.chain(
            given,
            (
                questions.about(control, task)
                for task in (*_TASK_WEIGHTS, "name")
                for control in _usable(questions.screen)
            ),
            questions.reading(),
            questions.listing(),
            questions.absences(sample.page),
        )
        for question in filter(None, itertools.takewhile(lambda _: left, possible) if left else []):
            if (name := question.id_on(sample.source.id)) in left:
                left.remove(name)
                if question.task in wanted:
                    yield _Offer(question, ())

    def _offers(
        self, sample: Sample, questions: Questions, given: list[Question], rng: random.Random
    ) -> Iterator[_Offer]:
        assert sample.page
        source, wanted, seen = sample.source, self._options.tasks, set[str]()
        has_targets = not {*_TASK_WEIGHTS, "name"}.isdisjoint(wanted)
        others = {
            "action": iter(given),
            "read": questions.reading(),
            "list": questions.listing(),
            "absent": questions.absences(sample.page),
        }
        for task, asked in others.items():
            if task not in wanted or (has_targets and rng.random() > _CHANCES.get(task, 1)):
                continue
            for question in asked:
                subject = f"{task} {question.subject}"
                if subject in seen or self._count(source.site, source.split, subject):
                    self.refusal = Filter.ASKED_BEFORE
                    continue
                seen.add(subject)
                yield _Offer(question, (subject,))
                if has_targets:
                    break
        if has_targets:
            yield from self._about_controls(source, questions, rng)

    def _about_controls(
        self, source: Source, questions: Questions, rng: random.Random
    ) -> Iterator[_Offer]:
        wanted, controls = self._options.tasks, questions.screen.controls
        tasks = [task for task in _TASK_WEIGHTS if task in wanted] or ["name"]
        weights = [_TASK_WEIGHTS.get(task, 1) for task in tasks]
        full = min(_FULL_SCREEN, math.ceil(_FULL_SHARE * len(controls)))
        targets, failed, named, unasked = 0, 0, [], []
        # Drawn for all, so that a control keeps its task when the site's other rows change.
        lots = random.Random(source.id).choices(tasks, weights, k=len(controls))
        task_of = {control.element.id: task for control, task in zip(controls, lots, strict=True)}
        for ranked in self._ranked(source, questions.screen, rng):
            is_spare = ranked.asked or ranked.is_plain_link
            if is_spare and (targets >= full or failed >= _MOST_FAILED):
                unasked.append(ranked.control)
                continue
            task = task_of[ranked.control.element.id]
            if not (question := questions.about(ranked.control, task)):
                failed += 1
                continue
            targets += 1
            yield _Offer(question, ranked.subjects)
            if task != "name" and "name" in wanted and rng.random() < _CHANCES["name"]:
                named.append(ranked.control)
        if self._options.turns > 1:
            # Naming a target gives it away, which would cost its image a second conversation.
            named = rng.sample(unasked, min(len(named), len(unasked)))
        for control in named:
            if question := questions.about(control, "name"):
                yield _Offer(question, ())

    def _ranked(self, source: Source, screen: Screen, rng: random.Random) -> list[_Ranked]:
        """The least asked first. Among those, the kinds of control take turns."""
        usable, ahead, ranked = _usable(screen), Counter[str](), []
        for control in rng.sample(usable, len(usable)):
            element, is_option = control.element, _is_option(screen, control)
            kind = f"{control.look} {is_option} {element.tag} {element.attributes.get('class')}"
            words = plain(control.label), plain(element.name or "")
            own = f"{control.look} {is_option} {words if any(words) else kind}"
            # A control that the screen repeats is worth a second row, which tells them apart.
            asked = self._count(source.site, source.split, own) + ahead[own] // _MOST_ALIKE
            of_kind = self._count(source.site, source.split, kind) + ahead[kind]
            ahead.update([own, kind])
            weight = _LOOK_WEIGHTS.get(control.look, _WIDGET_WEIGHT)
            lot = (of_kind + rng.expovariate(1)) / (_WIDGET_WEIGHT if is_option else weight)
            is_plain_link = control.look is Look.LINK and not is_option
            ranked.append(_Ranked(asked, lot, control, (own, kind), is_plain_link))
        return sorted(ranked, key=lambda each: (each.asked, each.lot))


def _usable(screen: Screen) -> list[Control]:
    return [
        control
        for control in screen.controls
        if control.click and not (control.element.state and control.element.state.disabled)
    ]


def _is_option(screen: Screen, control: Control) -> bool:
    """Whether it is one of the choices of a menu, or of another widget that was just opened."""
    element, state = control.element, getattr(screen.rendered.record, "state", None)
    around = [element, *screen.rendered.ancestors(element)]
    return (
        control.look is Look.MENU
        or bool(state and state.widget and element.id in state.appeared)
        or any((each.role or each.attributes.get("role")) in _OPTION_ROLES for each in around)
        or any(
            each.look is Look.MENU and share_within(control.box, each.box) > 0.9
            for each in screen.components
        )
    )
