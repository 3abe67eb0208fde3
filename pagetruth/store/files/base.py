from collections.abc import Iterator
from pathlib import Path
from typing import IO, Protocol

from pagetruth.records.errors import StorageError


class MissingFileError(StorageError):
    pass


class FileStore(Protocol):
    """Bytes under slash-separated keys. Methods block, and may be called from any thread."""

    @property
    def location(self) -> str:
        """Where the store is, as a user would type it."""

    def provision(self) -> bool:
        """Create the store if it is missing, and say whether it was."""

    def check(self) -> None:
        """Raise StorageError unless a crawl can write to it and read from it."""

    def put(self, key: str, data: bytes) -> None:
        """Write durably and atomically."""

    def move_in(self, key: str, file: Path) -> None:
        """Like `put`, for a file of any size. A folder takes it from its own file system only."""

    def get(self, key: str) -> bytes:
        """Raises MissingFileError if there is no such key."""

    def open(self, key: str) -> IO[bytes]:
        """Like `get`, for reading parts of a large file."""

    def has(self, key: str) -> bool:
        """May be up to a minute late in seeing another process's deletion."""

    def keys(self, prefix: str) -> Iterator[str]:
        """Every key that starts with `prefix`."""

    def versions(self, prefix: str) -> dict[str, str]:
        """The same keys, each with a text that changes when its file does."""

    def delete(self, key: str) -> None:
        """Remove a key, if it is there."""
