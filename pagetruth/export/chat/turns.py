"""Packing a screen's questions into conversations in which no turn gives away a later answer."""

import re

from pagetruth.export.chat.questions import Question
from pagetruth.export.chat.rows import Turn, spaced
from pagetruth.records.geometry import share_within

_ALONE = {"list", "action"}
"""A list holds every other answer, and an action has images of its own."""
_READ_OFF = {"name", "read"}
_SAME_PLACE = 0.5


def conversations(turns: list[Turn], most: int) -> list[list[Turn]]:
    packed: list[list[Turn]] = []
    # Words are read off the screen first, before an instruction can quote them.
    for turn in sorted(turns, key=lambda turn: turn.question.task not in _READ_OFF):
        for earlier in packed:
            gives = (_gives_away(each.question, turn.question) for each in earlier)
            if len(earlier) < most and not any(gives):
                earlier.append(turn)
                break
        else:
            packed.append([turn])
    return packed


def _gives_away(earlier: Question, later: Question) -> bool:
    if {earlier.task, later.task} & _ALONE:
        return True
    if (one := earlier.box) and (other := later.box):
        is_same_place = max(share_within(one, other), share_within(other, one)) > _SAME_PLACE
        return is_same_place or (later.task in _READ_OFF and _words(later) in _words(earlier))
    return False


def _words(question: Question) -> str:
    """What an answer reads off the screen. A name's noun is the same for many controls."""
    quoted = re.findall(r'"(.+)"', question.answer) if question.task == "name" else []
    return spaced(quoted[0] if quoted else question.answer)
