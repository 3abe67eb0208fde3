"""The store's drop folder for seed lists, and the reports on the lists that were read.

Lists are never moved. A report is named after its list's version, so a changed list is read
again. After a crash a list is read from the start, which queues nothing twice.
"""

import contextlib
import hashlib
import re
import time
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import psutil

from pagetruth.store.files import FileStore, FolderStore

FOLDER = "multi-site-csv/"
REPORTS = "meta/lists/"
_STILL_SECONDS = 3
_UNFINISHED = re.compile(r"(^|/)[.~]|(~|\.(tmp|part|partial|filepart|crdownload|swp))$")


class Report(msgspec.Struct, kw_only=True):
    format: int = 1
    list_name: str = msgspec.field(name="list")
    state: Literal["queued", "refused"]
    error: str | None
    warning: str | None = None
    time: datetime
    run: str
    listed: int
    rejected: int
    rejected_lines: list[dict[str, int | str]]


class DroppedList(NamedTuple):
    name: str
    version: str

    @property
    def report_key(self) -> str:
        readable = re.sub(r"[^A-Za-z0-9._-]+", "_", self.name)[:100]
        return f"{REPORTS}{readable}.{hashlib.sha256(ascii(self).encode()).hexdigest()[:12]}.json"


class DropFolder:
    def __init__(self, store: FileStore) -> None:
        self._store = store
        self._reported: set[str] = set()
        self._first_seen: dict[DroppedList, float] = {}

    def uri_of(self, dropped: DroppedList) -> str:
        return f"{self._store.location}/{FOLDER}{dropped.name}"

    def put(self, content: bytes) -> str:
        """Add a list and return its name, which is derived from its content."""
        name = f"upload-{hashlib.sha256(content).hexdigest()[:16]}"
        if not self._lists(name):
            self._store.put(FOLDER + name, content)
        return name

    def find(self, name: str) -> DroppedList | None:
        return next((dropped for dropped in self._lists(name) if dropped.name == name), None)

    def pending(self) -> list[DroppedList]:
        """The lists with no report yet, except those that a local process is still writing."""
        lists = self._lists()
        if any(dropped.report_key not in self._reported for dropped in lists):
            self._reported = set(self._store.keys(REPORTS))
        lists = [dropped for dropped in lists if dropped.report_key not in self._reported]
        if lists and isinstance(self._store, FolderStore):
            writing = _files_being_written()
            lists = [d for d in lists if str(Path(self.uri_of(d)).resolve()) not in writing]
        self._first_seen = {d: self._first_seen.get(d, time.monotonic()) for d in lists}
        return lists

    def is_still(self, dropped: DroppedList) -> bool:
        return time.monotonic() - self._first_seen[dropped] >= _STILL_SECONDS

    def report(self, dropped: DroppedList, report: Report) -> None:
        self._store.put(dropped.report_key, msgspec.json.format(msgspec.json.encode(report)))

    def _lists(self, start: str = "") -> list[DroppedList]:
        versions = self._store.versions(FOLDER + start)
        lists = (
            DroppedList(key.removeprefix(FOLDER), version) for key, version in versions.items()
        )
        return [d for d in lists if d.name[-1:] not in "/" and not _UNFINISHED.search(d.name)]


def _files_being_written() -> set[str]:
    paths: set[str] = set()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            paths.update(f.path for f in process.open_files() if getattr(f, "mode", "w") != "r")
    return paths
