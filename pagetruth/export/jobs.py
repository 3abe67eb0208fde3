"""Running each of an export's jobs once, however often the export is started.

A job is named by a hash of all that decides its bytes, and leaves three things in the work folder:

    claims/NAME   the files that it is about to write to the output
    parts/NAME/   what a later step needs from it
    done/NAME     its result, written last
"""

import functools
import hashlib
import sqlite3
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from pagetruth.export.output import Output
from pagetruth.records.errors import StorageError
from pagetruth.store.batch import in_threads
from pagetruth.store.pool import Pool
from pagetruth.store.progress import progress


class Job(NamedTuple):
    name: str
    size: int
    """For the progress bar."""
    content: bytes


class Done(NamedTuple):
    result: bytes = b""
    parts: Collection[str] = ()
    """The files in its folder that are not for the output."""


Work = Callable[[bytes, Path], Done]
"""Takes a job's content, and an empty folder to write to."""


class Jobs:
    def __init__(
        self, database: sqlite3.Connection, output: Output, pool: Pool, context: bytes
    ) -> None:
        """`context` is what all jobs depend on, besides their content."""
        self._database, self._output, self._pool = database, output, pool
        self._context = hashlib.sha256(context).digest()
        self._earlier = self._names_in("done/")
        database.execute("CREATE TABLE jobs (name PRIMARY KEY, kind, content)")

    def run(
        self, kind: str, work: Work, contents: Iterable[tuple[int, bytes]], description: str
    ) -> list[str]:
        """They take the place of all earlier jobs of this kind. Returns their names, in order."""
        self._database.execute("DELETE FROM jobs WHERE kind = ?", (kind,))
        sizes = {}
        for size, content in contents:
            name = f"{kind}-{hashlib.sha256(self._context + content).hexdigest()[:24]}"
            self._database.execute("INSERT INTO jobs VALUES (?, ?, ?)", (name, kind, content))
            sizes[name] = size
        done = self._names_in(f"done/{kind}-")
        self._forget(done - sizes.keys())
        if reused := sum(sizes[name] for name in done & self._earlier & sizes.keys()):
            total = sum(sizes.values())
            print(f"{description}: an earlier run did {reused:,} of {total:,}.", file=sys.stderr)
        self._earlier -= sizes.keys()
        # The largest first, so that no worker is left alone with one at the end.
        due = sorted((name for name in sizes if name not in done), key=lambda name: -sizes[name])
        jobs = (Job(name, sizes[name], self._content_of(name)) for name in due)
        with progress(description, sum(sizes[name] for name in due)) as advance:
            for size in self._pool.map(functools.partial(_run, self._output, work), jobs):
                advance(size)
        return list(sizes)

    def results(self, names: Iterable[str]) -> Iterator[bytes]:
        return in_threads(self._output.work.get, (f"done/{name}" for name in names))

    def publish(self, folder: Path) -> None:
        """Moves the merged files to the output, and removes what only obsolete jobs wrote."""
        files = _files_in(folder)
        name = f"merge-{hashlib.sha256(msgspec.json.encode(files)).hexdigest()[:24]}"
        _publish(self._output, name, folder, files, ())
        current = {name, *(own for (own,) in self._database.execute("SELECT name FROM jobs"))}
        if obsolete := self._names_in("claims/") - current:
            self._forget(obsolete)
            self._database.execute("CREATE TABLE strays (file PRIMARY KEY)")
            self._database.executemany("REPLACE INTO strays VALUES (?)", self._claims(obsolete))
            self._database.executemany("DELETE FROM strays WHERE file = ?", self._claims(current))
            strays = (file for (file,) in self._database.execute("SELECT file FROM strays"))
            self._output.remove(strays)

    def discard(self) -> None:
        self._forget(names := self._names_in("claims/"))
        self._output.remove(file for (file,) in self._claims(names))
        self._output.discard_work()

    def _forget(self, names: Iterable[str]) -> None:
        """Before their files are overwritten or removed."""
        list(in_threads(self._output.work.delete, (f"done/{name}" for name in names)))

    def _claims(self, names: Iterable[str]) -> Iterator[tuple[str]]:
        for claim in in_threads(self._output.work.get, (f"claims/{name}" for name in names)):
            yield from ((file,) for file in msgspec.json.decode(claim))

    def _content_of(self, name: str) -> bytes:
        found = self._database.execute("SELECT content FROM jobs WHERE name = ?", (name,))
        return bytes(found.fetchone()[0])

    def _names_in(self, prefix: str) -> set[str]:
        return {key.partition("/")[2] for key in self._output.work.keys(prefix)}


def part_key(job: str, part: str) -> str:
    return f"parts/{job}/{part}"


def _run(output: Output, work: Work, job: Job) -> int:
    try:
        with output.scratch() as name:
            done = work(job.content, folder := Path(name))
            files = [file for file in _files_in(folder) if file not in done.parts]
            _publish(output, job.name, folder, files, done.parts)
    except OSError as error:
        raise StorageError(f"Cannot write to {output.place}: {error.strerror or error}") from error
    output.work.put(f"done/{job.name}", done.result)
    return job.size


def _publish(
    output: Output, job: str, folder: Path, files: list[str], parts: Collection[str]
) -> None:
    output.work.put(f"claims/{job}", msgspec.json.encode(files))
    moves = [(output.files, file, file) for file in files]
    moves += [(output.work, part_key(job, part), part) for part in parts]
    list(in_threads(lambda move: move[0].move_in(move[1], folder / move[2]), moves))


def _files_in(folder: Path) -> list[str]:
    return sorted(f.relative_to(folder).as_posix() for f in folder.rglob("*") if f.is_file())
