"""Scrapy's scheduler, fed from the frontier."""

import asyncio
import contextlib
import math
import os
import sys
import time
from collections import deque
from typing import Any, Self, cast

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from crawler.capacity import Throttle
from crawler.frontier.base import LEASE_SECONDS, Lease
from crawler.items import PageItem
from crawler.signals import lease_ended
from crawler.spiders.dom import DomSpider
from pagestore.errors import StorageError

_POLL_SECONDS = 0.1
_COUNT_SECONDS = 1
_PAGES_IN_PIPELINES = 2
_LONGEST_STREAK = 8
"""A host's pages in a row share its cached files. Then the other hosts get their turn."""


class FrontierScheduler(BaseScheduler):
    """Scrapy's scheduler methods cannot wait, so a task leases in a thread and feeds the engine.

    A lease is held until its page has left the pipelines. Bounding the leases held therefore
    bounds the screenshots in memory, however slow the store is.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast(DomSpider, crawler.spider)
        self._run = self._spider.run
        self._ready: deque[Request] = deque()
        self._held = self._run.leases
        self._streaks: dict[str, int] = {}
        """By token: how many pages of its host came just before."""
        self._warm: dict[str, int] = {}
        """The hosts whose pages have just ended, and whose files a tab has cached."""
        self._changed = asyncio.Event()
        self._tasks: list[asyncio.Future[None]] = []
        self._closed = False
        self._throttle = Throttle()
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._forget, lease_ended)
        crawler.signals.connect(self._finish_dropped, signals.item_dropped)
        crawler.signals.connect(self._abort, signals.item_error)
        crawler.signals.connect(self._abort, signals.spider_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def has_pending_requests(self) -> bool:
        """Only the feeding task can tell that the frontier is finished; it then ends the run."""
        return True

    def enqueue_request(self, request: Request) -> bool:
        self._ready.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._ready.popleft() if self._ready else None

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close())

    def _start(self) -> None:
        self._tasks = [asyncio.ensure_future(self._feed())]
        self._renewing = self._run.in_background(self._renew_for_ever())

    async def _feed(self) -> None:
        reason = "error"
        try:
            reason = await self._feed_until_finished()
        except Exception as error:
            self._run.abort(error)
        if not self._closed:
            # Not awaited, because closing waits for this task.
            self._closing = asyncio.ensure_future(
                self._crawler.engine.close_spider_async(reason=reason)
            )

    async def _feed_until_finished(self) -> str:
        run, counted_at = self._run, -math.inf
        while not (self._closed or run.error):
            self._changed.clear()
            # Read first: seeds may arrive while the counts are taken.
            expects_more = run.seeding or run.has_lists_to_come or run.arguments.waits
            allowance = self._allowance()
            await self._lease(min(self._most_held(), allowance))
            is_idle = not (self._held or self._ready)
            if is_idle and allowance <= 0 and not run.seeding:
                return "budget"
            may_end = is_idle and not expects_more
            if may_end or time.monotonic() - counted_at > _COUNT_SECONDS:
                counted_at = time.monotonic()
                run.tally.frontier = await run.call(run.frontier.counts)
                if may_end and await self._is_finished():
                    return "finished"
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _POLL_SECONDS)
        return "error"

    def _most_held(self) -> int:
        if fixed := self._run.config.concurrency:
            return fixed + _PAGES_IN_PIPELINES
        return self._throttle.update(len(self._held))

    def _allowance(self) -> int:
        """How many more pages the run's budget lets it finish."""
        arguments, tally = self._run.arguments, self._run.tally
        if arguments.max_time is not None and tally.seconds >= arguments.max_time:
            return 0
        if arguments.parent not in {None, os.getppid()}:
            return 0
        return (arguments.max_pages or sys.maxsize) - tally.done

    async def _lease(self, most_held: int) -> None:
        run, room = self._run, most_held - len(self._held)
        if room > 0 and not self._ready and not self._crawler.engine.needs_backout():
            warm, self._warm = self._warm, {}
            only_urgent = run.arguments.only_requested
            for lease in await run.call(run.frontier.lease, room, only_urgent, list(warm)):
                self._held[lease.token] = lease
                self._streaks[lease.token] = warm.pop(lease.entry.address.host, 0)
                if not self._closed:
                    self._crawler.engine.crawl(self._spider.request_for(lease))

    async def _is_finished(self) -> bool:
        if self._run.arguments.only_requested:
            return not await self._run.call(self._run.frontier.urgent)
        return self._run.tally.frontier.finished

    async def _renew_for_ever(self) -> None:
        """It never backs off: after an outage, leases must be renewed before they are reaped."""
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with contextlib.suppress(StorageError):
                await asyncio.to_thread(self._run.frontier.renew, list(self._held.values()))

    async def _close(self) -> None:
        self._closed = True
        await asyncio.gather(*self._tasks)
        if self._tasks:
            self._renewing.cancel()
        try:
            for lease in self._held.values():
                await asyncio.to_thread(self._run.frontier.release, lease)
            await asyncio.to_thread(self._run.frontier.requeue, self._run.to_requeue)
            self._run.tally.frontier = await asyncio.to_thread(self._run.frontier.counts)
        except Exception as error:  # the leases will expire instead
            self._run.abort(error)

    def _forget(self, lease: Lease) -> None:
        self._held.pop(lease.token, None)
        if (streak := self._streaks.pop(lease.token, 0) + 1) < _LONGEST_STREAK:
            self._warm[lease.entry.address.host] = streak
        self._changed.set()

    async def _finish_dropped(self, item: Any) -> None:
        """A pipeline of the user's own may drop a page; its lease must still end."""
        if isinstance(item, PageItem) and not self._run.error:
            await self._run.call(self._run.frontier.finish, item.lease)
            self._forget(item.lease)

    def _abort(self, failure: Failure, spider: Spider) -> None:
        assert failure.value is not None
        self._run.abort(failure.value)
