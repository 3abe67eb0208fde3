"""What the store lacks: the user's own items, unsent captures and unfinished callbacks."""

import contextlib
import enum
import fcntl
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pagetruth.store.database import Database

_SCHEMA = [
    # `maker` names the code that made the items, so that spiders can share a store.
    "CREATE TABLE pages (id, maker, has_elements, PRIMARY KEY (id, maker)) WITHOUT ROWID",
    "CREATE TABLE items (id, maker, content)",
    "CREATE INDEX items_by_page ON items (id, maker)",
    "CREATE TABLE unsent (feed, id, PRIMARY KEY (feed, id)) WITHOUT ROWID",
    """CREATE TABLE unfinished (
        id, is_own, maker, progress, PRIMARY KEY (id, is_own, maker)
    ) WITHOUT ROWID""",
    "CREATE TABLE writes (feed, uri, size_before, digest)",
    "CREATE TABLE documents (maker, digest, PRIMARY KEY (maker, digest)) WITHOUT ROWID",
]
_ADD = "INSERT INTO items VALUES (?, ?, ?)"


class Kept(NamedTuple):
    items: bytes
    has_elements: bool


class Write(NamedTuple):
    """A file that was about to be stored, with pages that still count as unsent."""

    uri: str
    size_before: int | None = None
    """Of a local file that was there already."""
    digest: str | None = None
    """Of a local file once it is stored."""


class PageKey(NamedTuple):
    id: str
    is_own: bool
    """It came from a request of the spider's, and not from the frontier."""


class Progress(enum.Enum):
    BEGUN = "begun"
    PARSED = "parsed"
    """Its items are through, but pages that it asked for may be left."""
    FAILED = "failed"


class Journal:
    """Pages go by the ids of their rows."""

    def __init__(self, folder: Path, maker: str = "") -> None:
        self._database = Database(folder / "feeds.sqlite", [_SCHEMA], is_lazy=True)
        self._maker = maker

    def begin(self, page: str, feeds: Iterable[str]) -> None:
        """Forget what an earlier attempt left, and note the feeds that must get the page."""
        with self._database.writing() as connection:
            for table in ("pages", "items"):
                query = f"DELETE FROM {table} WHERE id = ? AND maker = ?"
                connection.execute(query, (page, self._maker))
            unsent = [(feed, page) for feed in feeds]
            connection.executemany("INSERT OR IGNORE INTO unsent VALUES (?, ?)", unsent)

    def finish(self, page: str, kept: Kept) -> None:
        own, content = (page, self._maker), zlib.compress(kept.items, 1)
        with self._database.writing() as connection:
            query = "INSERT OR IGNORE INTO pages VALUES (?, ?, ?)"
            if connection.execute(query, (*own, kept.has_elements)).rowcount and kept.items:
                connection.execute(_ADD, (*own, content))

    def add(self, page: str, items: bytes) -> None:
        with self._database.writing() as connection:
            connection.execute(_ADD, (page, self._maker, zlib.compress(items, 1)))

    def kept(self, page: str) -> Kept | None:
        """None unless the page was finished."""
        own = "WHERE id = ? AND maker = ?"
        found = self._database.query(f"SELECT has_elements FROM pages {own}", page, self._maker)
        if not found:
            return None
        query = f"SELECT content FROM items {own} ORDER BY rowid"
        parts = self._database.query(query, page, self._maker)
        return Kept(b"".join(zlib.decompress(part) for (part,) in parts), bool(found[0][0]))

    def unsent(self, feed: str, is_finished: bool = True) -> list[str]:
        """The pages that it has yet to get."""
        query = """SELECT id FROM unsent WHERE feed = ?
            AND EXISTS (SELECT 1 FROM pages WHERE id = unsent.id AND maker = ?) = ? ORDER BY id"""
        return [page for (page,) in self._database.query(query, feed, self._maker, is_finished)]

    def begin_write(self, feed: str, write: Write) -> None:
        with self._database.writing() as connection:
            connection.execute("INSERT INTO writes VALUES (?, ?, ?, ?)", (feed, *write))

    def open_writes(self, feed: str) -> list[Write]:
        """Those that no `mark_sent` has followed, the last one first."""
        query = "SELECT uri, size_before, digest FROM writes WHERE feed = ? ORDER BY rowid DESC"
        return [Write(*row) for row in self._database.query(query, feed)]

    def mark_sent(self, feed: str, pages: Iterable[str]) -> None:
        with self._database.writing() as connection:
            sent = ((feed, page) for page in pages)
            connection.executemany("DELETE FROM unsent WHERE feed = ? AND id = ?", sent)
            connection.execute("DELETE FROM writes WHERE feed = ?", (feed,))

    def has_document(self, digest: str) -> bool:
        """Whether this maker has written a file with that content."""
        query = "SELECT 1 FROM documents WHERE maker = ? AND digest = ?"
        return bool(self._database.query(query, self._maker, digest))

    def add_document(self, digest: str) -> None:
        with self._database.writing() as connection:
            query = "INSERT OR IGNORE INTO documents VALUES (?, ?)"
            connection.execute(query, (self._maker, digest))

    def unfinished(self) -> dict[PageKey, Progress]:
        query = "SELECT id, is_own, progress FROM unfinished WHERE maker = ?"
        rows = self._database.query(query, self._maker)
        return {PageKey(page, bool(is_own)): Progress(value) for page, is_own, value in rows}

    def put_progress(self, key: PageKey, progress: Progress) -> None:
        with self._database.writing() as connection:
            query = "INSERT OR REPLACE INTO unfinished VALUES (?, ?, ?, ?)"
            connection.execute(query, (*key, self._maker, progress.value))

    def drop_progress(self, keys: Iterable[PageKey]) -> None:
        with self._database.writing() as connection:
            query = "DELETE FROM unfinished WHERE id = ? AND is_own = ? AND maker = ?"
            connection.executemany(query, ((*key, self._maker) for key in keys))

    def forget(self, pages: list[str]) -> None:
        if self._database.path.exists():
            with self._database.writing() as connection:
                for table in ("pages", "items", "unsent", "unfinished"):
                    connection.executemany(f"DELETE FROM {table} WHERE id = ?", zip(pages))

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Runs that end together write their feeds one after the other."""
        self._database.path.parent.mkdir(parents=True, exist_ok=True)
        with self._database.path.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def close(self) -> None:
        self._database.close()
