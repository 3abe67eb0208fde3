"""report.html: one file, with no script and no link to another."""

import base64
import io
import itertools
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import jinja2
from PIL import Image

from pagetruth.evaluate import wording
from pagetruth.evaluate.questions import Question
from pagetruth.evaluate.report import Report, Row, Scored
from pagetruth.evaluate.scoring import target_of
from pagetruth.export.chat.answers import places_in
from pagetruth.export.chat.presets import Point, box_between
from pagetruth.export.contact_sheet import lot_of
from pagetruth.records.geometry import centre
from pagetruth.records.record import Box

MOST_MISSES = 40
_MOST_GROUPS, _MOST_MARKS = 40, 60
_LARGEST, _QUALITY = (800, 800), 60


class Miss(NamedTuple):
    question: Question
    row: Row
    images: list[str]
    wanted: list[Box]
    boxes: list[Box]
    points: list[Point]
    """Like `boxes`, what the model gave."""
    is_off_screen: bool


def render(report: Report, scored: Scored) -> str:
    template = files("pagetruth.evaluate").joinpath("report.html").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(template).render(
        report=report,
        say=wording,
        misses=[_drawn(*each) for each in _sample_of_misses(scored)],
        most_groups=_MOST_GROUPS,
    )


def _sample_of_misses(scored: Scored) -> Scored:
    """The tasks take turns, so that a rare one is shown too."""
    tasks: dict[str, Scored] = {}
    for question, row in sorted(scored, key=lambda each: lot_of(each[1].id)):
        if not row.is_right:
            tasks.setdefault(row.task, []).append((question, row))
    turns = itertools.chain.from_iterable(itertools.zip_longest(*tasks.values()))
    return sorted([*filter(None, turns)][:MOST_MISSES], key=lambda each: each[1].task)


def _drawn(question: Question, row: Row) -> Miss:
    def places(text: str) -> list[list[float]]:
        most = {"list": _MOST_MARKS, "name": 0, "read": 0}.get(row.task, 1)
        return [question.preset.in_pixels(n, question.size) for _, n in places_in(text)[:most]]

    target, given = target_of(question) or question.facts.box, places(row.reply)
    listed = places(question.reference) if row.task == "list" else []
    boxes = [box_between(numbers) for numbers in given if len(numbers) == 4]
    points = [(numbers[0], numbers[1]) for numbers in given if len(numbers) == 2]
    width, height = question.size
    return Miss(
        question,
        row,
        [*map(_thumbnail, question.images)],
        [target] if target else [*map(box_between, listed)],
        boxes,
        points,
        any(not (0 <= x <= width and 0 <= y <= height) for x, y in [*points, *map(centre, boxes)]),
    )


def _thumbnail(path: Path) -> str:
    with Image.open(path) as image:
        image.thumbnail(_LARGEST)
        image.convert("RGB").save(file := io.BytesIO(), "webp", quality=_QUALITY, method=1)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
