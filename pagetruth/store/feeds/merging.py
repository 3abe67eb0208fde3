"""Joins a feed's existing file and a newly written one. The result replaces the new one."""

import contextlib
import hashlib
import json
import re
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import IO

_QUOTED_CELL = re.compile(rb'(^|[,;\t|])"')


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def append(old: Path, new: Path) -> None:
    if has_content(old):
        with _rewritten(new) as (added, result), old.open("rb") as kept:
            shutil.copyfileobj(kept, result)
            shutil.copyfileobj(added, result)


def add_missing_rows(old: Path, new: Path, is_csv: bool) -> None:
    """The old rows stay, but for one that a kill has torn. A row that is there is not repeated."""
    if not has_content(old):
        return
    with (
        _rewritten(new) as (added, result),
        old.open("rb") as kept,
        contextlib.closing(sqlite3.connect("")) as present,
    ):
        present.execute("CREATE TABLE rows (digest PRIMARY KEY, count) WITHOUT ROWID")
        count = "INSERT INTO rows VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1"
        for row, is_whole in _rows(kept, is_csv):
            if whole := row if is_whole else _completed(row, added, is_csv):
                present.execute(count, _key(whole))
                result.write(whole)
        added.seek(0)
        take = "UPDATE rows SET count = count - 1 WHERE digest = ? AND count > 0"
        for row, _ in _rows(added, is_csv):
            if not present.execute(take, _key(row)).rowcount:
                result.write(row)


def _rows(file: IO[bytes], is_csv: bool) -> Iterator[tuple[bytes, bool]]:
    """Each with whether it has its ending. A CSV cell in quotes may span lines."""
    lines, is_quoted = list[bytes](), False
    for line in file:
        lines.append(line)
        if is_csv and (is_quoted or _QUOTED_CELL.search(line)):
            is_quoted ^= line.count(b'"') % 2 == 1
        if line.endswith(b"\n") and not is_quoted:
            yield b"".join(lines), True
            lines.clear()
    if lines:
        yield b"".join(lines), False


def _completed(last: bytes, added: IO[bytes], is_csv: bool) -> bytes:
    """A last row without its ending: with that if it is all there, and empty if it is torn."""
    if is_csv:
        is_torn = any(row.startswith(last) for row, _ in _rows(added, is_csv))
        return b"" if is_torn else last + b'"' * (last.count(b'"') % 2) + b"\r\n"
    try:
        json.loads(last)
    except ValueError:
        return b"" if last.startswith(b"{") else last + b"\n"
    return last + b"\n"


def _key(row: bytes) -> tuple[bytes]:
    return (hashlib.blake2b(row.rstrip(b"\r\n"), digest_size=16).digest(),)


@contextlib.contextmanager
def _rewritten(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Its content, and a new file under its name."""
    with path.open("rb") as content:
        path.unlink()
        with path.open("wb") as result:
            yield content, result
