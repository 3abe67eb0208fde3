"""The rows that a model got wrong, from a report of `pagetruth evaluate`."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from pagetruth.records.errors import InputError

NOT_IN_STORE, NOT_ASKED = "not_in_store", "not_asked"
REPORT, REPORT_FORMAT = "report.json", 1
_ROW_ID = re.compile(r".+-[0-9a-f]{12}")


class _Version(msgspec.Struct):
    format: int


class _Report(_Version):
    missed: list[str]
    split: Literal["train", "val", "test"] | None = None


@dataclass(frozen=True)
class Missed:
    split: str | None
    """The one that was scored."""
    by_image: dict[str, set[str]]
    """Row ids."""

    def sources(self) -> set[str]:
        """The ids of their images, and of the captures that those may be tiles or states of."""
        return {*self.by_image, *map(_capture_of, self.by_image)}

    def by_fate(self, fates: Mapping[str, str]) -> Counter[str]:
        """Counts the rows by what became of their image, or else of its capture."""
        counts = Counter[str]()
        for image, rows in self.by_image.items():
            counts[fates.get(image) or fates.get(_capture_of(image), NOT_IN_STORE)] += len(rows)
        return counts


def read_missed(flag: str, name: str) -> Missed:
    path = Path(name, REPORT) if Path(name).is_dir() else Path(name)
    try:
        content = path.read_bytes()
        if (version := msgspec.json.decode(content, type=_Version).format) > REPORT_FORMAT:
            raise InputError(
                f"{flag}: {path} has format {version}, and this Pagetruth reads up to "
                f"{REPORT_FORMAT}. Upgrade it."
            )
        report = msgspec.json.decode(content, type=_Report)
    except OSError as error:
        raise InputError(f"{flag}: cannot read {path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{flag}: {path} is no report of `pagetruth evaluate`: {error}") from None
    if not report.missed:
        raise InputError(f"Nothing to export: the model of {path} missed no row.")
    if not any(map(_ROW_ID.fullmatch, report.missed)):
        raise InputError(
            f"{flag}: {path} is about a tasks export, or a chat export from before rows had stable "
            "ids. Export chat again, and evaluate that."
        )
    by_image: dict[str, set[str]] = {}
    for row in report.missed:
        by_image.setdefault(row.rpartition("-")[0], set()).add(row)
    return Missed(report.split, by_image)


def _capture_of(image: str) -> str:
    return image.rpartition("_")[0]
