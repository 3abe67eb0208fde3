"""The outermost spider middleware, which sees all that a callback and the others yield."""

import functools
import inspect
from collections.abc import AsyncIterator, Callable
from typing import Any

from scrapy import Request
from scrapy.exceptions import CloseSpider
from scrapy.http import Response

from crawler.component import Component
from crawler.downloader.messages import PARENT_SITE, SOURCE, TRUSTED_HOST, detach, lease_of
from crawler.items import PageItem
from crawler.run.attempt import Attempt
from crawler.run.leases import LeaseOwner
from crawler.run.watch import within

_END = object()


class CallbackMiddleware(Component):
    """`seconds` is how long a page's callback may take over each thing that it yields."""

    def __init__(self, leases: LeaseOwner, seconds: float, is_helper: bool) -> None:
        self._leases = leases
        self._seconds = seconds
        self._is_helper = is_helper

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if not self._is_helper:  # the first process has made the same ones
                yield output

    def process_spider_input(self, response: Response) -> None:
        request = response.request
        if request and lease_of(request) and inspect.iscoroutinefunction(request.callback):
            request.callback = self._limited(request.callback)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        source = response.meta.get(SOURCE) if response.request else None
        if not (lease := response.request and lease_of(response.request)):
            async for output in result:
                if self._passes(output, source):
                    yield _with_source(output, source)
            return
        attempt = self._leases.attempt_of(lease)
        source = lease.token if attempt.wants_row else source
        try:
            while (output := await within(self._seconds, anext(result, _END))) is not _END:
                if isinstance(output, PageItem):
                    attempt.item = output
                elif isinstance(output, Request):
                    _mark(output, attempt)
                if self._passes(output, source):
                    yield _with_source(output, source)
        except CloseSpider as closing:
            if not attempt.item:
                attempt.note(closing)
            raise

    def _passes(self, output: Any, source: str | None) -> bool:
        attempt = self._leases.attempts.get(source or "")
        return isinstance(output, Request | PageItem) or not (attempt and attempt.is_replayed)

    def _limited(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(callback)
        async def limited(*given: Any, **named: Any) -> Any:
            return await within(self._seconds, callback(*given, **named))

        return limited


def _with_source(output: Any, source: str | None) -> Any:
    if source and isinstance(output, Request):
        output.meta[SOURCE] = source
    return output


def _mark(request: Request, attempt: Attempt) -> None:
    """It keeps a lease that it was given only if it is another try at the same page."""
    entry = attempt.lease.entry
    if attempt.item or request.url != entry.address.url:
        detach(request)
    if entry.trusts_loopback:
        request.meta[TRUSTED_HOST] = entry.address.host
    if entry.rules.profile and entry.rules.profile.has_credentials:
        request.meta[PARENT_SITE] = entry.address.site
