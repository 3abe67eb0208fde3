"""Assigning groups of captures to splits. The groups are on disk, so that memory stays flat."""

import hashlib
import itertools
import sqlite3
from collections import Counter

from pagetruth.export.candidates import Candidate
from pagetruth.export.options import SPLITS, Options

_SMALL_GROUP = 3
_MOST_OF_A_SHARE = 1.5
_STARTS_A_SITE = "oldest IN (SELECT min(rowid) FROM units GROUP BY site)"
"""A crawl opens the menus of a site's header on its first page only, so training needs that one."""


class Splits:
    """A unit is a site, a template or a page. A group is the units that must share a split.

    A group goes by a hash of its oldest unit, so that a later crawl seldom moves it.
    """

    def __init__(self, database: sqlite3.Connection, options: Options) -> None:
        self._database = database
        self._options = options
        shares = [share / sum(options.shares) for share in options.shares]
        self._shares = dict(zip(SPLITS, shares, strict=True))
        self._wanted = sorted(
            (split for split in ("train", "test", "val") if self._shares[split]),
            key=lambda split: -self._shares[split],
        )
        """Those with a share, in the order in which they are served when groups are few."""
        database.executescript(
            """DROP TABLE IF EXISTS units;
            CREATE TABLE units (name PRIMARY KEY, site, captures, oldest, split, is_exported);
            CREATE INDEX units_of_group ON units (oldest)"""
        )

    def unit_of(self, candidate: Candidate) -> str:
        row = candidate.page.row
        units = {"site": row.site, "template": candidate.template, "page": row.capture_id.hash}
        return units[self._options.split_by or "site"]

    def add(self, candidate: Candidate) -> None:
        """Counts a capture that is expected to be exported."""
        self._insert(
            self.unit_of(candidate),
            candidate.page.row.site,
            False,
            if_known="captures = captures + 1",
        )

    def join(self, unit: str, other: str) -> None:
        older, newer = self._database.execute(
            "SELECT min(oldest), max(oldest) FROM units WHERE name IN (?, ?)", (unit, other)
        ).fetchone()
        if older != newer:
            self._database.execute(
                "UPDATE units SET oldest = ?1, split = (SELECT split FROM units WHERE rowid = ?1) "
                "WHERE oldest = ?2",
                (older, newer),
            )

    def settle(self) -> None:
        """Call once all units are known."""
        if self._options.split_by != "site":
            self._balance_held_out()
        self._fill_empty("true")

    def split_of(self, unit: str) -> str:
        found = self._database.execute("SELECT split FROM units WHERE name = ?", (unit,))
        return str((found.fetchone() or [self._drawn(unit)])[0])

    def note_exported(self, unit: str, site: str) -> None:
        self._insert(unit, site, True, if_known="is_exported = 1")

    def exported_groups(self) -> int:
        found = self._database.execute("SELECT count(DISTINCT oldest) FROM units WHERE is_exported")
        return int(found.fetchone()[0])

    def reassign(self) -> bool:
        """Fills the splits whose groups gave no image after all. True if any group moved."""
        if has_moved := self._fill_empty("is_exported"):
            self._database.execute("UPDATE units SET is_exported = 0")
        return has_moved

    def _insert(self, unit: str, site: str, is_exported: bool, if_known: str) -> None:
        self._database.execute(
            "INSERT INTO units VALUES (?, ?, 1, (SELECT coalesce(max(rowid), 0) + 1 FROM units),"
            f" ?, ?) ON CONFLICT DO UPDATE SET {if_known}",
            (unit, site, self._drawn(unit), is_exported),
        )

    def _balance_held_out(self) -> None:
        """Among few groups, chance could leave little to train on, or a single page to test on."""
        (total,) = self._database.execute("SELECT total(captures) FROM units").fetchone()
        groups = self._database.execute(
            f"SELECT oldest, split, sum(captures), count(*), {_STARTS_A_SITE} FROM units "
            "GROUP BY 1 ORDER BY 1"
        )
        (largest, *held_out), taken = self._wanted, Counter[str]()
        # Only older groups are counted, so that a newer one cannot move this one.
        for older, (oldest, drawn, captures, units, is_first) in enumerate(groups):
            behind = (s for s in held_out if taken[s] + 1 <= self._shares[s] * older)
            split = next(behind, drawn)
            most = _MOST_OF_A_SHARE * self._shares[split]
            is_one_page = self._options.split_by == "page" and units == 1
            is_large = not is_one_page and captures > max(_SMALL_GROUP, most * total)
            if is_first or is_large or taken[split] > most * older:
                split = largest
            taken[split] += 1
            if split != drawn:
                self._database.execute(
                    "UPDATE units SET split = ? WHERE oldest = ?", (split, oldest)
                )

    def _fill_empty(self, condition: str) -> bool:
        """Each empty split takes the smallest group that another can spare."""
        has_moved = False
        for rank, split in enumerate(self._wanted):
            counts = dict(
                self._database.execute(
                    f"SELECT split, count(DISTINCT oldest) FROM units WHERE {condition} GROUP BY 1"
                )
            )
            spare = [other for other, groups in counts.items() if groups > 1]
            givers = spare or [other for other in self._wanted[rank + 1 :] if other in counts]
            if split in counts or not givers:
                continue
            # The first split is for training, and takes the largest.
            order = f"{_STARTS_A_SITE}, sum(captures)" if rank else "sum(captures) DESC"
            self._database.execute(
                "UPDATE units SET split = ? WHERE oldest = (SELECT oldest FROM units "
                f"WHERE {condition} AND split IN ({', '.join('?' * len(givers))}) GROUP BY oldest "
                f"ORDER BY {order}, oldest LIMIT 1)",
                (split, *givers),
            )
            has_moved = True
        return has_moved

    def _drawn(self, unit: str) -> str:
        shares = self._options.shares
        digest = hashlib.sha256(f"{self._options.seed} {unit}".encode()).digest()
        place = int.from_bytes(digest[:6]) / 2**48 * sum(shares)
        ends = itertools.accumulate(shares)
        return next(split for split, end in zip(SPLITS, ends, strict=True) if place < end)
