"""The real pages taken from public repositories, and which are held out."""

import csv
import functools
import hashlib
from pathlib import Path
from typing import NamedTuple


class Source(NamedTuple):
    site: str
    group: str
    """Sites with nearly the same template share a group."""
    kind: str
    """`folder` for a saved site, `file` for a lone page, `recording` for one that is replayed."""
    host: str
    """Its original host name, if its pages use it."""
    repository: str
    commit: str
    path: str

    @property
    def is_set_aside(self) -> bool:
        """Whether it is held out: a third of the groups, chosen by hash.

        Recordings never are, since their failures were studied before the split was made.
        """
        return self.kind != "recording" and hashlib.sha256(self.group.encode()).digest()[0] % 3 == 0


@functools.cache
def sources() -> dict[str, Source]:
    with Path(__file__).with_name("sources.csv").open(encoding="utf-8") as file:
        return {row["site"]: Source(**row) for row in csv.DictReader(file)}
