import sqlite3
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import msgspec

from pagestore.database import Database
from pagestore.errors import StorageError
from pagestore.rows import IndexedPage, PageRow, Score

_MIGRATIONS = [
    [
        """CREATE TABLE pages (
            id TEXT PRIMARY KEY, site TEXT NOT NULL, url TEXT NOT NULL, viewport TEXT NOT NULL,
            time TEXT NOT NULL, depth INTEGER NOT NULL, parent TEXT, outcome TEXT NOT NULL,
            reason TEXT, detail TEXT, status INTEGER, final_url TEXT, record TEXT, screenshot TEXT
        )""",
        "CREATE INDEX pages_by_site ON pages (site)",
        """CREATE TABLE scores (
            id TEXT PRIMARY KEY, value REAL NOT NULL, fit INTEGER NOT NULL, model TEXT NOT NULL
        )""",
    ]
]

_FIELDS = PageRow.__struct_fields__
_PUT = f"""
    INSERT INTO pages ({", ".join(_FIELDS)}) VALUES ({", ".join(f":{name}" for name in _FIELDS)})
    ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in _FIELDS)}
    WHERE outcome != 'captured'"""
_SELECT = "SELECT pages.rowid AS position, * FROM pages LEFT JOIN scores USING (id)"
_BATCH = 1000


class SqliteIndex:
    def __init__(self, path: Path) -> None:
        self._path = path

    @property
    def location(self) -> str:
        return str(self._path)

    def provision(self) -> bool:
        missing = not self._path.exists()
        self.check()
        return missing

    def check(self) -> None:
        with self._database.writing():
            pass

    def put(self, row: PageRow) -> None:
        with self._database.writing() as connection:
            connection.execute(_PUT, msgspec.to_builtins(row))

    def put_score(self, page_id: str, score: Score) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO scores SELECT id, :value, :fit, :model FROM pages "
                "WHERE id = :id",
                {"id": page_id, **msgspec.to_builtins(score)},
            )

    def get(self, page_id: str) -> IndexedPage | None:
        with self._database.reading() as connection:
            found = connection.execute(f"{_SELECT} WHERE id = ?", (page_id,)).fetchone()
        return _page(found) if found else None

    def pages(self) -> Iterator[IndexedPage]:
        if not self._path.exists():
            raise StorageError(
                f"There is no index at {self._path}. Crawl first, or give the crawl's STORE_URI."
            )
        position = 0
        # In batches, so that a slow reader never keeps a crawl's log from being checkpointed.
        while True:
            with self._database.reading() as connection:
                batch = connection.execute(
                    f"{_SELECT} WHERE position > ? ORDER BY position LIMIT ?", (position, _BATCH)
                ).fetchall()
            if not batch:
                return
            yield from map(_page, batch)
            position = batch[-1]["position"]

    def close(self) -> None:
        if "_database" in vars(self):
            self._database.close()

    @cached_property
    def _database(self) -> Database:
        return Database(self._path, _MIGRATIONS)


def _page(found: sqlite3.Row) -> IndexedPage:
    fields = dict(found)
    score = msgspec.convert(fields, Score, strict=False) if fields["model"] else None
    return IndexedPage(msgspec.convert(fields, PageRow), score)
