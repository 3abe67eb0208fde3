"""The current state of a saved login, shared by one machine's pages, processes and runs."""

import asyncio
import contextlib
import fcntl
import functools
import logging
import os
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path

import msgspec
import platformdirs

from pagetruth.net.credentials import Credentials
from pagetruth.net.login.changes import LoginChanges
from pagetruth.records.errors import StorageError

logger = logging.getLogger("pagetruth")

_KEPT_SECONDS = 30 * 86400
_POLL_SECONDS = 0.02


class SharedLogin:
    """Stores a login's changes in files named by its hash, so a new login starts clean."""

    def __init__(self, given: Credentials) -> None:
        self._path = private_folder() / f"{given.id}.json"
        self._queue = asyncio.Lock()
        self.has_worked = False
        """Until the login has worked once, we cannot know whether the site rotates its tokens."""

    def read(self) -> LoginChanges:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=LoginChanges)
        except (FileNotFoundError, msgspec.DecodeError):
            return LoginChanges()

    def add(self, changes: LoginChanges, start: LoginChanges | None = None) -> None:
        """Save changes. With `start`, keep what others changed since that state was read."""
        if not changes:
            return
        with self._opened(".write") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            now = self.read()
            new = now | (changes if start is None else changes.unless_changed(start, now))
            if new != now:
                with self._opened(".new", os.O_TRUNC) as file:
                    os.write(file, msgspec.json.encode(new))
                self._path.with_suffix(".new").replace(self._path)

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    @contextlib.asynccontextmanager
    async def turn(self, alone: bool = False) -> AsyncIterator[bool]:
        """Wait for the login's lock, and yield whether it is held exclusively."""
        with self._opened(".turn") as turn:
            # The next in line blocks the rest. Otherwise an exclusive waiter would starve.
            async with self._queue:
                with self._opened(".next") as head:
                    await _lock(head, lambda: True)
                    is_alone = await _lock(
                        turn, lambda: alone or not self.has_worked or self.read().rotates
                    )
            yield is_alone

    @contextlib.contextmanager
    def _opened(self, suffix: str, flags: int = 0) -> Iterator[int]:
        try:
            file = os.open(self._path.with_suffix(suffix), os.O_RDWR | os.O_CREAT | flags, 0o600)
        except OSError as error:
            raise StorageError(f"Cannot keep the login's cookies: {error}") from None
        try:
            os.utime(file)
            yield file
        finally:
            os.close(file)


def private_folder() -> Path:
    """The folder for logins. It is in the user's state folder, outside every dataset."""
    return _prepared(platformdirs.user_state_path("pagetruth") / "logins")


@functools.cache
def _prepared(folder: Path) -> Path:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        logger.warning("Renewed cookies are kept for this process only: %s", error)
        return Path(_temporary().name)
    for file in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            last_use = file.with_suffix(".turn") if file.suffix == ".json" else file
            if not last_use.exists() or last_use.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()
    return folder


@functools.cache
def _temporary() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="pagetruth-logins-")


async def _lock(file: int, is_exclusive: Callable[[], bool]) -> bool:
    """Lock the file, and return whether exclusively. `is_exclusive` is asked on each try."""
    while True:
        kind = fcntl.LOCK_EX if is_exclusive() else fcntl.LOCK_SH
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(file, kind | fcntl.LOCK_NB)
            return kind == fcntl.LOCK_EX
        await asyncio.sleep(_POLL_SECONDS)
