"""robots.txt, for the page asked for and for each redirect from it.

Scrapy's own middleware keeps every file for ever and allows everything when the answer is 5xx.
"""

import asyncio
import time
from collections import OrderedDict
from typing import NamedTuple, Self

from protego import Protego
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured, StopDownload
from scrapy.http.request import NO_CALLBACK

from crawler.failures import PageError, from_client_error
from crawler.messages import REDIRECT_CHECK, lease_of
from crawler.urls import Address, parse_address
from pagestore.outcomes import Reason

_MAX_ORIGINS = 5000
_MAX_AGE = 24 * 3600
_MAX_BYTES = 512 * 1024
_TIMEOUT = 15
_BYTES_RECEIVED = "pagetruth_robots_bytes"


class _Cached(NamedTuple):
    rules: asyncio.Future[Protego]
    expires_at: float


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self._crawler = crawler
        self._agent: str = crawler.settings["ROBOTSTXT_USER_AGENT"]
        self._cache: OrderedDict[str, _Cached] = OrderedDict()
        crawler.signals.connect(self._stop_when_long, signals.bytes_received)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if lease_of(request):
            await self._check(parse_address(request.url))
            request.meta[REDIRECT_CHECK] = self._check

    async def _check(self, address: Address) -> None:
        rules = await self._rules(address.origin)
        if not rules.can_fetch(address.url, self._agent):
            raise PageError(Reason.ROBOTS_DISALLOWED, f"by {address.origin}/robots.txt")

    async def _rules(self, origin: str) -> Protego:
        cached = self._cache.pop(origin, None)
        if not cached or cached.expires_at < time.monotonic() or _has_failed(cached.rules):
            cached = _Cached(
                asyncio.ensure_future(self._fetch(origin)), time.monotonic() + _MAX_AGE
            )
        self._cache[origin] = cached
        if len(self._cache) > _MAX_ORIGINS:
            self._cache.popitem(last=False)
        return await asyncio.shield(cached.rules)

    async def _fetch(self, origin: str) -> Protego:
        meta = {
            "download_timeout": _TIMEOUT,
            "download_maxsize": 64 * _MAX_BYTES,
            "download_fail_on_dataloss": False,
            "download_slot": f"robots {origin}",  # so the first page need not wait out a delay
            _BYTES_RECEIVED: 0,
        }
        request = Request(f"{origin}/robots.txt", callback=NO_CALLBACK, meta=meta)
        try:
            response = await self._crawler.engine.download_async(request)
        except IgnoreRequest:  # endless redirects count as having no file
            return Protego.parse("")
        except Exception as error:
            raise from_client_error(error) from error
        if response.status >= 500 or response.status == 429:
            raise PageError(Reason.ROBOTS_UNAVAILABLE, f"robots.txt answered {response.status}")
        body = response.body[:_MAX_BYTES] if response.status < 300 else b""
        return await asyncio.to_thread(Protego.parse, body.decode("utf-8-sig", "replace"))

    def _stop_when_long(self, data: bytes, request: Request) -> None:
        if _BYTES_RECEIVED in request.meta:
            request.meta[_BYTES_RECEIVED] += len(data)
            if request.meta[_BYTES_RECEIVED] > _MAX_BYTES:
                raise StopDownload(fail=False)


def _has_failed(rules: asyncio.Future[Protego]) -> bool:
    return rules.done() and (rules.cancelled() or rules.exception() is not None)
