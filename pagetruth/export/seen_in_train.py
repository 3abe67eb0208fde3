"""Marking the held-out rows that a model could answer from its memory of `train`."""

import sqlite3
from pathlib import Path
from typing import Any

import msgspec

from pagetruth.export.options import ASKING, SPLITS
from pagetruth.records.geometry import centre

INSTRUCTION_KEYS = dict.fromkeys([*ASKING, "tasks"], "instruction") | {"grounding": "name"}
"""The formats whose rows have an instruction, and what it is called there."""
_NOWHERE = (-1, -1, 0, 0)
"""The place of a control that is not on the screen."""


def mark_seen_in_train(folder: Path, key: str, database: sqlite3.Connection) -> dict[str, int]:
    """Adds `seen_in_train` to the finished files. Returns its count for each held-out split.

    Rows of `train` have it too, as false, since `datasets` wants the same columns in all splits.
    """
    database.execute(
        "CREATE TABLE trained (words, x, y, width, height, "
        "PRIMARY KEY (words, x, y, width, height)) WITHOUT ROWID"
    )

    def is_seen(question: dict[str, Any], split: str) -> bool:
        if not (words := question.get(f"original_{key}") or question.get(key)):
            return False
        box = question.get("box") or _NOWHERE
        own = (words, *centre(box), *box[2:])
        if split == "train":
            database.execute("INSERT OR IGNORE INTO trained VALUES (?, ?, ?, ?, ?)", own)
            return False
        # Each box holds the other's centre, so that the answer to one is right for the other.
        found = database.execute(
            "SELECT 1 FROM trained WHERE words = ?1 AND x BETWEEN ?2 - ?4 / 2.0 AND ?2 + ?4 / 2.0 "
            "AND 2 * abs(x - ?2) <= width AND 2 * abs(y - ?3) <= min(height, ?5)",
            own,
        )
        return found.fetchone() is not None

    counts = dict.fromkeys(SPLITS, 0)
    for split in SPLITS:
        path, marked = folder / f"{split}.jsonl", folder / f"{split}.marked"
        with path.open("rb") as lines, marked.open("wb") as file:
            for row in map(msgspec.json.decode, lines):
                questions = row.get("turns") or [row]
                for question in questions:
                    question["seen_in_train"] = is_seen(question, split)
                seen = sum(question["seen_in_train"] for question in questions)
                counts[split] += seen
                file.write(msgspec.json.encode(row | {"seen_in_train": bool(seen)}) + b"\n")
        marked.replace(path)
    return {split: counts[split] for split in SPLITS[1:]}
