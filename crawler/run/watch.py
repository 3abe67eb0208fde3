"""Records what the user's components do with a page, and limits their time."""

import asyncio
import functools
import logging
from collections.abc import AsyncIterator, Callable
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.middleware import MiddlewareManager
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.python import global_object_name
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from crawler.downloader.messages import SOURCE, lease_of
from crawler.items import PageItem
from crawler.run.attempt import Attempt
from crawler.run.control import RunControl
from crawler.run.leases import LeaseOwner
from crawler.scrapy_internals import call_alike
from pagetruth.net.failures import PageError

logger = logging.getLogger("pagetruth")

_STEPS = ("process_request", "process_response", "process_exception", "process_item")


async def within(seconds: float, result: Any) -> Any:
    """What a component returned, or will. Raises TimeoutError."""
    try:
        async with asyncio.timeout(seconds) as limit:
            return await ensure_awaitable(result)
    except TimeoutError:
        if limit.expired():
            raise TimeoutError(f"it kept the page for {seconds:g} s") from None
        raise


class Errback:
    """Wraps an errback: it gets a page's last failure only, and its requests count as the page's.

    Spider middleware cannot do this, since it sees nothing of a failed download.
    """

    def __init__(
        self, leases: LeaseOwner, own: Callable[[Failure], Any] | None, seconds: float
    ) -> None:
        self._leases = leases
        self._seconds = seconds
        self.own: Callable[[Failure], Any] | None = own.own if isinstance(own, Errback) else own

    async def __call__(self, failure: Failure) -> Any:
        request: Request = failure.request  # type: ignore[attr-defined]
        source = request.meta.get(SOURCE)
        if (lease := lease_of(request)) and failure.value:
            attempt = self._leases.attempt_of(lease)
            source = lease.token if attempt.wants_row else source
            if not await self._leases.is_last(attempt, failure.value):
                return None
            if attempt.fault and not isinstance(failure.value, PageError):
                logger.error("A component failed on %s", request.url, exc_info=failure.value)
        if not self.own:
            logger.warning("Gave up on %s: %s", request.url, failure.value)
            return None
        output = await within(self._seconds, self.own(failure))
        return _from_source(source, output) if source and output is not failure else output


async def _from_source(source: str, output: Any) -> AsyncIterator[Any]:
    async for each in as_async_generator(await ensure_awaitable(iterate_spider_output(output))):
        if isinstance(each, Request) and not lease_of(each):
            each.meta[SOURCE] = source
        yield each


class ComponentWatch:
    """`seconds` is how long one component may keep a page."""

    def __init__(
        self, crawler: Crawler, leases: LeaseOwner, control: RunControl, seconds: float
    ) -> None:
        self._leases = leases
        self._control = control
        self._seconds = seconds
        for manager in (crawler.engine.downloader.middleware, crawler.engine.scraper.itemproc):
            if isinstance(manager, MiddlewareManager):
                self._watch_steps(manager)
        crawler.signals.connect(self._item_scraped, signals.item_scraped)
        crawler.signals.connect(self._item_dropped, signals.item_dropped)
        crawler.signals.connect(self._item_error, signals.item_error)
        crawler.signals.connect(self._spider_error, signals.spider_error)

    def _watch_steps(self, manager: MiddlewareManager) -> None:
        for methods in (manager.methods[step] for step in _STEPS if step in manager.methods):
            for place, method in enumerate(list(methods)):
                name = global_object_name(type(getattr(method, "__self__", method)))
                if method and not name.startswith(("scrapy.", "crawler.")):
                    methods[place] = watched = self._watched(method, name)
                    call_alike(manager, method, watched)

    def _watched(self, method: Callable[..., Any], name: str) -> Callable[..., Any]:
        @functools.wraps(method)
        async def watched(*given: Any, **named: Any) -> Any:
            try:
                result = await within(self._seconds, method(*given, **named))
                if result is None and given and self._is_on_its_way(given[0]):
                    raise TypeError("it returned None in place of the item")
                return result
            except Exception as error:
                error.add_note(f"in {name}")
                raise

        return watched

    def _is_on_its_way(self, item: object) -> bool:
        """Whether it is a page that some of our pipelines have yet to see."""
        return isinstance(item, PageItem) and self._leases.attempt_of(item.lease).links is None

    def _item_scraped(self, item: object) -> None:
        if isinstance(item, PageItem):
            attempt = self._leases.attempt_of(item.lease)
            attempt.item, attempt.is_through = item, True

    def _item_dropped(self, item: object, exception: Exception) -> None:
        if isinstance(item, PageItem):
            self._leases.note(self._attempt_with(item), exception)

    def _item_error(self, item: object, failure: Failure, response: Any) -> None:
        attempt = (
            self._attempt_with(item) if isinstance(item, PageItem) else self._attempt(response)
        )
        self._note(attempt, failure)

    def _spider_error(self, failure: Failure, response: Any) -> None:
        if response is None and failure.value:  # in `start`, which no page is to blame for
            self._control.abort(failure.value)
        self._note(self._attempt(response), failure)

    def _note(self, attempt: Attempt | None, failure: Failure) -> None:
        if attempt and failure.value:
            self._leases.note(attempt, failure.value)

    def _attempt_with(self, item: PageItem) -> Attempt:
        attempt = self._leases.attempt_of(item.lease)
        attempt.item = attempt.item or item
        return attempt

    def _attempt(self, response: Any) -> Attempt | None:
        """`response` is a Failure after an errback."""
        lease = lease_of(response.request) if getattr(response, "request", None) else None
        return self._leases.attempt_of(lease) if lease else None
