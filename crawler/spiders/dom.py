import asyncio
import functools
import logging
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from crawler.config.arguments import Arguments
from crawler.config.components import install_components, install_defaults, own_components
from crawler.config.refusals import (
    mistyped_in_module,
    not_for_pages,
    refuse_mistyped,
    refuse_unsupported,
)
from crawler.config.settings import Config
from crawler.config.spider_arguments import arguments_of
from crawler.downloader.ignorable import make_errors_ignorable
from crawler.downloader.messages import IS_FOR_CALLBACK, LEASE, ROW_ID, CaptureResponse, lease_of
from crawler.extensions.feeds import element_items, restrict_feeds_to_elements
from crawler.feeds.keeper import ItemKeeper
from crawler.items import ElementItem, PageItem
from crawler.run.attempt import as_page_error
from crawler.run.leases import LeaseOwner
from crawler.run.workers import helper_count
from pagetruth.frontier import Lease
from pagetruth.frontier.rows import capture_row, failure_row
from pagetruth.net.failures import PageError
from pagetruth.net.urls import PageUrl, parse_url
from pagetruth.net.visitor import Visitor
from pagetruth.records.outcomes import Reason
from pagetruth.records.rows import PageRow

logger = logging.getLogger("pagetruth")

_OF_WORKERS = {"_parent", "_helper"}


