"""The append-only history of one capture's labels, from all reviewers."""

import bisect
import secrets
from datetime import UTC, datetime
from typing import Self

import msgspec

from pagetruth.records.errors import InputError
from pagetruth.records.rows import Label

MAX_ENTRIES = 500
"""The history is stored in the capture's row, and a DynamoDB row holds 400 kB."""
EVERYONE = ""


class Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One change: sets its author's label, undoes an entry of theirs, or else removes it."""

    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(8))
    by: str
    """EVERYONE removes all labels."""
    time: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    label: Label | None = None
    undoes: str | None = None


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
    def labels(self) -> dict[str, Label]:
        """Each reviewer's current label, the most recent last."""
        undone, labels = {entry.undoes for entry in self.entries}, dict[str, Label]()
        for entry in self.entries:
            if entry.undoes or entry.id in undone:
                continue
            labels.pop(entry.by, None)
            if entry.label:
                labels[entry.by] = entry.label
            elif entry.by == EVERYONE:
                labels.clear()
        return labels

    @property
    def label(self) -> Label | None:
        """The label in effect: the most recent, so a later review settles a disagreement."""
        return next(reversed(self.labels.values()), None)

    @property
    def is_disputed(self) -> bool:
        return len({label.fit for label in self.labels.values()}) > 1

    @property
    def is_held_out(self) -> bool:
        """Stays true if the label is removed, so relabelling cannot leak it into training."""
        given = self.label or next((e.label for e in reversed(self.entries) if e.label), None)
        return bool(given and given.held_out)

    def with_entry(self, entry: Entry, in_time: bool = False) -> Self:
        """Append an entry, or with `in_time` insert it by its time. Duplicates are ignored."""
        entries = self.entries
        if any(known.id == entry.id for known in entries):
            return self
        if len(entries) >= MAX_ENTRIES:
            raise InputError(
                f"This capture's labels have been changed {MAX_ENTRIES} times, the limit."
            )
        if entry.undoes and not any((e.id, e.by) == (entry.undoes, entry.by) for e in entries):
            raise InputError(f"{entry.by} has made no such change, and cannot undo another's.")
        place = (
            bisect.bisect(entries, entry.time, key=lambda e: e.time) if in_time else len(entries)
        )
        return type(self)((*entries[:place], entry, *entries[place:]))
