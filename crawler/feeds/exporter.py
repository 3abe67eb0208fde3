"""Scrapy's feed exporter, fed from the store when the run ends."""

import asyncio
import contextlib
import itertools
import json
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage
from scrapy.signalmanager import SignalManager
from scrapy.utils.python import global_object_name

from crawler.component import Component
from crawler.feeds import files
from crawler.feeds.keeper import ItemKeeper
from crawler.feeds.kinds import (
    Feed,
    Takes,
    batch_numbers_from,
    feed_of,
    uri_among_files_of,
    without_login,
)
from crawler.items import PageItem
from crawler.run.control import RunControl
from crawler.run.outages import Outages
from pagetruth.records.errors import PagetruthError, StorageError
from pagetruth.records.outcomes import Reason
from pagetruth.records.rows import PageRow
from pagetruth.store.dataset import select, state_folder
from pagetruth.store.feeds import merging
from pagetruth.store.feeds.journal import Journal, Kept, Write
from pagetruth.store.feeds.packing import packed
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.selection import Selection
from pagetruth.store.threads import in_own_thread

logger = logging.getLogger("pagetruth")

Value = TypeVar("Value")
_SCRAPYS = "scrapy.extensions.feedexport.FeedExporter"
_BATCHES_EVERY_SECONDS = 60


