"""Hiding an export until it is complete."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from pagetruth.export.report import SUMMARY
from pagetruth.records.errors import InputError, StorageError
from pagetruth.store.processes import is_running

_STAGING = re.compile(r"\.unfinished-(\d+)")


@contextlib.contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yields a hidden folder inside the target, whose contents move up at the end."""
    staging = target / f".unfinished-{os.getpid()}"
    try:
        is_new = not target.exists()
        if not is_new:
            _clear(target)
        staging.mkdir(parents=True)
        try:
            yield staging
            os.sync()
            for entry in sorted(staging.iterdir(), key=lambda entry: entry.name == SUMMARY):
                entry.rename(target / entry.name)
        finally:
            shutil.rmtree(staging)
            if is_new and not any(target.iterdir()):
                target.rmdir()
    except OSError as error:
        raise StorageError(f"Cannot write to {target}: {error.strerror or error}") from error


def final_place(folder: Path) -> Path:
    """Where the files written to `folder` will lie in the end, as an absolute path."""
    return (folder.parent if _STAGING.fullmatch(folder.name) else folder).resolve()


def _clear(target: Path) -> None:
    """Remove what a killed export left, and nothing else."""

    def is_abandoned(entry: Path) -> bool:
        found = _STAGING.fullmatch(entry.name)
        return found is not None and (int(found[1]) == os.getpid() or not is_running(int(found[1])))

    if not target.is_dir() or not all(map(is_abandoned, target.iterdir())):
        raise InputError(f"{target} is not an empty folder. Name a new one, or empty it.")
    for entry in target.iterdir():
        shutil.rmtree(entry)
