"""Migrating a SQLite file, and reading one without changing a byte in its folder."""

import contextlib
import shutil
import sqlite3
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from pagetruth.records.errors import StorageError

BUSY_SECONDS = 60
_RETRY_PAUSES = (0.01, 0.05, 0.2, 1)
_WHILE_A_WRITER_OPENS = {sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN}


def connect(path: Path | None, options: str = "") -> sqlite3.Connection:
    """Without a path, to a temporary database."""
    uri = f"{path.absolute().as_uri()}?{options}" if path else ""
    return sqlite3.connect(
        uri, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


@dataclass(frozen=True)
class Schema:
    path: Path
    migrations: Sequence[Sequence[str]]
    functions: Sequence[Callable[[Any], Any]]

    def configure(self, connection: sqlite3.Connection) -> sqlite3.Connection:
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA cache_size = -48000")
        for function in self.functions:
            connection.create_function(function.__name__, 1, function)
        return connection

    def is_current(self, connection: sqlite3.Connection) -> bool:
        return self._version(connection) == len(self.migrations)

    def migrate(self, connection: sqlite3.Connection) -> None:
        if self.is_current(connection):
            return
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for statements in self.migrations[self._version(connection) :]:
                for statement in statements:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(self.migrations)}")

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > (newest := len(self.migrations)):
            raise StorageError(
                f"{self.path} has format {version}, and this version reads up to {newest}. "
                "Upgrade Pagetruth."
            )
        return version


class _FileState(NamedTuple):
    stamp: tuple[int, ...]
    """It differs once the file has been written. Empty if there is no file."""
    has_log: bool = False
    is_shared: bool = False
    """The log has its index, through which SQLite keeps readers and writers in step."""


class ReadOnlyFile:
    """Even with `mode=ro`, SQLite creates a log and its index beside the file, or fails to.

    So a file without a log is read as immutable, and opened anew when it changes after all. One of
    an earlier format, or with a log but no index, is read from a temporary copy.
    The caller holds `lock` during each call.
    """

    _all: ClassVar[weakref.WeakSet["ReadOnlyFile"]] = weakref.WeakSet()
    _all_lock = threading.Lock()

    def __init__(self, schema: Schema, lock: threading.Lock) -> None:
        self._schema = schema
        self._path = schema.path
        self._lock = lock
        self._connection: sqlite3.Connection | None = None
        self._state = _FileState(())
        self._is_copy = False
        with self._all_lock:
            self._all.add(self)

    @classmethod
    def close_all(cls, path: Path) -> None:
        """A process maps the log's index once, so a reader's mapping would bar its own writer."""
        with cls._all_lock:
            readers = list(cls._all)
        for reader in readers:
            if reader._state.is_shared and reader._path.resolve() == path.resolve():
                with reader._lock:
                    reader.close()

    def query(self, query: str, values: Sequence[object]) -> list[Any]:
        for pause in _RETRY_PAUSES:
            try:
                rows = self.connection().execute(query, values).fetchall()
                if not self._may_be_torn():
                    return rows
            except sqlite3.Error as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code not in _WHILE_A_WRITER_OPENS and not self._may_be_torn():
                    raise
            self.close()
            time.sleep(pause)
        return self.connection().execute(query, values).fetchall()

    def connection(self) -> sqlite3.Connection:
        is_live = self._state.is_shared and not self._is_copy
        if self._connection and (is_live or self._look() == self._state):
            return self._connection
        self._state = self._look()
        if self._state.has_log and not self._state.is_shared:
            with tempfile.TemporaryDirectory() as folder:
                for ending in ("", "-wal"):
                    shutil.copyfile(self._beside(ending), Path(folder, f"copy{ending}"))
                with contextlib.closing(connect(Path(folder, "copy"))) as source:
                    return self._use_copy_of(source)
        with contextlib.ExitStack() as stack:
            source = stack.enter_context(contextlib.closing(self._connect()))
            if self._schema.is_current(source):
                stack.pop_all()
                return self._use(self._schema.configure(source), is_copy=False)
            # An earlier version's crawl may change it faster than it can be copied.
            if self._connection and self._is_copy and self._state.is_shared:
                return self._connection
            return self._use_copy_of(source)

    def _connect(self) -> sqlite3.Connection:
        if not self._state.stamp:
            return connect(None)
        mode = "readonly_shm=1" if self._state.is_shared else "immutable=1"
        return connect(self._path, f"mode=ro&{mode}")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._is_copy = None, False

    def _use_copy_of(self, source: sqlite3.Connection) -> sqlite3.Connection:
        source.backup(copy := self._schema.configure(connect(None)))
        self._schema.migrate(copy)
        return self._use(copy, is_copy=True)

    def _use(self, connection: sqlite3.Connection, is_copy: bool) -> sqlite3.Connection:
        self.close()
        self._connection, self._is_copy = connection, is_copy
        return connection

    def _may_be_torn(self) -> bool:
        return not self._state.is_shared and self._look() != self._state

    def _look(self) -> _FileState:
        if not (own := _stamp(self._path)):
            return _FileState(())
        log = _stamp(self._beside("-wal"))
        is_shared = bool(log) and self._beside("-shm").exists()
        return _FileState((*own, *log), bool(log and log[0]), is_shared)

    def _beside(self, ending: str) -> Path:
        real = self._path.resolve() if self._path.is_symlink() else self._path
        return real.with_name(real.name + ending)


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        facts = path.stat()
    except FileNotFoundError:
        return ()
    return facts.st_size, facts.st_mtime_ns, facts.st_ino