class StoreFeeds(Component, FeedExporter):
    """Writes one feed at a time, by setting the `slots` of its base class."""

    def __init__(
        self,
        crawler: Crawler,
        *,
        store: FileStore,
        index: Index,
        control: RunControl,
        outages: Outages,
        has_own_items: bool,
        takes_elements: bool,
        job: str | None,
        waits: bool,
        on_keeper: Callable[[ItemKeeper], None],
    ) -> None:
        if _SCRAPYS in crawler.settings.getdict("EXTENSIONS"):  # the user has chosen an exporter
            raise NotConfigured
        super().__init__(crawler)
        for scheme, storage in self.storages.items():
            if storage is FileFeedStorage:
                self.storages[scheme] = cast(Any, files.StagedFile)  # `store` may be a coroutine
        self._spider = cast(Spider, crawler.spider)
        self._index, self._control = index, control
        self._has_own_items, self._job, self._waits = has_own_items, job, waits
        components = self._users_components()
        maker = self._spider.name if has_own_items else json.dumps(components)
        self._journal = Journal(state_folder(store), maker)
        self._keeper = ItemKeeper(
            journal=self._journal,
            store=store,
            outages=outages,
            takes_elements=takes_elements,
            changes_elements=bool(components),
            packages=self._users_packages(components),
        )
        on_keeper(self._keeper)
        self._own: list[Feed] = []
        self._closing = asyncio.Event()
        self._batches: asyncio.Future[None] | None = None

    def connect(self, manager: SignalManager) -> None:
        manager.connect(self.open_spider, signals.spider_opened)
        manager.connect(self.close_spider, signals.spider_closed)
        manager.connect(self.item_scraped, signals.item_scraped)

    async def open_spider(self, spider: Spider) -> None:  # type: ignore[override]
        super().open_spider(spider)
        try:
            self._own = [feed_of(slot, self._journal, self._job) for slot in self.slots]
            self._keeper.series = [feed.name for feed in self._own if feed.is_series]
            if any(feed.is_stream for feed in self._own):
                self._keeper.streamed = set()
            if any(feed.takes is not Takes.UNSENT for feed in self._own):
                await self._pass_earlier_elements_through_pipelines()
        except Exception as error:
            self._own = []
            self._control.abort(error)
        if self._waits:
            self._batches = self._control.in_background(self._write_batches_until_closing())

    async def item_scraped(self, item: Any, response: Any) -> None:  # type: ignore[override]
        if not isinstance(item, PageItem):
            self._export([item], [feed for feed in self._own if feed.is_stream])
            try:
                await self._keeper.keep(item, getattr(response, "request", None))
            except PagetruthError as error:
                self._control.abort(error)

    async def close_spider(self, spider: Spider) -> None:
        self._closing.set()
        try:
            if self._batches:
                await asyncio.wait([self._batches])
            if self._own and not isinstance(self._control.error, StorageError):
                await self._write(self._own, is_last=True)
        except Exception as error:
            self._control.abort(StorageError(f"The feed was not written; run again. {error}"))
        finally:
            self._keeper.close()

    async def _write_batches_until_closing(self) -> None:
        """A run that waits for work may never end."""
        batched = [f for f in self._own if f.is_series and f.slot.feed_options["batch_item_count"]]
        while not self._closing.is_set():
            if due := [feed for feed in batched if self._journal.unsent(feed.name)]:
                await self._write(due, is_last=False)
                for feed in due:
                    feed.slot.feed_options["store_empty"] = False
                    self._start_at(feed, feed.next_batch)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), _BATCHES_EVERY_SECONDS)

    async def _write(self, feeds: list[Feed], is_last: bool) -> None:
        with contextlib.ExitStack() as stack:
            await in_own_thread(stack.enter_context, self._journal.turn())
            stack.callback(_discard_unfinished, feeds)
            for feed in feeds:
                await self._take_back_open_writes(feed)
            sent = {feed: await self._fill(feed) for feed in feeds}
            for item in self._keeper.loose_items() if is_last else ():
                self._export([item], [feed for feed in feeds if not feed.is_stream])
            await self._store([feed.slot for feed in feeds])
            for feed, pages in sent.items():
                self._journal.mark_sent(feed.name, pages)
                await self._delete_batches_beyond(feed)

    async def _store(self, slots: list[FeedSlot]) -> None:
        self.slots = slots
        await super().close_spider(self._spider)
        if any(name.startswith("feedexport/failed") for name in self.crawler.stats.get_stats()):
            raise StorageError("The log says why.")

    async def _take_back_open_writes(self, feed: Feed) -> None:
        """Their pages count as unsent. Not every storage can delete, so an upload is emptied."""
        for write in self._journal.open_writes(feed.name):
            if feed.file:
                await in_own_thread(files.take_back, write)
            elif uri := uri_among_files_of(feed, write.uri):
                self.filters[uri] = feed.slot.filter
                options = feed.slot.feed_options | {"store_empty": True, "overwrite": True}
                await self._store([self._slot_for(uri, options)])

    async def _fill(self, feed: Feed) -> list[str]:
        """Gives the pages that were unsent, and are no longer once it is stored."""
        options = feed.slot.feed_options
        if feed.is_numbered_on:
            first = next(n for n in itertools.count(1) if not files.exists(self._batch(feed, n)))
            options["store_empty"] &= first == 1
            self._start_at(feed, first)
        elif feed.takes is Takes.ALL and files.COMBINE not in options:
            options[files.COMBINE] = self._note_as_own
        unsent = await in_own_thread(self._journal.unsent, feed.name)
        is_new = feed.file and not merging.has_content(feed.file.path)
        if not feed.is_series or (feed.takes is Takes.ALL_THEN_UNSENT and is_new):
            later = set(
                self._journal.unsent(feed.name, is_finished=False) if feed.is_series else ()
            )
            rows = (row for row in self._rows(feed.takes) if row.id not in later)
        else:
            rows = (page.row for page in map(self._index.get, unsent) if page)
        passed = (self._keeper.streamed if feed.is_stream else None) or set()
        pages = ((row.id, self._keeper.items_of(row)) for row in rows if row.id not in passed)
        waiting = set(unsent)
        async for page, items in _in_thread(pages):
            self._export(items, [feed])
            waiting.discard(page)
        self._keeper.check_what_was_read()
        return [page for page in unsent if page not in waiting]

    def _rows(self, takes: Takes) -> Iterator[PageRow]:
        """Failures too: a page that a pipeline dropped may have items of the user's own."""
        newest = select(self._index, Selection(latest=True)) if takes is Takes.LATEST else ()
        ids = (page.row.capture_id for page in newest)
        latest = {own.page: own.version for own in ids if own.version > 1}
        for page in self._index.pages():
            own = page.row.capture_id
            if own.version >= latest.get(own.page, 1) and page.row.reason is not Reason.DAMAGED:
                yield page.row

    def _export(self, items: list[Any], feeds: list[Feed]) -> None:
        for feed in feeds:
            self.slots = [feed.slot]
            for item in items:
                (slot,) = self.slots
                was_empty = not slot.itemcount
                try:
                    super().item_scraped(item, self._spider)
                except OSError:
                    raise
                except Exception:  # as in Scrapy, one bad item does not cost the feed
                    logger.exception("An item cannot be written to the feed")
                if was_empty and slot.itemcount and feed.is_uploaded_per_run:
                    self._journal.begin_write(feed.name, Write(without_login(slot.uri)))
            (feed.slot,) = self.slots

    def _note_as_own(self, _: Path, new: Path) -> None:
        """A later run may replace it, if that would write all of its items again."""
        if not self._keeper.has_loose_items:
            self._journal.add_document(merging.digest_of(new))

    async def _delete_batches_beyond(self, feed: Feed) -> None:
        """They would repeat captures in a feed that has been replaced by a shorter one."""
        is_replaced = feed.takes is Takes.LATEST and not feed.is_stream
        if is_replaced and feed.slot.feed_options["batch_item_count"]:
            numbers = itertools.count(feed.next_batch)
            await in_own_thread(files.delete_batches, (self._batch(feed, n) for n in numbers))

    def _batch(self, feed: Feed, number: int) -> object:
        """Its storage."""
        return self._first_slot(feed, number).storage

    def _start_at(self, feed: Feed, number: int) -> None:
        feed.slot, feed.first_batch = self._first_slot(feed, number), number

    def _first_slot(self, feed: Feed, number: int) -> FeedSlot:
        options = feed.slot.feed_options
        own = options.setdefault("own_uri_params", options["uri_params"])
        options["uri_params"] = batch_numbers_from(number, own)
        return self._slot_for(feed.slot.uri_template, options)

    def _slot_for(self, uri: str, options: dict[str, Any]) -> FeedSlot:
        everything, self.feeds, self.slots = self.feeds, {uri: options}, []
        super().open_spider(self._spider)
        self.feeds = everything
        return self.slots[0]

    async def _pass_earlier_elements_through_pipelines(self) -> None:
        """Those of captures that were made without a feed, or without these pipelines."""
        if self._has_own_items or not self._keeper.changes_elements:
            return
        rows = (page.row for page in self._index.pages() if page.row.record)
        unseen = (row for row in rows if not self._journal.kept(row.id))
        async for row, items in _in_thread((row, self._keeper.elements_of(row)) for row in unseen):
            if self._control.is_stopping:
                self._own = []  # the feeds are left as they were
                return
            kept = b"".join([await self._through_pipelines(item) for item in items])
            if items:
                await in_own_thread(self._journal.finish, row.id, Kept(kept, True))

    async def _through_pipelines(self, item: Any) -> bytes:
        try:
            return packed(await self.crawler.engine.scraper.itemproc.process_item_async(item))
        except DropItem:
            return b""

    def _users_components(self) -> list[str]:
        """Those that an element passes on its way to a feed."""
        kinds = (self.settings.getdict(kind) for kind in ("SPIDER_MIDDLEWARES", "ITEM_PIPELINES"))
        used = (key for kind in kinds for key, order in kind.items() if order is not None)
        return [key if isinstance(key, str) else global_object_name(key) for key in used]

    def _users_packages(self, components: list[str]) -> set[str]:
        named = [kind for feed in self.feeds.values() for kind in feed.get("item_classes") or ()]
        names = (k if isinstance(k, str) else k.__module__ for k in [type(self._spider), *named])
        return {name.partition(".")[0] for name in [*names, *components]}


def _discard_unfinished(feeds: list[Feed]) -> None:
    for feed in feeds:
        if feed.file:
            feed.file.discard()


async def _in_thread(values: Iterator[Value]) -> AsyncIterator[Value]:
    while (value := await in_own_thread(next, values, None)) is not None:
        yield value
