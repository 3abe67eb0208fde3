"""A row, a score and a label as the values of the SQLite index's columns."""

import msgspec

from pagetruth.records.rows import Label, PageRow, Score

JSON_FIELDS = ("profile", "columns", "state_plan", "flags")


def as_json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()


def row_columns(row: PageRow) -> dict[str, object]:
    values: dict[str, object] = msgspec.to_builtins(row) | {"added": row.is_added}
    return values | {name: as_json(values[name]) for name in JSON_FIELDS}


def score_columns(score: Score | None) -> dict[str, object]:
    return {
        "score": as_json(score),
        "score_value": score and score.value,
        "score_fit": score and score.fit,
        "score_reason": score and next(iter(score.reasons), None),
        "score_reasons": score and as_json(score.reasons),
    }


def label_columns(label: Label | None) -> dict[str, object]:
    return {
        "label": as_json(label),
        "label_fit": label and label.fit,
        "label_reason": label and label.reason,
        "label_held_out": label and label.held_out,
    }
