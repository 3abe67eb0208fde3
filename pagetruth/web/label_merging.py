"""What one imported row does to a capture's labels.

A row names its author and time, so the history shows whether it is news, an edit of what was
exported, or a label that has since been changed.
"""

from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto

import msgspec

from pagetruth.records.label_history import EVERYONE, Entry, LabelHistory
from pagetruth.records.rows import Label, Unfit

MAX_NAME_LENGTH = 100
_CLOCK_ERROR = timedelta(days=1)
"""A time without a zone is read as UTC, and may be that of any."""
_ROUNDING = timedelta(seconds=1)
"""A spreadsheet drops the fraction of a second."""


class Effect(StrEnum):
    ADDED = auto()
    CHANGED = auto()
    UNCHANGED = auto()


class ImportedRow(msgspec.Struct, frozen=True):
    """One imported row. Missing cells are None."""

    fit: bool
    reason: Unfit | None
    by: str | None
    time: datetime | None
    held_out: bool | None

    def agrees_with(self, label: Label) -> bool:
        return (
            self.fit == label.fit
            and self.reason in (None, label.reason)
            and self.held_out in (None, label.held_out)
        )


def checked_time(time: datetime) -> datetime:
    """Refuses a future time, which would override every label made until then."""
    now = datetime.now(UTC)
    if time > now + _CLOCK_ERROR:
        raise ValueError(f"the time {time:%Y-%m-%d} lies in the future")
    return min(time, now)


def merged(
    history: LabelHistory, given: ImportedRow, importer: str, is_site_held_out: bool
) -> tuple[LabelHistory, Effect]:
    """Raises ValueError for a row that would take back a later change."""
    by, time, present = given.by or importer, given.time, history.labels
    entries = _since_cleared(history)
    if exported := _exported(entries, by, time):
        if present.get(by) != exported:
            what = "labelled it otherwise" if by in present else "removed that label"
            if by in present and given.agrees_with(present[by]):
                return history, Effect.UNCHANGED
            raise ValueError(f"{by} has {what} since")
        if given.agrees_with(exported):
            return history, Effect.UNCHANGED
        if history.label and given.agrees_with(history.label) and history.label.by == importer:
            return history, Effect.UNCHANGED
        if importer != by and importer in present and present[importer].time > exported.time:
            raise ValueError(f"{importer} has labelled it otherwise since")
        by, time = importer, None  # the row was edited, and not by its author then
    else:
        compared = present.get(by) if given.by else history.label
        if compared and given.agrees_with(compared):
            return history, Effect.UNCHANGED
        if time and any(entry.by == by and entry.time > time for entry in entries):
            raise ValueError(f"{by} has labelled it otherwise since")
    is_held_out = history.is_held_out or (is_site_held_out and not present)
    label = Label(
        fit=given.fit,
        reason=None if given.fit else given.reason or Unfit.OTHER,
        by=by,
        time=time or datetime.now(UTC),
        held_out=is_held_out if given.held_out is None else given.held_out,
    )
    # Only among the present labels does an older one yield to a later.
    result = history.with_entry(Entry(by=by, time=label.time, label=label), bool(time and present))
    if result.labels.get(by) != label:
        raise ValueError("all its labels have been removed since")
    return result, Effect.CHANGED if exported or by in present else Effect.ADDED


def _since_cleared(history: LabelHistory) -> list[Entry]:
    """Once all labels are removed, an export may bring them back."""
    places = [n + 1 for n, entry in enumerate(history.entries) if entry.by == EVERYONE]
    return list(history.entries[max(places, default=0) :])


def _exported(entries: list[Entry], by: str, time: datetime | None) -> Label | None:
    if not time:
        return None
    own = [entry.label for entry in entries if entry.label and entry.by == by]
    nearest = min(own, key=lambda label: abs(label.time - time), default=None)
    return nearest if nearest and abs(nearest.time - time) <= _ROUNDING else None
