"""Searching and counting an index. That takes SQL, so DynamoDB gets a local copy."""

import itertools
import json
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pagetruth.records.ids import CaptureId
from pagetruth.records.label_history import LabelHistory
from pagetruth.records.rows import IndexedPage
from pagetruth.store.columns import as_json
from pagetruth.store.index.base import Index
from pagetruth.store.index.label_queue import LabelQueue
from pagetruth.store.index.outcomes import FailureSearch, count_results
from pagetruth.store.index.search import CAPTURES, Search
from pagetruth.store.index.sqlite import SqliteIndex, page_from
from pagetruth.store.index.totals import Totals, count_totals

if TYPE_CHECKING:
    from pagetruth.store.index.dynamodb import DynamoIndex

# Covers the clocks of other machines, and the lag of DynamoDB's secondary index.
_SYNC_OVERLAP = timedelta(seconds=60)
_SYNC_BATCH, _MOST_OF_URL = 500, 2000


class SearchIndex:
    def __init__(self, index: Index, copy_path: Path) -> None:
        self._index: Any = index
        self._local = index if isinstance(index, SqliteIndex) else SqliteIndex(copy_path)
        self._syncing, self._labelling = threading.Lock(), threading.Lock()

    def sync(self) -> None:
        """Bring the local copy up to date, reading only what has changed."""
        if self._local is self._index:
            return
        source: DynamoIndex = self._index
        with self._syncing:
            started, name = datetime.now(UTC), f"synced {source.identity()}"
            synced = self._query("SELECT value FROM notes WHERE name = ?", name)
            if not synced:  # a table made anew under the same name
                self._local.database.change("DELETE FROM pages")
            since = datetime.fromisoformat(synced[0][0]) - _SYNC_OVERLAP if synced else None
            changes = source.changes_with_history(since)
            while batch := list(itertools.islice(changes, _SYNC_BATCH)):
                present = [(page, own) for page, own in batch if isinstance(page, IndexedPage)]
                histories = {page.row.id: history for page, history in present}
                self._local.copy_in((page for page, _ in present), histories)
                for page_id in (page for page, _ in batch if isinstance(page, str)):
                    self._local.delete(page_id)
            note = name, started.isoformat()
            self._local.database.change("INSERT OR REPLACE INTO notes VALUES (?, ?)", note)

    def get(self, page_id: str) -> IndexedPage | None:
        return self._local.get(page_id)

    def note(self, page: IndexedPage) -> None:
        """Take a page just read from the index into the copy, ahead of the next `sync`."""
        if self._local is not self._index:
            self._local.copy_in([page], {page.row.id: LabelHistory()})  # `sync` brings its labels

    def change_labels(
        self, page_id: str, change: Callable[[LabelHistory], LabelHistory]
    ) -> LabelHistory:
        with self._labelling:
            history: LabelHistory = self._index.change_labels(page_id, change)
            if self._local is not self._index:
                self._local.change_labels(page_id, lambda _: history)
        return history

    def rename(self, old: str, new: str) -> int:
        """Move a person's labels to another name. Returns the number of captures."""
        pages = list(self._local.pages("instr(history, ?)", [f'"by":{as_json(old)}']))
        for page in pages:
            self.change_labels(page.row.id, lambda history: history.renamed(old, new))
        return len(pages)

    def label_history(self, page_id: str) -> LabelHistory:
        return self._local.label_history(page_id)

    def claim(self, page_id: str, holder: str, seconds: float) -> bool:
        with self._labelling:
            return bool(self._index.claim(page_id, holder, seconds))

    def labelled(self) -> Iterator[IndexedPage]:
        return self._local.pages("label IS NOT NULL")

    def mentioning(self, domain: str) -> list[IndexedPage]:
        query = "SELECT * FROM pages WHERE instr(url, ?) OR instr(final_url, ?)"
        return [page_from(row) for row in self._query(query, domain, domain)]

    def versions(self, page_id: str) -> list[IndexedPage]:
        """Newest first."""
        query = "SELECT * FROM pages WHERE id = ?1 OR id BETWEEN ?1 || '-' AND ?1 || '-~'"
        found = map(page_from, self._query(query, page_id))
        return sorted(found, key=lambda page: page.row.capture_id, reverse=True)

    def capture_of(self, wanted: CaptureId) -> IndexedPage | None:
        """The page's latest capture, or else that of its URL and viewport with any profile."""
        query = "SELECT * FROM pages WHERE id BETWEEN ?1 AND ?1 || '~' AND record IS NOT NULL"
        pages = [
            p
            for p in map(page_from, self._query(query, wanted.page))
            if p.row.viewport == wanted.viewport and p.row.capture_id.added == wanted.added
        ]
        return max(
            pages, key=lambda p: (p.row.capture_id.page == wanted.page, p.row.time), default=None
        )

    def of_url(self, key_hash: str, urls: Collection[str] = ()) -> list[IndexedPage]:
        """Every viewport and version of a page, and the captures that were redirected to `urls`."""
        found = self._query(
            """SELECT * FROM pages WHERE id BETWEEN ?1 || '-' AND ?1 || '.'
            UNION SELECT * FROM pages WHERE final_url != url
            AND final_url IN (SELECT value FROM json_each(?2)) LIMIT ?3""",
            *(key_hash, json.dumps(list(urls)), _MOST_OF_URL),
        )
        return list(map(page_from, found))

    def search(self, search: Search, before: int | None, most: int) -> dict[int, IndexedPage]:
        """Captures by their position, from the one that follows `before` in the search's order."""
        query, values = search.positions(before, most)
        return self._at([position for (position,) in self._query(query, *values)])

    def count(self, search: Search) -> int:
        condition, values = search.sql()
        return int(self._query(f"SELECT count(*) FROM {CAPTURES} AND {condition}", *values)[0][0])

    def has_site(self, site: str) -> bool:
        return bool(self._query("SELECT 1 FROM pages WHERE site = ? LIMIT 1", site))

    def failures(
        self, search: FailureSearch, before: int | None, most: int
    ) -> dict[int, IndexedPage]:
        """Like `search`, newest first."""
        source, values = search.sql()
        query = f"SELECT position FROM {source} AND position < ? ORDER BY position DESC LIMIT ?"
        found = self._query(query, *values, before or 2**62, most)
        return self._at([position for (position,) in found])

    def count_failures(self, search: FailureSearch) -> int:
        source, values = search.sql()
        return int(self._query(f"SELECT count(*) FROM {source}", *values)[0][0])

    @property
    def queue(self) -> LabelQueue:
        return LabelQueue(self._local.database)

    def totals(self) -> Totals:
        with self._local.database.reading_apart() as connection:
            return count_totals(connection)

    def results(self) -> Counter[str]:
        self._local.refuse_if_missing()
        with self._local.database.reading_apart() as connection:
            return count_results(connection)

    def fill_in_flags(self, flags_of: Callable[[IndexedPage], list[str]], most: int) -> int:
        """Add flags to rows that an earlier version wrote. Returns how many were updated."""
        found = self._query(
            """SELECT * FROM pages INDEXED BY unflagged WHERE flags IS NULL AND outcome = 'captured'
            ORDER BY position DESC LIMIT ?""",
            most,
        )
        flags = [(json.dumps(flags_of(page_from(row))), row["id"]) for row in found]
        if flags:
            with self._local.database.writing() as connection:
                connection.executemany("UPDATE pages SET flags = ? WHERE id = ?", flags)
        return len(flags)

    def _at(self, positions: list[int]) -> dict[int, IndexedPage]:
        query = "SELECT * FROM pages WHERE position IN (SELECT value FROM json_each(?))"
        rows = {row["position"]: row for row in self._query(query, json.dumps(positions))}
        return {position: page_from(rows[position]) for position in positions if position in rows}

    def _query(self, query: str, *values: object) -> list[Any]:
        return self._local.database.query(query, *values)
