"""Whether a reply answers its question: one rule for each task."""

import re
import unicodedata
from collections.abc import Callable
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from pagetruth.evaluate.questions import Question
from pagetruth.export.chat.answers import middle, move_in, places_in, point_in, words_in
from pagetruth.export.chat.forms import Numbers
from pagetruth.export.chat.presets import LEAST_IOU, Point, box_between
from pagetruth.export.chat.rows import spaced
from pagetruth.export.chat.server import Reply
from pagetruth.records.geometry import holds, iou
from pagetruth.records.record import Box

_LEAST_LIKENESS, _LEAST_F1 = 0.9, 0.8
_REACH = 12
"""In CSS pixels, around the point of a step that has no box."""
_SPARE_WORDS = 25
"""A longer reply may hold a name only because it quotes the whole screen."""
_FILLERS = {"the", "a", "an", "icon", "button", "for", "to", "of"}
_QUOTED = re.compile(r'["“](.+)["”]', re.DOTALL)
_REFUSAL = re.compile(
    r"\b(?:no|not|none|cannot|unable|absent|disabled|hidden|missing|unavailable)\b|n['’]t\b"
    r"|\A(?:\[\s*\]|null)\Z",
    re.IGNORECASE,
)


class Outcome(StrEnum):
    RIGHT = auto()
    WRONG = auto()
    UNPARSED = auto()
    CUT = auto()
    """By the limit on tokens, before it was right."""


class Verdict(NamedTuple):
    outcome: Outcome
    score: float = 0
    """The measure behind it: an IoU, a likeness, an F1 score, or else 0 or 1."""


def judge(question: Question, reply: Reply) -> Verdict:
    rule, least = _RULES[question.facts.task]
    score = rule(question, reply.text)
    if score is not None and score >= least:
        return Verdict(Outcome.RIGHT, float(score))
    if reply.is_cut:
        return Verdict(Outcome.CUT, float(score or 0))
    is_understood = score is not None or _refuses(reply.text)
    return Verdict(Outcome.WRONG if is_understood else Outcome.UNPARSED, float(score or 0))


def is_answerable(question: Question) -> bool:
    """An old export may have rounded its own answer off the target."""
    return judge(question, Reply(question.reference)).outcome is Outcome.RIGHT


def target_of(question: Question) -> Box | None:
    """Where a right answer lies, if it is a place."""
    facts = question.facts
    if facts.task != "next_action":
        return facts.box if facts.task in {"point", "box", "action"} else None
    move = move_in(question.reference)
    if not (move and move.point):
        return None
    x, y = _point(question, move.point)
    if facts.box and holds(facts.box, (x, y)):
        return facts.box
    reach = _REACH * question.zoom
    return None if move.verb == "scroll" else (x - reach, y - reach, 2 * reach, 2 * reach)


def _pointed(question: Question, reply: str) -> float | None:
    point, box = point_in(reply, question.preset, question.size), question.facts.box
    return None if point is None else bool(box and holds(box, point))


def _boxed(question: Question, reply: str) -> float | None:
    if not (places := places_in(reply)):
        return None
    return iou(question.facts.box, _box(question, places[0][1])) if question.facts.box else 0


def _listed(question: Question, reply: str) -> float | None:
    given, wanted = (
        [(label, _box(question, numbers)) for label, numbers in places_in(text)]
        for text in (reply, question.reference)
    )
    if not given:
        return None
    total, found = len(given) + len(wanted), 0
    for label, box in wanted:
        words = spaced(_quote_in(label))
        named = [entry for entry in given if words in spaced(entry[0])]
        best = max(named, key=lambda entry: (entry[1] == box, iou(box, entry[1])), default=None)
        if best and (best[1] == box or iou(box, best[1]) >= LEAST_IOU):
            given.remove(best)
            found += 1
    return 2 * found / total


def _named(question: Question, reply: str) -> float | None:
    """By the control's words, as people differ on whether a thing is a link or a button."""
    said, wanted = words_in(reply).casefold(), words_in(question.reference).casefold()
    if not said:
        return None
    if len(said.split()) > len(wanted.split()) + _SPARE_WORDS:
        return False
    if not (quote := _quote_in(wanted)):
        return (set(spaced(wanted).split()) - _FILLERS or {wanted}) <= {said, *spaced(said).split()}
    if _quote_in(said):
        quotes = [_quote_in(said), *re.findall(r'["“](.+?)[.,]?["”]', said)]
        return any(_likeness(quote, each) >= _LEAST_LIKENESS for each in quotes)
    return spaced(quote) in spaced(said) if spaced(quote).strip() else quote in said


def _read(question: Question, reply: str) -> float | None:
    said, wanted = words_in(reply), words_in(question.reference)
    # As in: The text says: "...".
    readings = {said, _quote_in(said), said.partition(":")[2]}
    return max(_likeness(wanted, reading) for reading in readings) if said else None


def _refused(_: Question, reply: str) -> float | None:
    if _refuses(reply) and not places_in(reply):
        return True
    return False if places_in(reply) or move_in(reply) else None


def _acted(question: Question, reply: str) -> float | None:
    given, wanted = move_in(reply), move_in(question.reference)
    if not (given and wanted):
        return None
    target = target_of(question)
    is_aimed = not (target and given.point) or holds(target, _point(question, given.point))
    return is_aimed and given._replace(point=[]) == wanted._replace(point=[])


_RULES: dict[str, tuple[Callable[[Question, str], float | None], float]] = {
    "point": (_pointed, 1),
    "box": (_boxed, LEAST_IOU),
    "list": (_listed, _LEAST_F1),
    "name": (_named, 1),
    "read": (_read, _LEAST_LIKENESS),
    "absent": (_refused, 1),
    "action": (_acted, 1),
    "next_action": (_acted, 1),
}
"""Each gives a score, or None for a reply that it cannot read. Then the least that is right."""


def _refuses(reply: str) -> bool:
    move = move_in(reply)
    return bool(move and move.verb == "failure") or bool(_REFUSAL.search(words_in(reply)))


def _point(question: Question, numbers: Numbers) -> Point:
    return middle(question.preset.in_pixels(numbers, question.size))


def _box(question: Question, numbers: Numbers) -> Box:
    """That of a point has no area."""
    return box_between(question.preset.in_pixels([*numbers[:2], *numbers[-2:]], question.size))


def _quote_in(text: str) -> str:
    return found[1] if (found := _QUOTED.search(text)) else ""


def _likeness(one: str, other: str) -> float:
    """One less the edit distance over the longer length. All white space is alike."""
    one, other = (" ".join(unicodedata.normalize("NFKC", text).split()) for text in (one, other))
    if one == other:
        return 1
    letters = np.array([*map(ord, other)])
    row = steps = np.arange(len(other) + 1)
    for letter in one:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (letters != ord(letter))))
        row = np.minimum.accumulate(row - steps) + steps  # insertions
    return 1 - int(row[-1]) / max(len(one), len(other))
