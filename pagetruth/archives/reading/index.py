"""A SQLite index of an archive's responses. It is a cache, and safe to delete."""

import sqlite3
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields
from enum import IntEnum
from pathlib import Path
from typing import Literal

from pagetruth.store.database import Database

_SCHEMA = [
    "CREATE TABLE files (id INTEGER PRIMARY KEY, key TEXT UNIQUE, version TEXT)",
    """CREATE TABLE entries (file, is_unpacked, offset, length, url, time, status, digest,
        is_revisit, problem, method, posted, exact, loose, place)""",
    "CREATE TABLE pages (file, url, time, is_listed, notes, key)",
    "CREATE TABLE faults (file, text)",
    *(f"CREATE INDEX by_{key} ON entries ({key}, time)" for key in ("exact", "loose", "place")),
    "CREATE INDEX by_digest ON entries (digest) WHERE NOT is_revisit",
    "CREATE INDEX by_key ON pages (key)",
    *(f"CREATE INDEX {name}_by_file ON {name} (file)" for name in ("entries", "pages", "faults")),
]
_LOGINS = ["CREATE TABLE logins (file, site, evidence, since, PRIMARY KEY (file, site, evidence))"]
_BATCH = 2000
_LATER, _EARLIER = 150, 50


class Problem(IntEnum):
    NONE = 0
    NO_RESPONSE = 1
    """The request failed when the page was recorded."""
    TOO_LARGE = 2
    DAMAGED = 3


@dataclass
class Entry:
    file: int
    is_unpacked: bool
    """The offset is into the file's decompressed copy."""
    offset: int
    length: int
    url: str
    time: float
    status: int
    digest: str
    is_revisit: bool = False
    problem: Problem = Problem.NONE
    method: str = "GET"
    posted: bytes = b""


_ENTRY = ", ".join(field.name for field in fields(Entry))


@dataclass
class Page:
    file: int
    url: str
    time: float | None
    is_listed: bool
    """True if the archive lists it as a page, False if we guessed."""
    notes: bytes = b""


class ArchiveIndex:
    def __init__(self, path: Path) -> None:
        self.database = Database(path, [_SCHEMA, _LOGINS])
        self.database.query("PRAGMA synchronous = NORMAL")

    def files(self) -> dict[str, tuple[int, str]]:
        """The id and version of each indexed file, by key."""
        rows = self.database.query("SELECT key, id, version FROM files")
        return {key: (number, version) for key, number, version in rows}

    def key_of(self, file: int) -> str:
        return str(self.database.query("SELECT key FROM files WHERE id = ?", file)[0][0])

    def remove(self, file: int) -> None:
        with self.database.writing() as connection:
            for table in ("entries", "pages", "faults", "logins"):
                connection.execute(f"DELETE FROM {table} WHERE file = ?", [file])
            connection.execute("DELETE FROM files WHERE id = ?", [file])

    def faults(self) -> list[str]:
        query = "SELECT key || ': ' || text FROM faults JOIN files ON file = id"
        return [row[0] for row in self.database.query(query)]

    def near(self, key: Literal["exact", "loose", "place"], value: int, time: float) -> list[Entry]:
        """Entries with this key: those from `time` on, then earlier ones, nearest first."""
        query = f"SELECT {_ENTRY} FROM entries WHERE {key} = ? AND time"
        rows = self.database.query(f"{query} >= ? ORDER BY time LIMIT ?", value, time, _LATER)
        rows += self.database.query(
            f"{query} < ? ORDER BY time DESC LIMIT ?", value, time, _EARLIER
        )
        return [Entry(*row) for row in rows]

    def original(self, digest: str) -> Entry | None:
        query = f"SELECT {_ENTRY} FROM entries WHERE digest = ? AND NOT is_revisit"
        rows = self.database.query(f"{query} AND NOT problem LIMIT 1", digest)
        return Entry(*rows[0]) if rows else None

    def pages_at(self, key: int) -> list[Page]:
        """The visits to a page, newest first."""
        query = "SELECT file, url, time, is_listed, notes FROM pages WHERE key = ?"
        return [Page(*row) for row in self.database.query(f"{query} ORDER BY time DESC", key)]

    def login_evidence(self, file: int, site: str, time: float) -> int:
        query = "SELECT max(evidence) FROM logins WHERE file = ? AND site = ? AND since <= ?"
        return int(self.database.query(query, file, site, time)[0][0] or 0)

    def page_urls(self) -> Iterator[list[str]]:
        last, query = 0, "SELECT rowid, url FROM pages WHERE rowid > ? ORDER BY rowid LIMIT ?"
        while rows := self.database.query(query, last, _BATCH):
            last = rows[-1][0]
            yield [row[1] for row in rows]


class FileIndex:
    """Adds one file's entries to the index, within a transaction."""

    def __init__(self, connection: sqlite3.Connection, key: str, version: str) -> None:
        self._run = connection.execute
        self.id = self._run("INSERT INTO files VALUES (NULL, ?, ?)", [key, version]).lastrowid or 0
        self.faults = 0

    def add_entry(self, entry: Entry, *keys: int) -> None:
        row = [*vars(entry).values(), *keys]
        self._run(f"INSERT INTO entries VALUES ({', '.join('?' * len(row))})", row)

    def add_page(self, page: Page, key: int) -> None:
        self._run("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)", [*astuple(page), key])

    def add_login(self, site: str, evidence: int, since: float) -> None:
        self._run(
            "INSERT INTO logins VALUES (?, ?, ?, ?) ON CONFLICT (file, site, evidence) "
            "DO UPDATE SET since = min(since, excluded.since)",
            [self.id, site, evidence, since],
        )

    def add_fault(self, text: str) -> None:
        self.faults += 1
        self._run(
            "INSERT INTO faults VALUES (?, ?)", [self.id, text.encode(errors="replace").decode()]
        )

    def drop_guessed_pages(self) -> None:
        """Remove the file's guessed pages, if it lists any pages itself."""
        if self._run("SELECT 1 FROM pages WHERE file = ? AND is_listed", [self.id]).fetchone():
            self._run("DELETE FROM pages WHERE file = ? AND NOT is_listed", [self.id])
