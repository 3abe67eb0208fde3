"""Saves each page's items as they leave the pipelines, and reads them back for a feed."""

import io
import logging
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request

from crawler.downloader.messages import SOURCE, lease_of
from crawler.extensions.feeds import element_items
from crawler.items import ElementItem
from crawler.run.attempt import Attempt
from crawler.run.outages import Outages
from pagetruth.net.failures import DeferPage
from pagetruth.records.errors import DamagedCaptureError, StorageError
from pagetruth.records.record import decode_record
from pagetruth.records.rows import PageRow
from pagetruth.store.feeds.journal import Journal, Kept
from pagetruth.store.feeds.packing import packed, unpacked
from pagetruth.store.files import FileStore, MissingFileError

logger = logging.getLogger("pagetruth")


@dataclass(kw_only=True)
class ItemKeeper:
    """Elements are made from the stored record again, unless the user's code may change them."""

    journal: Journal
    store: FileStore
    outages: Outages
    takes_elements: bool
    changes_elements: bool
    packages: set[str]
    """Those whose item classes are the user's own, even if they are installed."""
    series: list[str] = field(default_factory=list)
    """The feeds that get each capture in the first run that ends after it."""
    streamed: set[str] | None = None
    """With a stream among the feeds, the pages that it has got in this run."""

    def __post_init__(self) -> None:
        self._in_hand: dict[str, tuple[str, bytearray]] = {}
        """By lease token: the page's id, and its items that are not in the journal yet."""
        self._loose = tempfile.TemporaryFile()  # noqa: SIM115
        self._counts = Counter[str]()

    async def has(self, row: PageRow) -> bool:
        return await self.outages.call(self.journal.kept, row.id) is not None

    async def begin(self, attempt: Attempt, row: PageRow) -> None:
        """Its items are durable before its lease ends."""
        await self.outages.call(self.journal.begin, row.id, self.series)
        self._in_hand[attempt.lease.token] = row.id, bytearray()
        attempt.before_end.push_async_callback(self._finish, attempt)
        if self.streamed is not None:
            self.streamed.add(row.id)

    async def keep(self, item: Any, request: Request | None) -> None:
        lease = request and lease_of(request)
        if lease and lease.token in self._in_hand:
            if self.changes_elements or not isinstance(item, ElementItem):
                self._in_hand[lease.token][1].extend(packed(item))
        elif request and (source := self._in_hand.get(request.meta.get(SOURCE, ""))):
            # Written at once, since a chain of follow-up requests may be long.
            page, earlier = source
            items = bytes(earlier) + packed(item)
            earlier.clear()
            await self.outages.call(self.journal.add, page, items)
        else:
            self._loose.write(packed(item))

    def loose_items(self) -> Iterator[Any]:
        """Those of no stored page. They come of `start`, which each run does anew."""
        self._loose.seek(0)
        return unpacked(self._loose, self.packages)

    @property
    def has_loose_items(self) -> bool:
        return self._loose.seek(0, io.SEEK_END) > 0

    def items_of(self, row: PageRow) -> list[Any]:
        kept, items = self.journal.kept(row.id), list[Any]()
        wants_elements = self.takes_elements and bool(row.record)
        self._counts["captures"] += bool(row.record)
        if wants_elements and not self.changes_elements and not (kept and kept.has_elements):
            items += self.elements_of(row)
        elif row.record and not row.is_added and not (kept and kept.has_elements >= wants_elements):
            self._counts["not kept"] += 1
        own = unpacked(kept.items.splitlines() if kept else (), self.packages)
        return items + [item for item in own if wants_elements or not isinstance(item, ElementItem)]

    def elements_of(self, row: PageRow) -> list[ElementItem]:
        try:
            return list(element_items(row, decode_record(self.store.get(row.record or ""))))
        except (DamagedCaptureError, MissingFileError) as error:
            logger.warning("The feed lacks %s. %s", row.url, error)
            self._counts["damaged"] += 1
            return []

    def check_what_was_read(self) -> None:
        counts, self._counts = self._counts, Counter()
        if counts["damaged"] > max(1, counts["captures"] / 2):
            raise StorageError(f"Most records in {self.store.location} are missing or damaged.")
        if counts["not kept"]:
            logger.warning(
                "The feed lacks items of %s captures, which were not made by this spider with a "
                "feed. Give -a refresh=1s to capture them again.",
                f"{counts['not kept']:,}",
            )

    def close(self) -> None:
        self._loose.close()
        self.journal.close()

    async def _finish(self, attempt: Attempt) -> None:
        page, items = self._in_hand.pop(attempt.lease.token, ("", b""))
        is_deferred = attempt.retry or isinstance(attempt.error, DeferPage)
        if page and not (is_deferred or attempt.is_taken_over):
            kept = Kept(bytes(items), self.takes_elements and self.changes_elements)
            await self.outages.call(self.journal.finish, page, kept)
