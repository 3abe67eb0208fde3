"""The append-only history of one capture's labels, from all reviewers."""

import bisect
import secrets
from datetime import UTC, datetime
from typing import Self

import msgspec
from msgspec.structs import replace

from pagetruth.records.errors import InputError
from pagetruth.records.rows import Label

MAX_ENTRIES = 500
"""The history is stored in the capture's row, and a DynamoDB row holds 400 kB."""
EVERYONE = ""


class Import(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where an imported entry came from."""

    by: str
    file: str
    """A digest of the file's content."""
    edits: str | None = None
    """The id of the entry whose exported row was edited."""


class Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One change: sets its author's label, undoes an entry of theirs, or else removes it."""

    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(8))
    by: str
    """EVERYONE removes all labels."""
    time: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    label: Label | None = None
    undoes: str | None = None
    settles: bool = False
    """Its label overrules the earlier ones, which no longer make a dispute."""
    imported: Import | None = None
    formerly: str | None = None
    """The name under which it was made, if its author has given another since."""


class LabelHistory(msgspec.Struct, frozen=True):
    entries: tuple[Entry, ...] = ()

    @classmethod
    def stored(cls, text: str | None, label: Label | None) -> Self:
        """Load a history. A label stored without an entry, as by old versions, gets one."""
        history = cls(msgspec.json.decode(text, type=tuple[Entry, ...]) if text else ())
        if history.label == label:
            return history
        name = f"stored-{len(history.entries)}"
        if label:
            return cls(
                (*history.entries, Entry(id=name, by=label.by, time=label.time, label=label))
            )
        return cls((*history.entries, Entry(id=name, by=EVERYONE, time=history.entries[-1].time)))

    @property
    def text(self) -> str | None:
        return msgspec.json.encode(self.entries).decode() if self.entries else None

    @property
    def standing(self) -> list[Entry]:
        """The entries that set or remove a label, and have not been undone."""
        undone = {entry.undoes for entry in self.entries}
        return [entry for entry in self.entries if not (entry.undoes or entry.id in undone)]

    @property
    def since_cleared(self) -> tuple[Entry, ...]:
        """The entries that follow the last removal of everyone's labels."""
        places = [self.entries.index(e) + 1 for e in self.standing if e.by == EVERYONE]
        return self.entries[max(places, default=0) :]

    @property
    def current(self) -> dict[str, Entry]:
        """The entry of each reviewer's current label, the most recent last."""
        current = dict[str, Entry]()
        for entry in self.standing:
            current.pop(entry.by, None)
            if entry.label:
                current[entry.by] = entry
            elif entry.by == EVERYONE:
                current.clear()
        return current

    @property
    def labels(self) -> dict[str, Label]:
        return {by: entry.label for by, entry in self.current.items() if entry.label}

    @property
    def label(self) -> Label | None:
        """The label in effect: the most recent."""
        return next(reversed(self.labels.values()), None)

    @property
    def is_disputed(self) -> bool:
        """Whether the labels disagree, from the last that settled a dispute onwards."""
        entries = list(self.current.values())
        start = max((n for n, entry in enumerate(entries) if entry.settles), default=0)
        return len({entry.label.fit for entry in entries[start:] if entry.label}) > 1

    @property
    def is_held_out(self) -> bool:
        """Stays true if the label is removed, so relabelling cannot leak it into training."""
        given = self.label or next((e.label for e in reversed(self.entries) if e.label), None)
        return bool(given and given.held_out)

    def with_entry(self, entry: Entry, in_time: bool = False) -> Self:
        """Append an entry, or with `in_time` insert it by its time. Duplicates are ignored.

        An undo may arrive before the change that it undoes, which then has no effect.
        """
        entries = self.entries
        if any(known.id == entry.id for known in entries):
            return self
        if len(entries) >= MAX_ENTRIES:
            raise InputError(
                f"This capture's labels have been changed {MAX_ENTRIES} times, the limit."
            )
        if undone := next((known for known in entries if known.id == entry.undoes), None):
            if entry.by not in (undone.by, undone.formerly):
                raise InputError(f"{entry.by} did not make that change, and cannot undo another's.")
            entry = replace(entry, by=undone.by)
        place = len(entries)
        if in_time:
            start = len(entries) - len(self.since_cleared)
            place = bisect.bisect(entries, entry.time, start, key=lambda e: e.time)
        return type(self)((*entries[:place], entry, *entries[place:]))

    def renamed(self, old: str, new: str) -> Self:
        def under_new_name(entry: Entry) -> Entry:
            if entry.imported and entry.imported.by == old:
                entry = replace(entry, imported=replace(entry.imported, by=new))
            if entry.by != old:
                return entry
            label = entry.label and replace(entry.label, by=new)
            return replace(entry, by=new, label=label, formerly=old)

        return type(self)(tuple(map(under_new_name, self.entries)))
