from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from crawler.arguments import parse_arguments
from crawler.attempts import Attempts
from crawler.components import install_components
from crawler.failures import NotNowError, PageError
from crawler.feeds import element_items, restrict_feeds_to_elements
from crawler.frontier import Entry, Lease
from crawler.items import ElementItem, PageItem
from crawler.messages import LEASE, ROW_ID, CaptureResponse
from crawler.run import Run, open_run
from crawler.seeding import seed
from crawler.signals import lease_ended
from crawler.urls import Address, parse_address
from pagestore.captures import key_beside, record_key
from pagestore.errors import PagetruthError
from pagestore.outcomes import Outcome, Reason
from pagestore.records import Record
from pagestore.rows import PageRow


class DomSpider(Spider):
    """Turns arguments into frontier entries, leases into requests, and captures into items."""

    name = "dom"
    run: Run
    attempts: Attempts

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        install_components(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        restrict_feeds_to_elements(crawler.settings)
        run = open_run(parse_arguments(kwargs), crawler.settings)
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.run, spider.attempts = run, Attempts(run)
        run.is_going = lambda: crawler.crawling
        return spider

    async def start(self) -> AsyncIterator[None]:
        try:
            await seed(self.run)
        except PagetruthError as error:
            self.run.abort(error)
        self.run.seeding = False
        yield None

    def request_for(self, lease: Lease) -> Request:
        address = lease.entry.address
        return Request(
            address.url,
            callback=self.parse_capture,
            errback=self.parse_failure,
            dont_filter=True,
            meta={
                "playwright": True,
                "download_slot": address.host,
                LEASE: lease,
                ROW_ID: lease.entry.id,
            },
        )

    async def parse_capture(self, response: Any) -> AsyncIterator[PageItem | ElementItem]:
        assert isinstance(response, CaptureResponse)
        lease: Lease = response.meta[LEASE]
        capture, record = response.capture, response.capture.record
        if response.stored:
            yield PageItem(lease, response.stored.row, capture, True, response.stored.score)
        elif refusal := await self._refuse_redirect(lease, parse_address(record.final_url)):
            yield PageItem(
                lease, _failure_row(lease.entry, response.meta[ROW_ID], record.url, refusal)
            )
        else:
            row = _capture_row(
                lease.entry, response.meta[ROW_ID], record, self.run.config.packs_records
            )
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
                return PageItem(
                    lease, _failure_row(lease.entry, request.meta[ROW_ID], request.url, error)
                )
        except Exception as fault:  # not this page's, so the page stays to be done
            self.run.abort(fault)
        else:
            await self.crawler.signals.send_catch_log_async(lease_ended, lease=lease)
        return None

    async def _refuse_redirect(self, lease: Lease, final: Address) -> PageError | None:
        """A listed URL may lead anywhere; a followed link only to a new page of its own site."""
        is_new = await self.run.call(self.run.frontier.claim, lease, final)
        if lease.entry.depth == 0:
            return None
        if final.site != lease.entry.address.site:
            return PageError(Reason.LEFT_SITE, f"redirects to {final.url}")
        return None if is_new else PageError(Reason.DUPLICATE, f"redirects to {final.url}")


def _capture_row(entry: Entry, row_id: str, record: Record, packed: bool) -> PageRow:
    site = parse_address(record.final_url).site
    key = record_key(site, row_id, packed)
    return PageRow(
        id=row_id,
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


def _failure_row(entry: Entry, row_id: str, url: str, error: PageError) -> PageRow:
    return PageRow(
        id=row_id,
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
