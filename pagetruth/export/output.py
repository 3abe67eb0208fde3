"""Where an export is written: a folder, which stays hidden until it is complete, or S3."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pagetruth.export.report import SUMMARY
from pagetruth.records.errors import InputError, StorageError
from pagetruth.store.batch import in_threads
from pagetruth.store.files import FileStore, FolderStore, open_store
from pagetruth.store.uris import local_path, scheme_of

_UNFINISHED = ".unfinished"


@dataclass(frozen=True)
class Output:
    place: str
    """Where the files will lie in the end."""
    files: FileStore
    work: FileStore
    """For what only an unfinished export needs."""
    staging: Path | None = None
    """Of a local export."""

    def scratch(self) -> "tempfile.TemporaryDirectory[str]":
        """A folder on this machine, whose files can be moved to `files` or `work`."""
        return tempfile.TemporaryDirectory(dir=self.staging and self.staging / "scratch")

    def remove(self, files: Iterable[str]) -> None:
        list(in_threads(self.files.delete, files))
        for folder, _, _ in os.walk(self.staging / "files", topdown=False) if self.staging else ():
            with contextlib.suppress(OSError):  # not empty
                Path(folder).rmdir()

    def finish(self, summary: bytes, folders: Iterable[str]) -> None:
        """The `folders` are made even if they are empty, where there are folders."""
        if self.staging:
            for folder in folders:
                (self.staging / "files" / folder).mkdir(parents=True, exist_ok=True)
            FolderStore(self.staging, "DIR").put(f"files/{SUMMARY}", summary)
            _reveal(self.staging / "files", Path(self.place))
        else:
            self.files.put(SUMMARY, summary)
        self.discard_work()

    def discard_work(self) -> None:
        for prefix in ("done/", ""):  # first what says that the rest is there
            list(in_threads(self.work.delete, self.work.keys(prefix)))


@contextlib.contextmanager
def opened_output(target: str | Path) -> Iterator[Output]:
    """What an unfinished export has left stays, as long as some of its work is done."""
    if scheme_of(str(target)) == "s3":
        yield _in_bucket(open_store(str(target)))
        return
    folder = local_path(str(target), "DIR must be a folder or s3://bucket/prefix").resolve()
    with _hidden_in(folder) as staging:
        files, work = (FolderStore(staging / name, "DIR") for name in ("files", "work"))
        shutil.rmtree(staging / "scratch", ignore_errors=True)
        (staging / "scratch").mkdir()
        yield Output(str(folder), files, work, staging)


@contextlib.contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yields an empty hidden folder, whose contents move to the target at the end."""
    with _hidden_in(target) as staging:
        shutil.rmtree(staging / "whole", ignore_errors=True)
        (staging / "whole").mkdir()
        yield staging / "whole"
        os.sync()
        _reveal(staging / "whole", target)


def _in_bucket(files: FileStore) -> Output:
    work = open_store(f"{files.location}/{_UNFINISHED}")
    if next(work.keys(""), None):
        files.delete(SUMMARY)
    elif next(files.keys(""), None):
        raise InputError(f"{files.location} is not empty. Name a new prefix, or empty it.")
    work.check()  # now, and not after hours of reading
    return Output(files.location, files, work)


@contextlib.contextmanager
def _hidden_in(target: Path) -> Iterator[Path]:
    staging = target / _UNFINISHED
    try:
        is_new = not target.exists()
        if not is_new and (not target.is_dir() or set(target.iterdir()) - {staging}):
            raise InputError(f"{target} is not an empty folder. Name a new one, or empty it.")
        staging.mkdir(parents=True, exist_ok=True)
        with (staging / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"Another export is writing to {target}.") from None
            try:
                yield staging
            finally:
                if not any(staging.glob("work/done/*")):
                    shutil.rmtree(staging)
                if is_new and not any(target.iterdir()):
                    target.rmdir()
    except OSError as error:
        raise StorageError(f"Cannot write to {target}: {error.strerror or error}") from error


def _reveal(folder: Path, target: Path) -> None:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name == SUMMARY):
        entry.rename(target / entry.name)
