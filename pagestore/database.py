"""A versioned SQLite file that threads and processes can share."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pagestore.errors import StorageError

_BUSY_SECONDS = 60


class Database:
    """`migrations[n]` holds the statements that take the file from version n to n + 1.

    They can call the `functions` by name.
    """

    def __init__(
        self,
        path: Path,
        migrations: Sequence[Sequence[str]],
        functions: Sequence[Callable[[Any], Any]] = (),
    ) -> None:
        self.path = path
        self._lock = threading.Lock()
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._connection.row_factory = sqlite3.Row
            self._use_write_ahead_log()
            self._connection.execute("PRAGMA cache_size = -48000")
            for function in functions:
                self._connection.create_function(function.__name__, 1, function)
        self._migrate(migrations)
        # Only now, since building an index of millions of rows sorts them all.
        self.query("PRAGMA temp_store = MEMORY")

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            yield self._connection

    @contextlib.contextmanager
    def reading_apart(self) -> Iterator[sqlite3.Connection]:
        """For long queries: they keep no other thread waiting, and sort on disk."""
        with (
            self._explained(),
            contextlib.closing(sqlite3.connect(self.path, _BUSY_SECONDS)) as own,
        ):
            own.execute("BEGIN")
            yield own

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which holds the write lock from its start."""
        with self.reading() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def query(self, query: str, *values: object) -> list[Any]:
        with self.reading() as connection:
            return connection.execute(query, values).fetchall()

    def close(self) -> None:
        with self.reading() as connection:
            connection.close()

    def _use_write_ahead_log(self) -> None:
        # Changing the journal mode ignores the busy timeout when two processes start together.
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _migrate(self, migrations: Sequence[Sequence[str]]) -> None:
        with self.reading() as connection:
            if self._version(connection, len(migrations)) == len(migrations):
                return
        with self.writing() as connection:
            for statements in migrations[self._version(connection, len(migrations)) :]:
                for statement in statements:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(migrations)}")

    def _version(self, connection: sqlite3.Connection, newest: int) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > newest:
            raise StorageError(
                f"{self.path} has format {version}, and this version reads up to {newest}. "
                "Upgrade Pagetruth."
            )
        return version

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StorageError(f"Cannot use {self.path}: {error}") from error
