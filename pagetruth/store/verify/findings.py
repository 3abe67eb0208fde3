"""Finding what is wrong with a store, without changing it."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from pagetruth.records.errors import DamagedCaptureError, StorageError
from pagetruth.records.ids import CaptureId
from pagetruth.records.rows import IndexedPage
from pagetruth.store.batch import in_batches, in_threads
from pagetruth.store.captures import key_beside, load_capture, load_whole_capture
from pagetruth.store.files import FileStore, MissingFileError
from pagetruth.store.index import Index
from pagetruth.store.pool import Pool, ProcessPool
from pagetruth.store.progress import with_progress
from pagetruth.store.verify.protocols import ArchiveChecker, CrawlState

_Checked = tuple[IndexedPage, StorageError | None]
_RECORD_ENDINGS = (".json", ".json.gz")
_OWN_FILE = re.compile(
    r"data/[^/]+/[0-9a-f]{24}-[^/.]+(\.[st]\d+)?\.(json|json\.gz|html\.gz|warc\.gz|png|jpeg|webp)"
)


class Fault(StrEnum):
    DAMAGED = "captures with a missing or damaged file"
    UNINDEXED = "whole captures without a row"
    STRAY = "files of no capture"
    NO_OUTCOME = "finished URLs without a row"


@dataclass(frozen=True)
class Finding:
    fault: Fault
    id: CaptureId
    keys: tuple[str, ...] = ()
    """Its files. For a capture without a row, only the record."""
    url: str = ""
    is_labelled: bool = False
    detail: str = ""
    lacks_file: bool = False

    def __str__(self) -> str:
        what = self.url or (self.keys[0] if self.keys else self.id)
        return f"{what}: {self.detail}" if self.detail else str(what)


@dataclass(eq=False)
class Inspection:
    """Finds faults. Its steps are generators, so each sees the repairs made during the last."""

    store: FileStore
    index: Index
    crawl: CrawlState
    archives: ArchiveChecker
    pool: Pool = field(default_factory=ProcessPool)

    def __post_init__(self) -> None:
        self.rows = self.captures = self.unknown_to_frontier = 0

    def damaged_captures(self) -> Iterator[Finding]:
        rows = with_progress(self.index.pages(), "Checking rows")
        checked = in_batches(
            self.pool, functools.partial(_checked, self.store, self.archives), rows
        )
        for page, is_known, finding in in_threads(self._check_row, checked):
            self.rows += 1
            self.captures += bool(page.row.record)
            self.unknown_to_frontier += not is_known
            yield from filter(None, [finding])

    def is_mostly_missing(self, lacking: int) -> bool:
        """If so, an unmounted disk or an unfinished copy is likelier than a real loss."""
        if lacking * 2 <= self.captures:
            return False
        return lacking > 1 or not next(self.store.keys("data/"), None)

    def other_faults(self) -> Iterator[Finding]:
        # Both kinds of store list a capture's files together.
        keys = filter(_OWN_FILE.fullmatch, self.store.keys("data/"))
        groups = (tuple(files) for _, files in itertools.groupby(keys, _stem))
        yield from filter(
            None, in_threads(self._check_files, with_progress(groups, "Checking files"))
        )
        # A page's bodies are written before it names them.
        if not (self.crawl.has_leases() and self.crawl.is_running()):
            for key in self.archives.stray_bodies():
                yield Finding(Fault.STRAY, CaptureId.of_file(key), (key,))
        finished = with_progress(self.crawl.finished_ids(), "Checking the frontier")
        yield from filter(None, in_threads(self._check_entry, finished))

    def _check_row(self, checked: _Checked) -> tuple[IndexedPage, bool, Finding | None]:
        page, damage = checked
        own = page.row.capture_id
        is_known = page.row.is_added or self.crawl.state_of(own.page) is not None
        if not damage:
            return page, is_known, None
        about = page.row.url, bool(page.label), str(damage), isinstance(damage, MissingFileError)
        return page, is_known, Finding(Fault.DAMAGED, own, (), *about)

    def _check_files(self, keys: tuple[str, ...]) -> Finding | None:
        own = CaptureId.of_file(keys[0])
        # Before the row, so that a worker that finishes in between is seen one way or the other.
        if self.crawl.state_of(own.page) == "leased" and self.crawl.is_running():
            return None
        page = self.index.get(str(own))
        if page and page.row.record:
            return (
                None
                if _stem(page.row.record) == _stem(keys[0])
                else Finding(Fault.STRAY, own, keys)
            )
        record = next(
            (key for key in keys if key.removeprefix(_stem(key)) in _RECORD_ENDINGS), None
        )
        is_whole = record and not _damage(self.store, self.archives, record)
        if record and is_whole and self._may_take_row(record, page):
            return Finding(Fault.UNINDEXED, own, (record,))
        return Finding(Fault.STRAY, own, keys)

    def _may_take_row(self, key: str, page: IndexedPage | None) -> bool:
        """False if the row has the labels of another capture."""
        if not (page and page.label):
            return True
        return load_capture(self.store, key).record.captured_at == page.row.time

    def _check_entry(self, page_id: str) -> Finding | None:
        return (
            None if self.index.get(page_id) else Finding(Fault.NO_OUTCOME, CaptureId.parse(page_id))
        )


def _checked(store: FileStore, archives: ArchiveChecker, page: IndexedPage) -> _Checked:
    return page, _damage(store, archives, page.row.record) if page.row.record else None


def _damage(store: FileStore, archives: ArchiveChecker, key: str) -> StorageError | None:
    try:
        if archive := load_whole_capture(store, key).record.archive:
            archives.check(key_beside(key, archive))
    except (DamagedCaptureError, MissingFileError) as error:
        return error
    return None


def _stem(key: str) -> str:
    folder, _, name = key.rpartition("/")
    return f"{folder}/{name.partition('.')[0]}"
