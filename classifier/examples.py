"""Training examples (labelled captures as rows of features), and their CSV table."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from typing import TextIO

from classifier.features import FEATURE_NAMES

_COLUMNS = ["page", "viewport", "group", "source", "label", "reason", "elements"]


@dataclass(frozen=True, kw_only=True)
class Example:
    page: str
    viewport: str
    group: str
    """Examples of one site or template share a group, and so a fold."""
    source: str
    """`real` or `constructed` in the shipped table, and `user` for labels from a store."""
    fit: bool
    reason: str
    elements: int
    features: dict[str, float]


def shipped_examples() -> list[Example]:
    return read_examples(resources.files("classifier") / "shipped" / "features.csv")


def read_examples(table: Traversable) -> list[Example]:
    return [
        Example(
            **{name: row[name] for name in ("page", "viewport", "group", "source", "reason")},
            fit=row["label"] == "fit",
            elements=int(row["elements"]),
            features={name: float(row[name]) for name in FEATURE_NAMES},
        )
        for row in csv.DictReader(table.read_text("utf-8").splitlines())
    ]


def write_examples(examples: Iterable[Example], file: TextIO) -> None:
    table = csv.writer(file, lineterminator="\n")
    table.writerow([*_COLUMNS, *FEATURE_NAMES])
    for e in examples:
        about = [e.page, e.viewport, e.group, e.source, "fit" if e.fit else "unfit", e.reason]
        table.writerow([*about, e.elements, *(f"{e.features[n]:.10g}" for n in FEATURE_NAMES)])
