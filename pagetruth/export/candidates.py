"""The captures of an export in order, each with the index filter that leaves it out, if any."""

import hashlib
import itertools
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from pagetruth.export.report import Filter
from pagetruth.net.urls import web_address
from pagetruth.net.urls.templates import templates_of
from pagetruth.records.rows import IndexedPage
from pagetruth.store.selection import Selection

_REPORTED_AS = {
    "login": Filter.LOGIN,
    "latest": Filter.EARLIER,
    "viewport": Filter.VIEWPORT,
    "complete": Filter.INCOMPLETE,
}
_URLS_AT_ONCE = 5000


class Candidate(NamedTuple):
    page: IndexedPage
    refusal: Filter | None
    template: str


class Candidates:
    """Oldest page first, so that a new capture never displaces one that was exported before."""

    def __init__(
        self, database: sqlite3.Connection, pages: Iterable[IndexedPage], selection: Selection
    ) -> None:
        self._database = database
        database.executescript(
            """CREATE TABLE captures (page, version, time, content, PRIMARY KEY (page, version));
            CREATE TABLE candidates (id, hash, site, url, refusal, content, template, turn);
            CREATE INDEX candidates_of_site ON candidates (site, hash)"""
        )
        self.size = database.executemany(
            "INSERT INTO captures VALUES (?, ?, ?, ?)",
            (
                (own.page, own.version, page.row.time.timestamp(), msgspec.json.encode(page))
                for page in pages
                if page.row.record and (own := page.row.capture_id)
            ),
        ).rowcount
        for turn, (page, refusal) in enumerate(self._checked(selection)):
            row, content = page.row, msgspec.json.encode(page)
            database.execute(
                "INSERT INTO candidates VALUES (?, ?, ?, ?, ?, ?, '', ?)",
                (row.id, row.capture_id.hash, row.site, row.url, refusal, content, turn),
            )
        database.execute("DROP TABLE captures")
        self.sites = 0
        """How many have a capture that passes the index filters."""
        sites = database.execute("SELECT DISTINCT site FROM candidates WHERE refusal IS NULL")
        for (site,) in sites:
            self.sites += 1
            self._find_templates(site)

    def __iter__(self) -> Iterator[Candidate]:
        ordered = "SELECT content, refusal, template FROM candidates ORDER BY turn"
        for content, refusal, template in self._database.execute(ordered):
            page = msgspec.json.decode(content, type=IndexedPage)
            yield Candidate(page, refusal and Filter(refusal), template)

    def first_of_each_site(self, most: int | None) -> Iterator[IndexedPage]:
        """Of those that pass the index filters."""
        return self._pages(
            """SELECT content FROM candidates WHERE rowid IN (SELECT number FROM (
                SELECT rowid AS number, row_number() OVER (PARTITION BY site ORDER BY turn) AS place
                FROM candidates WHERE refusal IS NULL) WHERE ?1 IS NULL OR place <= ?1)""",
            most,
        )

    def of_site(self, site: str) -> Iterator[IndexedPage]:
        """Those that pass the index filters, in order."""
        return self._pages(
            "SELECT content FROM candidates WHERE site = ? AND refusal IS NULL ORDER BY turn", site
        )

    def _pages(self, query: str, value: object) -> Iterator[IndexedPage]:
        rows = self._database.execute(query, (value,))
        return (msgspec.json.decode(content, type=IndexedPage) for (content,) in rows)

    def spread(self, cap: int) -> None:
        """Reorders each site that is over the cap, so that its first captures are a fair sample.

        One URL of each template comes before a second of any, and all URLs before a second
        viewport. Its oldest URL stays first, since that has the states of the site's header. The
        site keeps the same turns among the others.
        """
        self._database.create_function("lot", 1, lambda t: hashlib.sha256(t.encode()).digest())
        self._database.execute(
            """WITH crowded AS (
                SELECT rowid AS number, id, hash, site, template, turn,
                    row_number() OVER by_age AS place, hash != first_value(hash) OVER by_age AS late
                FROM candidates WHERE refusal IS NULL AND site IN (
                    SELECT site FROM candidates WHERE refusal IS NULL
                    GROUP BY site HAVING count(*) > ?)
                WINDOW by_age AS (PARTITION BY site ORDER BY turn)
            ), ranked AS (
                SELECT *, row_number() OVER (PARTITION BY site, hash ORDER BY lot(id)) AS of_url,
                    dense_rank() OVER (
                        PARTITION BY site, template ORDER BY late, lot(hash)) AS of_kind
                FROM crowded
            ), drawn AS (
                SELECT number, site, row_number() OVER (
                    PARTITION BY site ORDER BY of_url, of_kind, late, lot(template), id) AS place
                FROM ranked
            )
            UPDATE candidates SET turn = ranked.turn FROM drawn JOIN ranked USING (site, place)
            WHERE candidates.rowid = drawn.number""",
            (cap,),
        )

    def _checked(self, selection: Selection) -> Iterator[tuple[IndexedPage, Filter | None]]:
        ordered = self._database.execute(
            """SELECT page, content FROM captures c
            ORDER BY (SELECT min(time) FROM captures WHERE page = c.page), page, version DESC"""
        )
        for _, rows in itertools.groupby(ordered, lambda row: row[0]):
            versions = [msgspec.json.decode(content, type=IndexedPage) for _, content in rows]
            for page, failed in selection.check(versions.copy):
                yield page, _reason(page, failed) if failed else None

    def _find_templates(self, site: str) -> None:
        pages = self._database.execute(
            "SELECT hash, min(url) FROM candidates WHERE site = ? GROUP BY hash ORDER BY 2", (site,)
        )
        while some := pages.fetchmany(_URLS_AT_ONCE):
            found = templates_of(url for _, url in some if web_address(url))
            self._database.executemany(
                "UPDATE candidates SET template = ? WHERE site = ? AND hash = ?",
                [(found.get(url, url), site, page) for page, url in some],
            )


def _reason(page: IndexedPage, failed: set[str]) -> Filter:
    unfit = Filter.LABELLED_UNFIT if page.label else Filter.UNFIT if page.score else Filter.UNSCORED
    return next((reason for name, reason in _REPORTED_AS.items() if name in failed), unfit)
