"""The one owner of a run's leases. Nothing else ends one."""

import asyncio
import contextlib
from collections.abc import Iterable
from dataclasses import dataclass

from crawler.items import PageItem
from crawler.run.attempt import Attempt
from crawler.run.control import RunControl
from crawler.run.links import links_to_follow
from crawler.run.outages import Outages
from crawler.run.retries import NetworkDownError, Retry, RetryPolicy
from pagetruth.frontier import Lease, Leases, PageResult
from pagetruth.frontier.base import LEASE_SECONDS
from pagetruth.frontier.rows import failure_row, stored_or_next
from pagetruth.frontier.status import result_of
from pagetruth.net.failures import DeferPage, PageError
from pagetruth.net.urls import PageUrl
from pagetruth.records.errors import PagetruthError, StorageError
from pagetruth.records.outcomes import Reason
from pagetruth.store.captures import delete_capture
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.threads import in_own_thread

FAULTS_IN_A_ROW = 10
"""After this many pages, what a component keeps raising is taken to be no page's doing."""
_WITHHELD = "a callback, middleware or signal handler did not pass the page on"


@dataclass(eq=False, kw_only=True)
class LeaseOwner:
    """A lease ends when Scrapy has done with its request, according to what came of that."""

    frontier: Leases
    store: FileStore
    index: Index
    retries: RetryPolicy
    control: RunControl
    outages: Outages
    stale_before: float

    def __post_init__(self) -> None:
        self.attempts: dict[str, Attempt] = {}
        """By the tokens of their leases."""
        self.to_requeue: set[str] = set()
        """Entries whose failures turned out not to be their own."""
        self._faulty_in_a_row: list[str] = []

    def take(self, lease: Lease) -> Attempt:
        attempt = self.attempts[lease.token] = Attempt(lease)
        return attempt

    def attempt_of(self, lease: Lease) -> Attempt:
        """For a lease that is not held, one that nobody will read."""
        return self.attempts.get(lease.token) or Attempt(lease)

    def hosts_in_hand(self) -> list[str]:
        return [attempt.lease.entry.address.host for attempt in self.attempts.values()]

    def note(self, attempt: Attempt, raised: BaseException) -> PageError | DeferPage:
        if isinstance(raised, PagetruthError):
            self.control.abort(raised)
        return attempt.note(raised)

    async def is_last(self, attempt: Attempt, raised: BaseException) -> bool:
        """For a download that failed. If not, the page will be tried again."""
        try:
            attempt.retry = await self.retries.retry_for(attempt.lease, self.note(attempt, raised))
        except Exception as error:
            self.control.abort(error)
            self.to_requeue |= error.blameless if isinstance(error, NetworkDownError) else set()
            attempt.retry = Retry()
        return attempt.retry is None

    async def end(self, attempt: Attempt) -> PageItem | None:
        """Gives the page as it ended, unless it is to be tried again or is another worker's."""
        try:
            async with attempt.before_end:
                await attempt.cleanup.aclose()
            if isinstance(attempt.error, DeferPage):
                attempt.retry = attempt.retry or Retry(attempt.error.pause)
            if attempt.retry:
                await self.give_back(attempt.lease, attempt.retry)
            elif (attempt.wants_row or attempt.item) and not attempt.is_taken_over:
                item = await self.outages.call(self._finish, attempt)
                self._count_faults(attempt, item)
                return item
        except Exception as error:
            self.control.abort(error)
            await self.release([attempt.lease])
        finally:
            del self.attempts[attempt.lease.token]
        return None

    async def give_back(self, lease: Lease, retry: Retry) -> None:
        if retry.counts_as:
            await self.outages.call(
                self.frontier.retry, lease, retry.pause, retry.counts_as == "crash"
            )
        else:
            await self.outages.call(self.frontier.release, lease)

    async def claim(self, lease: Lease, final: PageUrl) -> bool:
        """Notes that the page redirected to `final`. False if another page has that URL."""
        return await self.outages.call(self.frontier.claim, lease, final)

    async def set_aside(self, lease: Lease) -> None:
        await self.outages.call(self.frontier.postpone, lease)

    async def release(self, leases: Iterable[Lease]) -> None:
        with contextlib.suppress(PagetruthError):  # they will expire instead
            for lease in leases:
                await in_own_thread(self.frontier.release, lease)

    async def renew_for_ever(self) -> None:
        """It never backs off: after an outage, leases must be renewed before they are reaped."""
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with contextlib.suppress(StorageError):
                leases = [attempt.lease for attempt in self.attempts.values()]
                await in_own_thread(self.frontier.renew, leases)

    def _finish(self, attempt: Attempt) -> PageItem:
        item = attempt.item
        if not (item and (attempt.has_row or attempt.is_through or item.reused)):
            item = self._put_row(attempt)
        if attempt.awaits_score:
            self.frontier.postpone(attempt.lease)
            return item
        links, score = attempt.links, item.score
        if links is None and attempt.fault and item.capture and score and score.fit:
            links = links_to_follow(item.capture.record)  # a fault must not cost the whole site
        ending = PageResult(result_of(item.row, score), item.row.time.timestamp())
        self.frontier.finish(attempt.lease, links or (), score.value if score else 0, ending)
        return item

    def _put_row(self, attempt: Attempt) -> PageItem:
        """For a page that never reached the index."""
        lease, item = attempt.lease, attempt.item
        found = stored_or_next(self.index, lease, self.stale_before)
        if not isinstance(found, str):
            return PageItem(lease, found.row, reused=True, score=found.score)
        if item and item.row.record and attempt.has_files:
            delete_capture(self.store, item.row.record)
        error = (
            attempt.error
            if isinstance(attempt.error, PageError)
            else PageError(Reason.DROPPED, _WITHHELD)
        )
        row = (
            item.row
            if item and item.row.reason
            else failure_row(lease.entry, found, lease.entry.address.url, error)
        )
        self.index.put(row)
        return PageItem(lease, row)

    def _count_faults(self, attempt: Attempt, item: PageItem) -> None:
        if not attempt.fault:
            if item.row.record or item.row.reason is Reason.DROPPED:
                self._faulty_in_a_row.clear()
            return
        self._faulty_in_a_row.append(attempt.lease.entry.id)
        if len(self._faulty_in_a_row) >= FAULTS_IN_A_ROW:
            self.to_requeue.update(self._faulty_in_a_row)
            self.control.abort(
                PagetruthError(
                    f"A component failed on {FAULTS_IN_A_ROW} pages in a row, last with "
                    f"{attempt.fault}. Mend it; the same command then does those pages again."
                )
            )
