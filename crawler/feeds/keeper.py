"""Keeping each page's items as they leave the pipelines, and giving them back for a feed."""

import io
import logging
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from crawler.downloader.messages import ROW_ID, CaptureResponse, lease_of
from crawler.extensions.feeds import element_items
from crawler.feeds.packing import packed, unpacked
from crawler.items import ElementItem
from crawler.run.attempt import Attempt
from crawler.run.outages import Outages
from pagetruth.net.failures import DeferPage
from pagetruth.records.errors import DamagedCaptureError, StorageError
from pagetruth.records.record import decode_record
from pagetruth.records.rows import PageRow
from pagetruth.store.feeds.journal import Journal, Kept
from pagetruth.store.files import FileStore, MissingFileError

logger = logging.getLogger("pagetruth")

_SOURCE = "pagetruth_source"
"""In a request's meta: the id of the stored page whose callback it descends from."""


class SourceMiddleware(BaseSpiderMiddleware):
    """A rerun does not repeat the requests that a stored page led to, so their items are its."""

    def get_processed_request(self, request: Request, response: Response | None) -> Request:
        spider: Any = self.crawler.spider
        if response and response.request and not spider.stores(request):
            if isinstance(response, CaptureResponse) and spider.stores(response.request):
                stored = response.stored
                request.meta[_SOURCE] = stored.row.id if stored else response.meta[ROW_ID]
            elif _SOURCE in response.meta:
                request.meta[_SOURCE] = response.meta[_SOURCE]
        return request


@dataclass(kw_only=True)
class ItemKeeper:
    """Elements are made from the stored record again, unless the user's code may change them."""

    journal: Journal
    store: FileStore
    outages: Outages
    takes_elements: bool
    changes_elements: bool
    series: list[str] = field(default_factory=list)
    """The feeds that get each capture in the first run that ends after it."""
    streamed: set[str] | None = None
    """With a stream among the feeds, the pages that it has got in this run."""

    def __post_init__(self) -> None:
        self._in_hand: dict[str, bytearray] = {}
        self._loose = tempfile.TemporaryFile()  # noqa: SIM115
        self._counts = Counter[str]()

    async def has(self, row: PageRow) -> bool:
        return await self.outages.call(self.journal.kept, row.id) is not None

    async def begin(self, attempt: Attempt, row: PageRow) -> None:
        """Its items are durable before its lease ends."""
        await self.outages.call(self.journal.begin, row.id, self.series)
        self._in_hand[attempt.lease.token] = bytearray()
        attempt.cleanup.push_async_callback(self._finish, attempt, row.id)
        if self.streamed is not None:
            self.streamed.add(row.id)

    async def keep(self, item: Any, request: Request | None) -> None:
        lease = request and lease_of(request)
        if lease and lease.token in self._in_hand:
            if self.changes_elements or not isinstance(item, ElementItem):
                self._in_hand[lease.token] += packed(item)
        elif request and _SOURCE in request.meta:
            await self.outages.call(self.journal.add, request.meta[_SOURCE], packed(item))
        else:
            self._loose.write(packed(item))

    def loose_items(self) -> Iterator[Any]:
        """Those of no stored page. They come of `start`, which each run does anew."""
        self._loose.seek(0)
        return unpacked(self._loose)

    @property
    def has_loose_items(self) -> bool:
        return self._loose.seek(0, io.SEEK_END) > 0

    def items_of(self, row: PageRow) -> list[Any]:
        kept, items = self.journal.kept(row.id), list[Any]()
        wants_elements = self.takes_elements and bool(row.record)
        self._counts["captures"] += bool(row.record)
        if wants_elements and not self.changes_elements and not (kept and kept.has_elements):
            items += self.elements_of(row)
        elif row.record and not (kept and kept.has_elements >= wants_elements):
            self._counts["not kept"] += 1
        own = unpacked(io.BytesIO(kept.items if kept else b""))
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

    async def _finish(self, attempt: Attempt, page: str) -> None:
        items = bytes(self._in_hand.pop(attempt.lease.token, b""))
        if not (attempt.retry or attempt.is_taken_over or isinstance(attempt.error, DeferPage)):
            kept = Kept(items, self.takes_elements and self.changes_elements)
            await self.outages.call(self.journal.finish, page, kept)
