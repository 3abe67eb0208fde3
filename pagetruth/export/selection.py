"""The captures that an export considers, going by the index alone."""

import sqlite3
from collections.abc import Iterable, Iterator

import msgspec

from pagetruth.export.options import Options
from pagetruth.export.report import Filter
from pagetruth.records.labels import Flag
from pagetruth.records.rows import IndexedPage


class Selection:
    """Oldest page first, so that a new capture never displaces one that was exported before."""

    def __init__(
        self, database: sqlite3.Connection, pages: Iterable[IndexedPage], options: Options
    ) -> None:
        self._database = database
        self._options = options
        database.execute(
            """CREATE TABLE captures
            (page, version, time, is_refused, content, PRIMARY KEY (page, version))"""
        )
        self.size = database.executemany(
            "INSERT INTO captures VALUES (?, ?, ?, ?, ?)",
            (
                (
                    own.page,
                    own.version,
                    page.row.time.timestamp(),
                    self._is_incomplete(page),
                    msgspec.json.encode(page),
                )
                for page in pages
                if page.row.record and (own := page.row.capture_id)
            ),
        ).rowcount

    def __iter__(self) -> Iterator[tuple[IndexedPage, Filter | None]]:
        """A refresh that came out incomplete does not displace a whole capture."""
        for content, is_latest in self._database.execute(
            """SELECT content, NOT EXISTS (
                SELECT 1 FROM captures
                WHERE page = c.page AND version > c.version AND NOT is_refused
            )
            FROM captures c
            ORDER BY (SELECT min(time) FROM captures WHERE page = c.page), page, version DESC"""
        ):
            page = msgspec.json.decode(content, type=IndexedPage)
            yield page, self._filter(page, is_latest)

    def _is_incomplete(self, page: IndexedPage) -> bool:
        return Flag.INCOMPLETE in (page.row.flags or ()) and not self._options.include_incomplete

    def _filter(self, page: IndexedPage, is_latest: bool) -> Filter | None:
        options = self._options
        if not options.admits(page.row.profile):
            return Filter.LOGIN
        if not (is_latest or options.include_earlier):
            return Filter.EARLIER
        if options.viewports and page.row.viewport not in options.viewports:
            return Filter.VIEWPORT
        if self._is_incomplete(page):
            return Filter.INCOMPLETE
        if options.include_unfit:
            return None
        if page.label:
            return None if page.label.fit else Filter.LABELLED_UNFIT
        if not page.score:
            return Filter.UNSCORED
        return None if page.score.fit else Filter.UNFIT
