"""Scrapy's scheduler, fed from the frontier."""

import asyncio
import contextlib
import math
import os
import sys
import time
from typing import Any, Protocol

from scrapy import Request, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.dupefilters import RFPDupeFilter
from scrapy.signalmanager import SignalManager
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.internet.defer import Deferred

from crawler.component import Component
from crawler.config.arguments import Arguments
from crawler.config.settings import Config
from crawler.downloader.messages import detach, lease_of
from crawler.run.attempt import Attempt
from crawler.run.control import RunControl
from crawler.run.dispatch import Dispatcher
from crawler.run.leases import LeaseOwner
from crawler.run.outages import Outages
from crawler.run.own_requests import OwnRequests
from crawler.run.seeding import Seeder
from crawler.run.stats import RunStats
from crawler.run.unfinished import UnfinishedPages
from crawler.run.watch import ComponentWatch
from crawler.scrapy_internals import wake
from pagetruth.browser.login.waiting import WaitingForLogin
from pagetruth.browser.throttle import Throttle
from pagetruth.frontier import Frontier, Lease
from pagetruth.frontier.crawl_state import with_listed_profile
from pagetruth.net.failures import OverloadError
from pagetruth.net.visitor import Visitor
from pagetruth.store.feeds.journal import Journal

_POLL_SECONDS = 0.1
_COUNT_SECONDS = 1
_CLOSING_SECONDS = 60
_PAGES_IN_PIPELINES = 2
_PLAIN_AT_ONCE = 32
_LONGEST_STREAK = 8
"""A host's pages in a row share its cached files. Then the other hosts get their turn."""


class PageSpider(Protocol):
    def request_for(self, lease: Lease) -> Request | None: ...

    def parse_capture(self, response: Any) -> Any: ...

    def stores(self, request: Request) -> bool: ...

    def adopt(self, request: Request, lease: Lease) -> Request: ...


