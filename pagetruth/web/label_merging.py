"""What a file's rows do to one capture's labels.

A row is traced to the entry from which it was exported, its origin. That shows whether the row is
news, a repeat or an edit, and which labels were made after the export.
"""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto

from msgspec.structs import replace

from pagetruth.records.label_history import Entry, Import, LabelHistory
from pagetruth.records.rows import Label, Unfit
from pagetruth.web.label_rows import ImportedRow, composed

_ROUNDING = timedelta(seconds=1)
"""A spreadsheet drops the fraction of a second."""


class Effect(StrEnum):
    ADDED = auto()
    CHANGED = auto()
    UNCHANGED = auto()


class Merge:
    """`rows` are all that the file has for this capture. `apply` brings each into `history`."""

    def __init__(
        self,
        history: LabelHistory,
        rows: Collection[ImportedRow],
        source: Import,
        is_site_held_out: bool,
    ) -> None:
        self.history = self._before = history
        self._source = source
        self._is_site_held_out = is_site_held_out
        self._origins = {row: _origin(history, row, source.by) for row in rows}
        places = [history.entries.index(entry) + 1 for entry in self._origins.values() if entry]
        self._after_export = history.entries[max(places, default=0) :]

    def apply(self, row: ImportedRow) -> Effect:
        """Raises ValueError for a row that would take back a later change."""
        if origin := self._origins[row]:
            edits = self._own_edits_of({origin.id})
            last = edits[-1] if edits else origin
            return self._repeat(row, last) if row.agrees_with(last) else self._edit(row, origin)
        by = row.by or self._source.by
        if row.time:
            return self._add(row, by, row.time)
        if row.agrees_with(self._current(by) if row.by else self._in_effect()):
            return Effect.UNCHANGED
        last_imports = [e for e in self._before.entries if e.by == by and self._is_own_import(e)]
        if last_imports and row.agrees_with(last_imports[-1]):
            return self._repeat(row, last_imports[-1])
        if row.has_lost_time and (labels := self._before.labels.values()):
            return self._add(row, by, min(label.time for label in labels) - _ROUNDING)
        return self._put(row, by)

    def _repeat(self, row: ImportedRow, entry: Entry) -> Effect:
        """Once all labels are removed, a file may bring them back."""
        if entry.label and entry not in self.history.since_cleared:
            return self._add(row, entry.by, entry.label.time)
        if row.agrees_with(self._current(entry.by)):
            return Effect.UNCHANGED
        raise self._changed_since(entry.by, row)

    def _edit(self, row: ImportedRow, origin: Entry) -> Effect:
        """It becomes the importer's label, unless someone has corrected the capture meanwhile."""
        own = self._own_edits_of({entry.id for entry in self._origins.values() if entry})
        current = self._before.current
        newer = [e for e in current.values() if e in self._after_export and e not in own]
        is_withdrawn = origin in self._before.since_cleared and (
            current.get(origin.by) not in (origin, *own)
        )
        if newer or is_withdrawn:
            if row.agrees_with(self._in_effect()):
                return Effect.UNCHANGED
            raise self._changed_since(origin.by if is_withdrawn else newer[-1].by, row)
        if any(entry.imported and entry.imported.file == self._source.file for entry in own):
            raise ValueError("a later version of this file has been imported")
        self._put(row, self._source.by, edits=origin.id)
        return Effect.CHANGED

    def _add(self, row: ImportedRow, by: str, time: datetime) -> Effect:
        if row.agrees_with(self._current(by) if row.by else self._in_effect()):
            return Effect.UNCHANGED
        if any(entry.by == by and entry.time > time for entry in self.history.since_cleared):
            raise self._changed_since(by, row)
        return self._put(row, by, time)

    def _put(
        self, row: ImportedRow, by: str, time: datetime | None = None, edits: str | None = None
    ) -> Effect:
        """With a time, it yields to later labels."""
        present = self.history.labels
        is_held_out = self.history.is_held_out or (self._is_site_held_out and not present)
        label = Label(
            fit=row.fit,
            reason=None if row.fit else row.reason or Unfit.OTHER,
            by=by,
            time=time or datetime.now(UTC),
            held_out=is_held_out if row.held_out is None else row.held_out,
        )
        source = replace(self._source, edits=edits)
        entry = Entry(
            by=by, time=label.time, label=label, settles=bool(row.settles), imported=source
        )
        self.history = self.history.with_entry(entry, in_time=bool(time))
        return Effect.CHANGED if by in present else Effect.ADDED

    def _own_edits_of(self, ids: set[str]) -> list[Entry]:
        """What earlier versions of the same spreadsheet have done."""
        imports = filter(self._is_own_import, self._after_export)
        return [entry for entry in imports if entry.imported and entry.imported.edits in ids]

    def _is_own_import(self, entry: Entry) -> bool:
        return bool(entry.imported and entry.imported.by == self._source.by)

    def _current(self, by: str) -> Entry | None:
        return self.history.current.get(by)

    def _in_effect(self) -> Entry | None:
        return next(reversed(self.history.current.values()), None)

    def _changed_since(self, by: str, row: ImportedRow) -> ValueError:
        what = "labelled it otherwise" if self._current(by) else "removed that label"
        if row.time:
            return ValueError(f"{by} has {what} since")
        return ValueError(f"{by} has {what}, and the row has no time to show that it is newer")


def _origin(history: LabelHistory, row: ImportedRow, importer: str) -> Entry | None:
    def is_authors(entry: Entry) -> bool:
        return composed(row.by or importer) in (composed(entry.by), entry.formerly)

    if row.time:
        own = (entry for entry in reversed(history.entries) if is_authors(entry))
        gaps = {entry: abs(entry.label.time - row.time) for entry in own if entry.label}
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        return nearest if nearest and gaps[nearest] <= _ROUNDING else None
    if not row.has_lost_time:
        return None
    # If it repeats none it is an edit, and is taken to be as old as it can be.
    possible = [e for e in history.standing if e.label and (not row.by or is_authors(e))]
    return next(filter(row.agrees_with, reversed(possible)), possible[0] if possible else None)
