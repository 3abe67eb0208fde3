"""Whether a score makes a capture fit.

The classifier knows the public web, where a sparse page is junk. Behind a login it is a form or an
empty list. So unless the user sets a threshold, only a blank or an error page is unfit there.
"""

from collections.abc import Collection
from enum import StrEnum

from msgspec.structs import replace

from pagetruth.records.labels import Flag
from pagetruth.records.record import Profile, Record
from pagetruth.records.rows import Score

USUAL_THRESHOLD = 0.5
SIGNED_IN = "signed in, and not a blank or error page"
_FEWEST_ELEMENTS = 10


class Defect(StrEnum):
    """The classifier's reasons that count behind a login too. Stored scores hold these words."""

    ERROR = "reads like an error page"
    NOTICE = "reads like a notice in place of a page"
    WALL = "reads like a block or a bot check"
    PARKED = "reads like a parked or default page"
    WAITING = "still loading"


def judged(score: Score, record: Record, threshold: float | None) -> Score:
    """The score with its final verdict. `threshold` is None unless the user set one."""
    least = USUAL_THRESHOLD if threshold is None else threshold
    reasons = tuple(reason for reason in score.reasons if reason != SIGNED_IN)
    # The reasons of a score that passed its threshold are in the page's favour, and name no defect.
    lists_defects = not score.fit or SIGNED_IN in score.reasons
    score = replace(score, fit=score.value >= least, reasons=reasons, threshold=least)
    if threshold is not None or not lists_defects:
        return score
    is_empty = not any(e.lines or (e.role and e.visible_box) for e in record.elements)
    return score if is_empty else _excused(score, record.profile, record.flags)


def upgraded(
    score: Score, profile: Profile | None, flags: Collection[str] | None, elements: int | None
) -> Score:
    """The verdict on a score of an earlier release, from what the index holds."""
    is_empty = (elements or 0) < _FEWEST_ELEMENTS
    had_own_threshold = score.value >= USUAL_THRESHOLD
    if score.threshold is not None or had_own_threshold or is_empty:
        return score
    return _excused(score, profile, flags or ())


def _excused(score: Score, profile: Profile | None, flags: Collection[str]) -> Score:
    if score.fit or not (profile and profile.has_credentials):
        return score
    is_blank = Flag.BLANK in flags or Flag.VEILED in flags
    # A model that gives no reasons cannot tell an error page from a sparse one.
    if is_blank or not score.reasons or set(Defect).intersection(score.reasons):
        return score
    return replace(score, fit=True, reasons=(SIGNED_IN, *score.reasons))