class DomSpider(Spider):
    """Turns arguments into frontier entries, leases into requests, and captures into items."""

    name = "dom"
    checked_arguments: Arguments
    given_arguments: dict[str, Any]
    __keeper: ItemKeeper | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        install_defaults(settings)
        super().update_settings(settings)
        install_components(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        settings = crawler.settings
        cls._check_settings(settings)
        spider = super().from_crawler(
            crawler, *args, **{n: v for n, v in kwargs.items() if n not in _OF_WORKERS}
        )
        spider.given_arguments = kwargs
        spider.checked_arguments = arguments_of(
            spider, kwargs, settings, is_subclass=cls is not DomSpider
        )
        helper_count(settings, kwargs, cls)
        return spider

    def bind_to_run(
        self, config: Config, visitor: Visitor, leases: LeaseOwner, seeded: asyncio.Event
    ) -> None:
        """Takes what it needs of the run, under names that cannot clash with a subclass's."""
        self.__config, self.__visitor = config, visitor
        self.__leases, self.__seeded = leases, seeded

    def keep_items_with(self, keeper: ItemKeeper) -> None:
        """Called if there is a feed."""
        self.__keeper = keeper

    async def start(self) -> AsyncIterator[Any]:
        """The seeds, `start_urls` among them, are queued whether or not a subclass calls this."""
        await self.__seeded.wait()
        return
        yield

    def request_for(self, lease: Lease) -> Request:
        """The request for a page of the frontier. A subclass may add headers, cookies and meta."""
        return self.adopt(Request(lease.entry.address.url, self.parse_capture), lease)

    def parse_page(self, response: CaptureResponse) -> Any:
        """For a subclass: a callback for each new capture, beside the one that stores it."""
        return self.parse(response) if self._parses_pages else None

    async def parse_capture(self, response: Any) -> AsyncIterator[PageItem | ElementItem | Any]:
        if not isinstance(response, CaptureResponse):
            detail = f"a middleware answered with a {type(response).__name__}, which has no capture"
            raise PageError(Reason.COMPONENT_ERROR, detail)
        lease: Lease = response.meta[LEASE]
        capture, record, config = response.capture, response.capture.record, self.__config
        attempt = self.__leases.attempt_of(lease)
        if response.stored:
            page = PageItem(lease, response.stored.row, capture, True, response.stored.score)
            was_cut_off = attempt.was_cut_off or lease.leftover == page.row.record
            is_parsed = not await self._lacks_items(lease, page.row, was_cut_off)
            attempt.is_replayed = is_parsed and (was_cut_off or attempt.has_requests_left)
        elif refusal := await self._refuse_redirect(lease, parse_url(record.final_url)):
            row = failure_row(lease.entry, response.meta[ROW_ID], record.url, refusal)
            page, is_parsed = PageItem(lease, row), True
        else:
            row = capture_row(lease.entry, response.meta[ROW_ID], record, config.packs_records)
            page, is_parsed = PageItem(lease, row, capture), False
        if self.__keeper and not is_parsed:
            await self.__keeper.begin(attempt, page.row)
        yield page
        if not is_parsed or attempt.is_replayed:
            for item in element_items(page.row, record) if self.yields_elements else ():
                yield item
            output = await ensure_awaitable(iterate_spider_output(self.parse_page(response)))
            async for result in as_async_generator(output):
                yield result

    async def parse_failure(self, failure: Failure) -> PageItem | None:
        request: Request = failure.request  # type: ignore[attr-defined]
        lease, error = lease_of(request), failure.value and as_page_error(failure.value)
        if not (lease and isinstance(error, PageError)):
            return None
        # Not the `www.` that was only a guess.
        is_unknown = error.reason in {Reason.DNS_ERROR, Reason.NOT_ARCHIVED}
        url = lease.entry.address.url if is_unknown else request.url
        return PageItem(lease, failure_row(lease.entry, request.meta[ROW_ID], url, error))

    def stores(self, request: Request) -> bool:
        """Whether its callback is the one that stores the page."""
        if request.callback is None:
            return type(self).parse is Spider.parse
        return bool(request.callback == self.parse_capture)

    def adopt(self, request: Request, lease: Lease) -> Request:
        """A copy of the request that carries the lease, and the headers that go with it."""
        entry, own = lease.entry, request.replace(dont_filter=True)
        if self.stores(request):
            own.callback, own.errback = self.parse_capture, request.errback or self.parse_failure
        else:
            own.meta[IS_FOR_CALLBACK] = True
        if entry.rules.profile and entry.rules.profile.headers:
            for name, value in self.__visitor.headers.items():
                own.headers.setdefault(name, value)
        own.meta.setdefault("download_slot", entry.address.host)
        own.meta.update({"playwright": True, LEASE: lease, ROW_ID: entry.id})
        return own

    @functools.cached_property
    def yields_elements(self) -> bool:
        """A feed gets them, unless the subclass has items of its own for it."""
        is_for_feed = bool(self.settings["FEEDS"]) and not self.has_own_items
        return self.__config.yields_elements or is_for_feed

    @property
    def has_own_items(self) -> bool:
        return type(self).parse_page is not DomSpider.parse_page or self._parses_pages

    @property
    def _parses_pages(self) -> bool:
        return bool(self.start_urls) and type(self).parse is not Spider.parse

    @classmethod
    def _check_settings(cls, settings: BaseSettings) -> None:
        make_errors_ignorable()
        install_components(settings)  # Scrapy has applied the command line's settings again
        own_components(settings)  # a bad path gets a one-line error, and not a traceback
        refuse_mistyped(settings, cls)
        for name, meant in mistyped_in_module(settings, cls).items():
            logger.warning("Nothing reads the setting %s. Did you mean %s?", name, meant)
        for name, reason in not_for_pages(settings).items():
            logger.warning("%s has no effect on pages: %s.", name, reason)
        refuse_unsupported(settings)
        restrict_feeds_to_elements(settings)

    async def _lacks_items(self, lease: Lease, row: PageRow, was_cut_off: bool) -> bool:
        """Whether the run that stored the page may have ended before its items were through."""
        if not self.__keeper:
            return was_cut_off
        return (was_cut_off or lease.is_local) and not await self.__keeper.has(row)

    async def _refuse_redirect(self, lease: Lease, final: PageUrl) -> PageError | None:
        """A listed URL may lead anywhere; a followed link only to a new page within the scope."""
        is_new, detail = await self.__leases.claim(lease, final), f"redirects to {final.url}"
        if lease.entry.depth == 0:
            return None
        if final.site != lease.entry.address.site:
            return PageError(Reason.LEFT_SITE, detail)
        if final.key != lease.entry.address.key and not lease.entry.rules.scope.holds(final):
            return PageError(Reason.OUT_OF_SCOPE, detail)
        return None if is_new else PageError(Reason.DUPLICATE, detail)
