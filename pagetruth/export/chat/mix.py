"""Sampling which of an image's questions become rows."""

import random
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator

from pagetruth.export.chat.questions import Question, Questions
from pagetruth.export.chat.screen import Control, plain
from pagetruth.export.options import ChatOptions
from pagetruth.export.visual import Look
from pagetruth.records.record import Record

_TASK_WEIGHTS = {"point": 6, "box": 3, "name": 1.5}
_LOOK_WEIGHTS = {Look.LINK: 0.3, Look.BUTTON: 2, Look.ICON: 5}
_WIDGET_WEIGHT, _REPEAT_FACTOR = 4, 4
_CHANCES = {"read": 0.35, "list": 0.5, "absent": 0.3}
_LINK_SHARE, _MOST_ALIKE, _MOST_TRIED = 0.2, 2, 60


class RowSampler:
    """Samples rows. Counts per site are kept on disk, so that memory stays flat."""

    def __init__(self, options: ChatOptions) -> None:
        self._options = options
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE rows (site, subject, PRIMARY KEY (site, subject))")
        self._rows = self._links = 0

    def choose(
        self,
        site: str,
        questions: Questions,
        page: Record,
        given: list[Question],
        rng: random.Random,
    ) -> list[Question]:
        """`given` come first. A question counts as used only once it is passed to `note`."""
        used = self._database.execute("SELECT subject FROM rows WHERE site = ?", (site,))
        seen, options = {subject for (subject,) in used}, self._options
        room = min(options.rows_per_image, options.rows_per_site - len(seen))
        chosen: list[Question] = []

        def take(offers: Iterable[Question], most: int) -> None:
            end = min(room, len(chosen) + most)
            for question in offers if len(chosen) < end else []:
                if question.subject not in seen:
                    seen.add(question.subject)
                    chosen.append(question)
                if len(chosen) == end:
                    break

        take(given, 1)
        tasks = [task for task in _TASK_WEIGHTS if task in options.tasks]
        others = {
            "read": questions.reading(),
            "list": questions.listing(),
            "absent": questions.absences(page),
        }
        for task, offers in others.items():
            if task in options.tasks and (not tasks or rng.random() < _CHANCES[task]):
                take(offers, 1 if tasks else room)
        if tasks:
            take(self._about_controls(questions, tasks, chosen, rng), room)
        return chosen

    def note(self, site: str, chosen: list[Question]) -> None:
        self._database.executemany(
            "INSERT INTO rows VALUES (?, ?)", [(site, question.subject) for question in chosen]
        )
        self._rows += len(chosen)
        self._links += _links_in(chosen)

    def close(self) -> None:
        self._database.close()

    def _about_controls(
        self, questions: Questions, tasks: list[str], chosen: list[Question], rng: random.Random
    ) -> Iterator[Question]:
        def group(control: Control) -> tuple[Look, str]:
            return control.look, plain(control.label)

        controls = questions.screen.controls
        sizes, asked = Counter(map(group, controls)), Counter[tuple[Look, str]]()

        def lot(control: Control) -> float:
            weight = _LOOK_WEIGHTS.get(control.look, _WIDGET_WEIGHT)
            return rng.expovariate(weight * (_REPEAT_FACTOR if sizes[group(control)] > 1 else 1))

        fit = [
            c for c in controls if c.click and not (c.element.state and c.element.state.disabled)
        ]
        for control in sorted(fit, key=lot)[:_MOST_TRIED]:
            links, rows = self._links + _links_in(chosen), self._rows + len(chosen)
            is_one_too_many = control.look is Look.LINK and links > _LINK_SHARE * rows
            if is_one_too_many or asked[group(control)] >= _MOST_ALIKE:
                continue
            is_repeated = sizes[group(control)] > 1
            own = [task for task in tasks if not (is_repeated and task == "name")] or tasks
            (task,) = rng.choices(own, [_TASK_WEIGHTS[task] for task in own])
            if question := questions.about(control, task):
                asked[group(control)] += 1
                yield question


def _links_in(questions: list[Question]) -> int:
    return sum(question.target is Look.LINK for question in questions)
