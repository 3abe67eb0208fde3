"""A versioned SQLite file that threads and processes can share."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pagetruth.records.errors import StorageError
from pagetruth.store.sqlite_files import BUSY_SECONDS, ReadOnlyFile, Schema, connect


class Database:
    """`migrations[n]` holds the statements that take the file from version n to n + 1.

    SQL can call the `functions` by name. `setup` is run on the connection that writes.
    If it `is_lazy`, the file is not created, migrated or changed until something is written.
    """

    def __init__(
        self,
        path: Path,
        migrations: Sequence[Sequence[str]],
        functions: Sequence[Callable[[Any], Any]] = (),
        *,
        setup: Sequence[str] = (),
        is_lazy: bool = False,
    ) -> None:
        self.path = path
        self._schema = Schema(path, migrations, functions)
        self._setup = setup
        self._lock = threading.Lock()
        self._reader = ReadOnlyFile(self._schema, self._lock)
        self._writer: sqlite3.Connection | None = None
        if not is_lazy:
            self._open_for_writing()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            yield self._writer or self._reader.connection()

    @contextlib.contextmanager
    def reading_apart(self) -> Iterator[sqlite3.Connection]:
        """For long queries: once it has been written to, they keep no other thread waiting."""
        if not self._writer:
            with self.reading() as shared:
                yield shared
            return
        with self._explained(), contextlib.closing(connect(self.path)) as own:
            own.execute("BEGIN")
            yield own

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which holds the write lock from its start."""
        connection = self._writer or self._open_for_writing()
        with self._lock, self._explained(), connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def query(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            if self._writer:
                return self._writer.execute(query, values).fetchall()
            return self._reader.query(query, values)

    def change(self, statement: str, values: Sequence[object] | Mapping[str, object] = ()) -> int:
        """A transaction of one statement. Returns how many rows it changed."""
        with self.writing() as connection:
            return connection.execute(statement, values).rowcount

    def close(self) -> None:
        with self._lock, self._explained():
            self._reader.close()
            if self._writer:
                self._writer.close()

    def _open_for_writing(self) -> sqlite3.Connection:
        ReadOnlyFile.close_all(self.path)
        with self._lock, self._explained():
            if not self._writer:
                self._reader.close()
                self.path.parent.mkdir(parents=True, exist_ok=True)
                connection = self._schema.configure(connect(self.path))
                _use_write_ahead_log(connection)
                self._schema.migrate(connection)
                # Only now, since building an index of millions of rows sorts them all.
                for statement in ("PRAGMA temp_store = MEMORY", *self._setup):
                    connection.execute(statement)
                self._writer = connection
            return self._writer

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StorageError(f"Cannot use {self.path}: {error}") from error


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # Changing the journal mode ignores the busy timeout when two processes start together.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
