import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from pagetruth.records.errors import StorageError
from pagetruth.records.label_history import LabelHistory
from pagetruth.records.rows import IndexedPage, Label, PageRow, Score
from pagetruth.store.columns import JSON_FIELDS, label_columns, row_columns, score_columns
from pagetruth.store.database import Database
from pagetruth.store.index.schema import MIGRATIONS, is_drawn, upgraded_score
from pagetruth.store.saved import advice_on_saved
from pagetruth.store.selection import SQL_FUNCTIONS

_FIELDS = (*PageRow.__struct_fields__, "added", "site_drawn")
_COPY = f"""
    INSERT INTO pages ({", ".join(_FIELDS)}) VALUES ({", ".join(f":{name}" for name in _FIELDS)})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in _FIELDS)}"""
_PUT = f"{_COPY} WHERE outcome != 'captured'"
_HISTORY = "SELECT history, label FROM pages WHERE id = ?"
_BATCH = 1000


class SqliteIndex:
    def __init__(self, path: Path) -> None:
        self._path = path
        functions: list[Callable[[Any], Any]] = [is_drawn, upgraded_score, *SQL_FUNCTIONS]
        self.database = Database(path, MIGRATIONS, functions, is_lazy=True)

    @property
    def location(self) -> str:
        return str(self._path)

    def provision(self) -> bool:
        missing = not self._path.exists()
        self.check()
        return missing

    def check(self) -> None:
        with self.database.writing():
            pass

    def put(self, row: PageRow) -> bool:
        return bool(self.database.change(_PUT, _values(row)))

    def replace(self, row: PageRow) -> None:
        with self.database.writing() as connection:
            connection.execute(_COPY, _values(row))
            _set(connection, row.id, score_columns(None))

    def put_score(self, page_id: str, score: Score) -> None:
        with self.database.writing() as connection:
            _set(connection, page_id, score_columns(score))

    def label_history(self, page_id: str) -> LabelHistory:
        return _history_from(self.database.query(_HISTORY, page_id))

    def change_labels(
        self, page_id: str, change: Callable[[LabelHistory], LabelHistory]
    ) -> LabelHistory:
        with self.database.writing() as connection:
            history = change(_history(connection, page_id))
            _set_history(connection, page_id, history)
        return history

    def claim(self, page_id: str, holder: str, seconds: float) -> bool:
        with self.database.writing() as connection:
            now = time.time()
            connection.execute("DELETE FROM claims WHERE until <= ?", (now,))
            claimed = connection.execute(
                """INSERT INTO claims SELECT id, ?2, ?3 FROM pages WHERE id = ?1 AND label IS NULL
                ON CONFLICT DO UPDATE SET until = ?3 WHERE holder = ?2""",
                (page_id, holder, now + seconds),
            )
            return bool(claimed.rowcount)

    def delete(self, page_id: str) -> None:
        self.database.change("DELETE FROM pages WHERE id = ?", (page_id,))

    def copy_in(
        self, pages: Iterable[IndexedPage], histories: Mapping[str, LabelHistory] | None = None
    ) -> None:
        """Take over pages of another index, in one transaction."""
        with self.database.writing() as connection:
            for page in pages:
                connection.execute(_COPY, _values(page.row))
                known = _history(connection, page.row.id)
                history = (histories or {}).get(page.row.id)
                if history is None:
                    _set_history(
                        connection, page.row.id, LabelHistory.stored(known.text, page.label)
                    )
                elif len(history.entries) >= len(known.entries):  # or it was read before a change
                    _set_history(connection, page.row.id, history)
                if page.score or not page.row.record:
                    _set(connection, page.row.id, score_columns(page.score))

    def get(self, page_id: str) -> IndexedPage | None:
        found = self.database.query("SELECT * FROM pages WHERE id = ?", page_id)
        return page_from(found[0]) if found else None

    def pages(
        self, condition: str = "true", values: Sequence[object] = ()
    ) -> Iterator[IndexedPage]:
        self.refuse_if_missing()
        query = f"SELECT * FROM pages WHERE position > ? AND {condition} ORDER BY position LIMIT ?"
        position = 0
        # In batches, so that a slow reader never keeps a crawl's log from being checkpointed.
        while batch := self.database.query(query, position, *values, _BATCH):
            yield from map(page_from, batch)
            position = batch[-1]["position"]

    def refuse_if_missing(self) -> None:
        if not self._path.exists():
            raise StorageError(
                advice_on_saved(self._path.parent)
                or f"There is no index at {self._path}. Crawl first, or give the crawl's "
                "STORE_URI. If it was lost, `pagetruth verify --repair` rebuilds it."
            )

    def close(self) -> None:
        self.database.close()


def page_from(found: sqlite3.Row) -> IndexedPage:
    nested = {name: msgspec.json.decode(found[name]) for name in JSON_FIELDS if found[name]}
    return IndexedPage(
        msgspec.convert(dict(found) | nested, PageRow),
        msgspec.json.decode(found["score"], type=Score) if found["score"] else None,
        msgspec.json.decode(found["label"], type=Label) if found["label"] else None,
    )


def _values(row: PageRow) -> dict[str, object]:
    return row_columns(row) | {"site_drawn": is_drawn(row.site)}


def _set(connection: sqlite3.Connection, page_id: str, columns: dict[str, object]) -> None:
    changes = ", ".join(f"{name} = ?" for name in columns)
    connection.execute(f"UPDATE pages SET {changes} WHERE id = ?", (*columns.values(), page_id))


def _history(connection: sqlite3.Connection, page_id: str) -> LabelHistory:
    return _history_from(connection.execute(_HISTORY, (page_id,)).fetchall())


def _history_from(found: list[sqlite3.Row]) -> LabelHistory:
    text, label = found[0] if found else (None, None)
    return LabelHistory.stored(text, msgspec.json.decode(label, type=Label) if label else None)


def _set_history(connection: sqlite3.Connection, page_id: str, history: LabelHistory) -> None:
    if history.entries:
        own = {"history": history.text, "disputed": history.is_disputed}
        _set(connection, page_id, label_columns(history.label) | own)
