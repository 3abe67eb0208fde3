"""Saving an application's data, and restoring it in place while its server runs.

    python -I -S snapshot.py SAVED DATA

It imports only the standard library, so that as a crawl's `reset` command it starts at once.
"""

import contextlib
import os
import shutil
import sqlite3
import sys
from pathlib import Path

_OF_SQLITE = (".db-journal", ".db-wal", ".db-shm")


def mirror(source: Path, target: Path) -> None:
    """Makes `target` like `source`. A database stays the same file, as a server has it open."""
    target.mkdir(exist_ok=True)
    _own(target, source)
    wanted = {entry.name: entry for entry in _entries(source)}
    for entry in _entries(target):
        # The server may be removing its own temporary files at this moment.
        if entry.name not in wanted and entry.is_dir():
            shutil.rmtree(entry, ignore_errors=True)
        elif entry.name not in wanted:
            entry.unlink(missing_ok=True)
    for name, entry in wanted.items():
        copy = target / name
        if entry.is_dir():
            mirror(entry, copy)
        elif entry.suffix == ".db":
            with contextlib.closing(connect(entry)) as one, contextlib.closing(connect(copy)) as to:
                one.backup(to)
            _own(copy, entry)
        elif not copy.exists() or copy.stat().st_mtime_ns != entry.stat().st_mtime_ns:
            copy.unlink(missing_ok=True)
            shutil.copy2(entry, copy)
            _own(copy, entry)


def connect(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file, timeout=30)
    database.execute("PRAGMA synchronous = OFF")
    return database


def reset_command(saved: Path, data: Path) -> list[str]:
    return [sys.executable, "-I", "-S", __file__, str(saved), str(data)]


def _entries(folder: Path) -> list[Path]:
    return [entry for entry in folder.iterdir() if not entry.name.endswith(_OF_SQLITE)]


def _own(path: Path, like: Path) -> None:
    """Under root, Gitea runs as another user."""
    if not os.geteuid():
        os.chown(path, like.stat().st_uid, like.stat().st_gid)


if __name__ == "__main__":
    mirror(*map(Path, sys.argv[1:]))
