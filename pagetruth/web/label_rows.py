"""What one row of a labels file says."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta

import msgspec

from pagetruth.records.label_history import Entry
from pagetruth.records.rows import Unfit
from pagetruth.web.wording import UNFIT_NAMES

MAX_NAME_LENGTH = 100
_CLOCK_ERROR = timedelta(days=1)
"""A time without a zone is read as UTC, and may be that of any."""
_TRUE = {"fit", "true", "yes", "y"}
_FALSE = {"unfit", "false", "no", "n"}
_OF_EXPORT = ({"id", "time"}, {"id", "url", "by"})
"""The columns left of an export whose times were emptied, or deleted."""
_WITH_REASON = re.compile(r"(unfit)\s*\((.+)\)")
"""As the app words a verdict."""


class ImportedRow(msgspec.Struct, frozen=True):
    """Missing cells are None."""

    fit: bool
    reason: Unfit | None
    by: str | None
    time: datetime | None
    held_out: bool | None
    settles: bool | None
    has_lost_time: bool
    """It looks like a row of an export, without its time. So it may be of any age."""

    def agrees_with(self, entry: Entry | None) -> bool:
        return bool(
            entry
            and entry.label
            and self.fit == entry.label.fit
            and self.reason in (None, entry.label.reason)
            and self.held_out in (None, entry.label.held_out)
            and self.settles in (None, entry.settles)
        )


def read_row(cells: dict[str, str]) -> ImportedRow:
    """Raises ValueError with the cause."""
    verdict, reason = cells.get("label", "").lower(), cells.get("reason", "")
    if worded := _WITH_REASON.fullmatch(verdict):
        verdict, reason = worded[1], reason or worded[2]
    if (fit := _truth(verdict)) is None:
        raise ValueError(f"the label is {verdict[:40]!r}, not fit or unfit")
    time = _time(cells["time"]) if cells.get("time") else None
    return ImportedRow(
        fit=fit,
        reason=_reason(reason) if reason and not fit else None,
        by=composed(cells.get("by", ""))[:MAX_NAME_LENGTH] or None,
        time=time,
        held_out=_switch(cells, "held_out"),
        settles=_switch(cells, "settles"),
        has_lost_time=not time and any(names <= cells.keys() for names in _OF_EXPORT),
    )


def checked_time(time: datetime) -> datetime:
    """Refuses a future time, which would override every label made until then."""
    now = datetime.now(UTC)
    if time > now + _CLOCK_ERROR:
        raise ValueError(f"the time {time:%Y-%m-%d} lies in the future")
    return min(time, now)


def composed(name: str) -> str:
    """Some programs save a letter and its accent apart."""
    return unicodedata.normalize("NFC", name)


def as_name(cell: str) -> str:
    return re.sub(r"\W+", "_", cell.strip().lower())


def _reason(cell: str) -> Unfit:
    for reason, words in UNFIT_NAMES.items():
        if as_name(cell) in (reason, as_name(words)):
            return reason
    raise ValueError(f"the reason is {cell[:40]!r}, not one of {', '.join(Unfit)}")


def _time(cell: str) -> datetime:
    try:
        time = datetime.fromisoformat(cell)
    except ValueError:
        raise ValueError(
            "the time is not like 2026-01-31T12:00:00Z; write it so, or empty it"
        ) from None
    return checked_time(time if time.tzinfo else time.replace(tzinfo=UTC))


def _switch(cells: dict[str, str], name: str) -> bool | None:
    value = _truth(cells.get(name, "").lower())
    if value is None and cells.get(name):
        raise ValueError(f"{name} is {cells[name][:40]!r}, not 1 or 0")
    return value


def _truth(cell: str) -> bool | None:
    """A word, or 1 or 0 in any of a spreadsheet's number formats."""
    if cell in _TRUE | _FALSE:
        return cell in _TRUE
    try:
        return {1.0: True, 0.0: False}.get(float(cell.replace(",", ".")))
    except ValueError:
        return None
