"""The captures of an export in order, each with the index filter that leaves it out, if any."""

import itertools
import sqlite3
from collections.abc import Iterable, Iterator

import msgspec

from pagetruth.export.report import Filter
from pagetruth.records.rows import IndexedPage
from pagetruth.store.selection import Selection

_REPORTED_AS = {
    "login": Filter.LOGIN,
    "latest": Filter.EARLIER,
    "viewport": Filter.VIEWPORT,
    "complete": Filter.INCOMPLETE,
}


class Candidates:
    """Oldest page first, so that a new capture never displaces one that was exported before."""

    def __init__(
        self, database: sqlite3.Connection, pages: Iterable[IndexedPage], selection: Selection
    ) -> None:
        self._database = database
        self._selection = selection
        database.execute(
            "CREATE TABLE captures (page, version, time, content, PRIMARY KEY (page, version))"
        )
        self.size = database.executemany(
            "INSERT INTO captures VALUES (?, ?, ?, ?)",
            (
                (own.page, own.version, page.row.time.timestamp(), msgspec.json.encode(page))
                for page in pages
                if page.row.record and (own := page.row.capture_id)
            ),
        ).rowcount

    def __iter__(self) -> Iterator[tuple[IndexedPage, Filter | None]]:
        ordered = self._database.execute(
            """SELECT page, content FROM captures c
            ORDER BY (SELECT min(time) FROM captures WHERE page = c.page), page, version DESC"""
        )
        for _, rows in itertools.groupby(ordered, lambda row: row[0]):
            versions = [msgspec.json.decode(content, type=IndexedPage) for _, content in rows]
            for page, failed in self._selection.check(versions.copy):
                yield page, _reason(page, failed) if failed else None


def _reason(page: IndexedPage, failed: set[str]) -> Filter:
    unfit = Filter.LABELLED_UNFIT if page.label else Filter.UNFIT if page.score else Filter.UNSCORED
    return next((reason for name, reason in _REPORTED_AS.items() if name in failed), unfit)