class FrontierScheduler(Component, BaseScheduler):
    """Scrapy's scheduler methods cannot wait, so a task leases in a thread and feeds the engine.

    A lease is held until its page has left the pipelines. Bounding the leases held therefore
    bounds the screenshots in memory, however slow the store is.
    """

    def __init__(
        self,
        *,
        crawler: Crawler,
        spider: PageSpider,
        arguments: Arguments,
        config: Config,
        visitor: Visitor,
        frontier: Frontier,
        seeder: Seeder,
        leases: LeaseOwner,
        waiting: WaitingForLogin,
        stats: RunStats,
        control: RunControl,
        outages: Outages,
        journal: Journal,
    ) -> None:
        self._engine, self._spider, self._arguments = crawler.engine, spider, arguments
        self._visitor, self._frontier, self._seeder = visitor, frontier, seeder
        self._leases, self._waiting = leases, waiting
        self._stats, self._control, self._outages = stats, control, outages
        self._concurrency, seconds = config.concurrency, config.seconds_per_component
        self._watch = ComponentWatch(crawler, leases, control, seconds)
        self._own = OwnRequests(arguments.plan, visitor, spider.stores)
        self._unfinished = UnfinishedPages(journal, outages)
        self._queueing = asyncio.Lock()
        self._dispatcher = Dispatcher(
            crawler, leases, stats, seconds, self._ended, self._own.has_follow_ups
        )
        self._overtime = config.capture.deadline
        """How long follow-up requests may go on after `max_time`."""
        self._seen = _duplicate_filter(crawler)
        self._streaks: dict[str, int] = {}
        """By token: how many pages of its host came just before."""
        self._warm: dict[str, int] = {}
        """The hosts whose pages have just ended, and whose files a tab has cached."""
        self._changed = asyncio.Event()
        self._tasks: list[asyncio.Future[None]] = []
        self._closed = self._is_finished = False
        self._throttle = Throttle()

    def connect(self, manager: SignalManager) -> None:
        manager.connect(self._start, signals.engine_started)

    def has_pending_requests(self) -> bool:
        return not (self._is_finished and self._dispatcher.is_idle) or bool(self._own)

    def enqueue_request(self, request: Request) -> bool:
        if self._dispatcher.accept(request):
            return True
        detach(request)
        if not request.dont_filter and self._seen.request_seen(request):
            self._seen.log(request, self._engine.spider)
            return False
        if request.errback:
            self._dispatcher.wrap_errback(request)
        self._own.add(request)
        self._stats.had_work = True
        self._changed.set()
        return True

    def next_request(self) -> Request | None:
        self._dispatcher.end_finished()
        if self._dispatcher.ready:
            return self._dispatcher.ready.popleft()
        has_room = len(self._engine.downloader.active) < len(self._leases.attempts) + _PLAIN_AT_ONCE
        return self._own.next_plain() if has_room else None

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close(reason))

    def _start(self) -> None:
        background = self._control.in_background
        self._feeding = asyncio.ensure_future(self._feed())
        self._tasks = [background(self._leases.renew_for_ever()), background(self._seeder.seed())]

    async def _feed(self) -> None:
        reason = "error"
        try:
            reason = await self._feed_until_stopped()
        except Exception as error:
            self._control.abort(error)
        if not self._closed:
            # Not awaited, because closing waits for this task.
            self._closing = asyncio.ensure_future(self._engine.close_spider_async(reason=reason))

    async def _feed_until_stopped(self) -> str:
        control, counted_at = self._control, -math.inf
        if (parents := await self._unfinished.load()) and not self._arguments.is_helper:
            await self._outages.call(self._frontier.requeue, parents)
        while not (self._closed or control.error):
            self._changed.clear()
            # Read first: seeds may arrive while the counts are taken.
            expects_more = control.seeding or control.has_lists_to_come or self._arguments.waits
            self._dispatcher.end_finished()
            await self._save_own()
            allowance = self._allowance()
            await self._lease(self._most_held(), allowance)
            is_idle = self._dispatcher.is_idle
            if is_idle and allowance <= 0 and not control.seeding:
                return "budget"
            if self._dispatcher.awaiting_follow_ups and self._is_out_of_time(self._overtime):
                return "budget"
            may_end = is_idle and not expects_more
            if may_end or time.monotonic() - counted_at > _COUNT_SECONDS:
                counted_at = time.monotonic()
                self._stats.count_frontier(await self._outages.call(self._frontier.counts))
            self._set_finished(may_end and await self._is_frontier_finished())
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _POLL_SECONDS)
        return "error"

    def _set_finished(self, is_finished: bool) -> None:
        """The engine then closes the spider, unless `start` or a `spider_idle` handler has more."""
        if is_finished and not self._is_finished:
            wake(self._engine)
        self._is_finished = is_finished

    async def _save_own(self) -> None:
        await self._queue_own_seeds()
        if not self._own.pages_left:
            await self._unfinished.forget_ended()

    async def _queue_own_seeds(self) -> None:
        async with self._queueing:
            while self._own.seeds:
                self._is_finished = False
                plan, pages = self._own.seeds.popitem()
                await self._outages.call(self._frontier.add, pages, plan)

    def _most_held(self) -> int:
        if self._concurrency:
            return self._concurrency + _PAGES_IN_PIPELINES
        return self._throttle.update(len(self._leases.attempts))

    def _allowance(self) -> int:
        """How many more pages the run's budget lets it finish."""
        most = self._arguments.max_pages or sys.maxsize
        return 0 if self._is_out_of_time() else most - self._stats.done

    def _is_out_of_time(self, overtime: float = 0) -> bool:
        limit, parent = self._arguments.max_time, self._arguments.parent
        is_late = limit is not None and self._stats.seconds >= limit + overtime
        return is_late or parent not in {None, os.getppid()}

    async def _lease(self, most_open: int, allowance: int) -> None:
        held, most_held = self._leases.attempts, min(most_open, allowance)
        if self._dispatcher.ready or self._engine.needs_backout():
            return
        # Pages wait for these, so neither those pages nor the budget may hold them back.
        waiting = len(self._dispatcher.awaiting_follow_ups)
        while len(held) - waiting < most_open and (own := self._own.next_follow_up()):
            self._start_own(*own)
        while len(held) < most_held and (
            own := self._own.next_page({attempt.lease.entry.id for attempt in held.values()})
        ):
            if not self._spider.stores(own[1]):
                self._start_own(*own)
            elif self._unfinished.has_failed(own[0]):
                self._own.skip(own[0])
            else:
                self._is_finished = False
                await self._unfinished.begin(own[0])
                if self._closed:
                    return
                self._start_own(*own)
        if (room := most_held - len(held)) <= 0:
            return
        warm, self._warm = self._warm, {}
        only_urgent = self._arguments.only_requested
        for found in await self._outages.call(self._frontier.lease, room, only_urgent, list(warm)):
            lease = with_listed_profile(found, self._visitor)
            if self._closed:
                await self._leases.release([lease])
            elif await self._waiting.holds_back(lease):
                self._changed.set()
            elif self._visitor.can_be(lease.entry.rules.profile):
                self._streaks[lease.token] = warm.pop(lease.entry.address.host, 0)
                self._watch_page(self._dispatcher.start(lease, self._request_for))
            else:
                self._stats.without_credentials.add(lease.entry.id)
                await self._leases.set_aside(lease)
                self._changed.set()

    def _request_for(self, lease: Lease) -> Request | None:
        """A subclass may make its request from scratch."""
        request = self._spider.request_for(lease)
        if request is None or lease_of(request):
            return request
        request.callback = request.callback or self._spider.parse_capture
        return self._spider.adopt(request, lease)

    def _start_own(self, lease: Lease, request: Request) -> None:
        self._is_finished = False
        attempt = self._dispatcher.start(lease, lambda _: self._spider.adopt(request, lease))
        attempt.wants_row = self._spider.stores(request)
        if attempt.wants_row:
            self._watch_page(attempt)

    def _watch_page(self, attempt: Attempt) -> None:
        """What its callback has asked for is durable before its lease ends."""
        self._unfinished.watch(attempt, self._own.pop_parent)
        attempt.before_end.push_async_callback(self._queue_own_seeds)

    async def _is_frontier_finished(self) -> bool:
        if self._arguments.only_requested:
            return not await self._outages.call(self._frontier.urgent)
        if self._stats.frontier.finished and self._waiting.begin_second_round(self._stats.frontier):
            await self._outages.call(self._frontier.resume_postponed)
            return False
        return self._stats.frontier.finished

    def _ended(self, attempt: Attempt) -> None:
        lease = attempt.lease
        if isinstance(attempt.error, OverloadError):
            self._throttle.back_off()
        self._own.ended(attempt)
        if (streak := self._streaks.pop(lease.token, 0) + 1) < _LONGEST_STREAK:
            self._warm[lease.entry.address.host] = streak
        self._changed.set()

    async def _close(self, reason: str) -> None:
        self._closed = True
        if self._tasks:
            await self._feeding
        await self._dispatcher.close()
        for task in self._tasks:
            task.cancel()
        self._seen.close(reason)
        try:
            await self._save_own()
            await self._outages.attempt(
                _CLOSING_SECONDS, self._frontier.requeue, self._leases.to_requeue
            )
            self._stats.count_frontier(
                await self._outages.attempt(_CLOSING_SECONDS, self._frontier.counts)
            )
        except Exception as error:
            self._control.abort(error)
        self._unfinished.close()
        lost = self._waiting.close(self._stats.frontier)
        self._stats.signed_out = self._waiting.entry_ids
        if lost and reason != "shutdown":
            self._control.abort(lost)


def _duplicate_filter(crawler: Crawler) -> Any:
    """Without JOBDIR, with which it would refuse the requests that a resumed run makes again."""
    if (kind := load_object(crawler.settings["DUPEFILTER_CLASS"])) is not RFPDupeFilter:
        return build_from_crawler(kind, crawler)
    is_verbose = crawler.settings.getbool("DUPEFILTER_DEBUG")
    return RFPDupeFilter(debug=is_verbose, fingerprinter=crawler.request_fingerprinter)
