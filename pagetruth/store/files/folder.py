import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from stat import S_ISREG
from typing import IO

from pagetruth.records.errors import StorageError
from pagetruth.store.files.base import MissingFileError
from pagetruth.store.processes import is_running

# Files are written here and then renamed, so no reader meets half of one.
_STAGING = ".staging"


class FolderStore:
    def __init__(self, root: Path, named_with: str = "STORE_URI") -> None:
        self.root = root
        self._named_with = named_with

    @property
    def location(self) -> str:
        return str(self.root)

    def provision(self) -> bool:
        missing = not self.root.is_dir()
        with self._explained("create"):
            self.root.mkdir(parents=True, exist_ok=True)
        return missing

    def check(self) -> None:
        self.provision()
        with self._explained("tidy"):
            for staged in (self.root / _STAGING).glob("[0-9]*-*"):
                if not is_running(int(staged.name.partition("-")[0])):
                    staged.unlink(missing_ok=True)
        probe = _staging_key()
        self.put(probe, b"")
        self.delete(probe)

    def put(self, key: str, data: bytes) -> None:
        target, staged = self._path(key), self._path(_staging_key())
        with self._explained("write to"):
            staged.parent.mkdir(parents=True, exist_ok=True)
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                with staged.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                staged.replace(target)
            finally:
                staged.unlink(missing_ok=True)
            _sync(target.parent)

    def move_in(self, key: str, file: Path) -> None:
        target = self._path(key)
        with self._explained("write to"):
            target.parent.mkdir(parents=True, exist_ok=True)
            _sync(file)
            file.replace(target)
            _sync(target.parent)

    def get(self, key: str) -> bytes:
        with self._explained("read from"), self.open(key) as file:
            return file.read()

    def open(self, key: str) -> IO[bytes]:
        with self._explained("read from"):
            try:
                return self._path(key).open("rb")
            except FileNotFoundError:
                raise MissingFileError(f"{self.root} has no file {key}") from None

    def has(self, key: str) -> bool:
        with self._explained("read from"):
            return self._path(key).is_file()

    def keys(self, prefix: str) -> Iterator[str]:
        for folder, _, names in os.walk(self._path(prefix.rpartition("/")[0])):
            for name in sorted(names):
                key = Path(folder, name).relative_to(self.root).as_posix()
                if key.startswith(prefix) and not key.startswith(_STAGING):
                    yield key

    def versions(self, prefix: str) -> dict[str, str]:
        found = {}
        for key in self.keys(prefix):
            with contextlib.suppress(OSError):  # renamed meanwhile
                if S_ISREG((facts := self._path(key).stat()).st_mode):
                    found[key] = f"{facts.st_size} {facts.st_mtime_ns}"
        return found

    def delete(self, key: str) -> None:
        with self._explained("delete from"):
            self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        if key.startswith("/") or ".." in key.split("/"):
            raise MissingFileError(f"{key} is not a key inside the store")
        return self.root / key

    @contextlib.contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(
                f"Cannot {action} the folder {self.root}: {error.strerror}. "
                f"Put that right, or name another with {self._named_with}."
            ) from error


def _staging_key() -> str:
    return f"{_STAGING}/{os.getpid()}-{uuid.uuid4().hex}"


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
