"""What checking and repairing a store need from the packages above it."""

from collections.abc import Iterator
from typing import Protocol

from pagetruth.records.ids import CaptureId
from pagetruth.records.record import Record
from pagetruth.records.rows import PageRow


class CrawlState(Protocol):
    """The frontier and its workers."""

    def is_running(self) -> bool: ...

    def has_leases(self) -> bool: ...

    def state_of(self, page_id: str) -> str | None:
        """Such as "leased", or None for a page that the frontier does not know."""

    def finished_ids(self) -> Iterator[str]: ...

    def requeue(self, page_id: str) -> None: ...

    def recapture(self, row: PageRow) -> None:
        """Queue the row's page again, even if the frontier has lost it."""

    def row_for(self, capture_id: CaptureId, record: Record, packed: bool) -> PageRow:
        """The row that the crawl would have written for the record."""


class ArchiveChecker(Protocol):
    def check(self, key: str) -> None:
        """Raises DamagedCaptureError or MissingFileError."""

    def stray_bodies(self) -> Iterator[str]: ...
