import asyncio
import dataclasses
from collections.abc import AsyncIterator, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from crawler.arguments import parse_arguments
from crawler.attempts import Attempts
from crawler.failures import NotNowError, PageError
from crawler.feeds import element_items, restrict_feeds_to_elements
from crawler.frontier import Entry, Lease, Plan
from crawler.items import ElementItem, PageItem
from crawler.messages import LEASE, CaptureResponse
from crawler.run import Run, open_run
from crawler.seeds import Rejection
from crawler.signals import lease_ended
from crawler.urls import Address, parse_address
from pagestore.captures import key_beside, record_key
from pagestore.errors import InputError, PagetruthError
from pagestore.outcomes import Outcome, Reason
from pagestore.records import Record
from pagestore.rows import PageRow
from pagestore.uris import scheme_of

_DROP_FOLDER = "multi-site-csv"


class DomSpider(Spider):
    """Turns arguments into frontier entries, leases into requests, and captures into items."""

    name = "dom"
    run: Run
    attempts: Attempts

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        restrict_feeds_to_elements(crawler.settings)
        run = open_run(parse_arguments(kwargs), crawler.settings)
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.run, spider.attempts = run, Attempts(run)
        run.is_going = lambda: crawler.crawling
        return spider

    async def start(self) -> AsyncIterator[None]:
        """Fill the frontier. The scheduler draws on it from the first batch on."""
        run = self.run
        url, plan = run.arguments.url, run.arguments.plan
        trusting = dataclasses.replace(plan, trusts_loopback=True)
        batches = run.seeds.batches() if run.seeds else iter([])
        try:
            await asyncio.to_thread(run.frontier.resume_postponed)
            if url:
                await asyncio.to_thread(self._queue_batch, iter([[url]]), trusting)
            plan = trusting if run.seeds and _is_users_own(run.seeds.uri) else plan
            while not run.error and await asyncio.to_thread(self._queue_batch, batches, plan):
                yield None
            if run.seeds and not run.tally.listed:
                raise InputError(f"The seed list {run.seeds.uri} has no address to crawl.")
        except PagetruthError as error:
            run.abort(error)
        run.seeding = False

    def request_for(self, lease: Lease) -> Request:
        address = lease.entry.address
        return Request(
            address.url,
            callback=self.parse_capture,
            errback=self.parse_failure,
            dont_filter=True,
            meta={"playwright": True, "download_slot": address.host, LEASE: lease},
        )

    async def parse_capture(self, response: Any) -> AsyncIterator[PageItem | ElementItem]:
        assert isinstance(response, CaptureResponse)
        lease: Lease = response.meta[LEASE]
        capture, record = response.capture, response.capture.record
        if response.stored:
            yield PageItem(lease, response.stored.row, capture, True, response.stored.score)
        elif refusal := await self._refuse_redirect(lease, parse_address(record.final_url)):
            yield PageItem(lease, _failure_row(lease.entry, record.url, refusal))
        else:
            row = _capture_row(lease.entry, record)
            yield PageItem(lease, row, capture)
            if self.settings.getdict("FEEDS"):
                for item in element_items(row, record):
                    yield item

    async def parse_failure(self, failure: Failure) -> PageItem | None:
        request: Request = failure.request  # type: ignore[attr-defined]
        lease: Lease = request.meta[LEASE]
        error = failure.value
        assert error is not None
        try:
            if not isinstance(error, PageError | NotNowError):
                raise error
            if await self.attempts.is_last(lease, error) and isinstance(error, PageError):
                return PageItem(lease, _failure_row(lease.entry, request.url, error))
        except Exception as fault:  # not this page's, so the page stays to be done
            self.run.abort(fault)
        else:
            await self.crawler.signals.send_catch_log_async(lease_ended, lease=lease)
        return None

    def _queue_batch(self, batches: Iterator[Sequence[Address | Rejection]], plan: Plan) -> bool:
        batch = next(batches, [])
        addresses = [seed for seed in batch if isinstance(seed, Address)]
        self.run.frontier.add(addresses, plan)
        self.run.tally.count_seeds(len(addresses), [s for s in batch if isinstance(s, Rejection)])
        return bool(batch)

    async def _refuse_redirect(self, lease: Lease, final: Address) -> PageError | None:
        """A listed URL may lead anywhere; a followed link only to a new page of its own site."""
        is_new = await asyncio.to_thread(self.run.frontier.claim, lease, final)
        if lease.entry.depth == 0:
            return None
        if final.site != lease.entry.address.site:
            return PageError(Reason.LEFT_SITE, f"redirects to {final.url}")
        return None if is_new else PageError(Reason.DUPLICATE, f"redirects to {final.url}")


def _is_users_own(seed_list: str) -> bool:
    """A local file, and not one that others may have put in the drop folder."""
    return not scheme_of(seed_list) and _DROP_FOLDER not in Path(seed_list).resolve().parts


def _capture_row(entry: Entry, record: Record) -> PageRow:
    site = parse_address(record.final_url).site
    key = record_key(site, entry.id)
    return PageRow(
        id=entry.id,
        site=site,
        url=record.url,
        viewport=entry.viewport,
        time=record.captured_at,
        depth=entry.depth,
        parent=entry.parent,
        outcome=Outcome.CAPTURED,
        status=record.status,
        final_url=record.final_url,
        record=key,
        screenshot=key_beside(key, record.screenshot.file),
        elements=len(record.elements),
    )


def _failure_row(entry: Entry, url: str, error: PageError) -> PageRow:
    return PageRow(
        id=entry.id,
        site=entry.address.site,
        url=url,
        viewport=entry.viewport,
        time=datetime.now(UTC),
        depth=entry.depth,
        parent=entry.parent,
        outcome=error.reason.outcome,
        reason=error.reason,
        detail=error.detail or None,
        status=error.status,
    )
