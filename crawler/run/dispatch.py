"""Hands leases to Scrapy as requests, and ends each when Scrapy has done with it."""

import asyncio
import itertools
import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from scrapy import Request
from scrapy.crawler import Crawler

from crawler import signals
from crawler.downloader.messages import (
    CLEANUP,
    IS_STORED,
    LEASE,
    ROW_ID,
    SOURCE,
    STOPWATCH,
    lease_of,
)
from crawler.run.attempt import Attempt
from crawler.run.leases import LeaseOwner
from crawler.run.stats import RunStats
from crawler.run.watch import Errback
from pagetruth.frontier import Lease
from pagetruth.net.failures import DeferPage

logger = logging.getLogger("pagetruth")

_POLL_SECONDS = 0.1


@dataclass(eq=False, repr=False)
class Dispatcher:
    """Scrapy acknowledges nothing, so a lease is over when no queue of its has the request.

    It also lasts until the page's follow-up requests are done, which no frontier can hold.
    """

    crawler: Crawler
    leases: LeaseOwner
    stats: RunStats
    seconds_per_component: float
    on_end: Callable[[Attempt], None]
    has_follow_ups: Callable[[str], bool]

    def __post_init__(self) -> None:
        self._is_closing = False
        self.awaiting_follow_ups: set[str] = set()
        self.ready: deque[Request] = deque()
        self._ending: dict[str, asyncio.Future[None]] = {}

    def start(self, lease: Lease, make_request: Callable[[Lease], Request | None]) -> Attempt:
        attempt = self.leases.take(lease)
        self.stats.note_work_begun()
        try:
            if request := make_request(lease):
                request.meta.setdefault(ROW_ID, lease.entry.id)
                self.crawler.engine.crawl(request)
        except Exception as error:
            error.add_note("in request_for")
            logger.exception("Could not make the request for %s", lease.entry.address.url)
            self.leases.note(attempt, error)
        return attempt

    def accept(self, request: Request) -> bool:
        """False unless it is for a lease in hand, as its first request or a replacement."""
        lease = lease_of(request)
        attempt = lease and self.leases.attempts.get(lease.token)
        if not attempt or attempt.lease.token in self._ending:
            return False
        attempt.error = attempt.fault = None
        self.wrap_errback(request)
        request.meta.update({STOPWATCH: attempt.stopwatch, CLEANUP: attempt.cleanup})
        request.meta[IS_STORED] = lambda: attempt.has_files and attempt.has_row
        request.meta["dont_merge_cookies"] = True  # the browser has the cookies
        self.ready.append(request)
        return True

    def wrap_errback(self, request: Request) -> None:
        request.errback = Errback(self.leases, request.errback, self.seconds_per_component)

    def end_finished(self) -> None:
        busy = {lease.token for request in self._in_progress() if (lease := lease_of(request))}
        for token in self.leases.attempts.keys() - busy - self._ending.keys():
            self._ending[token] = asyncio.ensure_future(self._end(self.leases.attempts[token]))

    @property
    def is_idle(self) -> bool:
        return not (self.leases.attempts or self._ending)

    async def close(self) -> None:
        self._is_closing = True
        while self.ready:
            self.leases.attempt_of(self.ready.pop().meta[LEASE]).note(DeferPage())
        self.end_finished()
        await asyncio.gather(*self._ending.values())

    def _in_progress(self) -> Iterator[Request]:
        engine = self.crawler.engine
        scraping = engine.scraper.slot.active if engine.scraper.slot else ()
        return itertools.chain(self.ready, engine.downloader.active, scraping)

    async def _await_follow_ups(self, attempt: Attempt) -> None:
        token = attempt.lease.token
        while self.has_follow_ups(token) or any(
            request.meta.get(SOURCE) == token for request in self._in_progress()
        ):
            if self._is_closing:
                attempt.note(DeferPage())  # the next run parses the stored capture again
                break
            self.awaiting_follow_ups.add(token)
            await asyncio.sleep(_POLL_SECONDS)
        self.awaiting_follow_ups.discard(token)

    async def _end(self, attempt: Attempt) -> None:
        send, spider = self.crawler.signals.send_catch_log_async, self.crawler.spider
        attempt.before_end.push_async_callback(self._await_follow_ups, attempt)
        try:
            page = await self.leases.end(attempt)
            attempt.stopwatch.lap("finish")
            self.stats.count_attempt(attempt.retry, attempt.fault, attempt.stopwatch.seconds)
            if page:
                self.stats.count_page(page.row, page.score, page.reused)
                self.stats.stored_bytes += attempt.stored_bytes
                if page.capture and page.row.record and not page.reused:
                    self.stats.kept_tasks += len(page.capture.record.trajectories)
            for name, figure in self.stats.figures().items():
                self.crawler.stats.set_value(f"pagetruth/{name}", figure)
            _log_times(attempt, (page.row.reason or page.row.outcome) if page else "no outcome yet")
            self.on_end(attempt)
            if page and not page.reused:
                ended = send(signals.page_ended, row=page.row, score=page.score, spider=spider)
                await asyncio.wait_for(ended, self.seconds_per_component)
        except TimeoutError:
            logger.error("A signal handler took more than %g s.", self.seconds_per_component)
        finally:
            del self._ending[attempt.lease.token]


def _log_times(attempt: Attempt, result: str) -> None:
    if logger.isEnabledFor(logging.DEBUG):
        entry, seconds = attempt.lease.entry, attempt.stopwatch.seconds
        steps = ", ".join(f"{step} {spent * 1000:.0f}" for step, spent in seconds.items())
        total = sum(seconds.values()) * 1000
        logger.debug(
            "%s at %s: %s after %.0f ms (%s)",
            entry.address.url,
            entry.viewport,
            result,
            total,
            steps,
        )
