"""What a site's robots.txt and tdmrep.json allow.

Scrapy's own middleware caches every file for ever, allows everything on a 5xx response, and
fetches outside the address guard.
"""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field
from typing import Protocol

from cachetools import LRUCache
from protego import Protego

from pagetruth.net.addresses import Policy
from pagetruth.net.client import HttpResponse
from pagetruth.net.failures import DeferPage, PageError, retry_after
from pagetruth.net.fetch import MAX_BYTES
from pagetruth.net.politeness.content_signals import Signal, is_forbidden, parse_signals
from pagetruth.net.politeness.opt_out import AGENT, TdmRule, is_reserved, opted_out, parse_tdm_rules
from pagetruth.net.politeness.site_text import robots_text
from pagetruth.net.urls import PageUrl
from pagetruth.records.outcomes import Reason

MAX_CRAWL_DELAY = 600
DEFERRALS = (4, 16)
"""The seconds to pause a host after each failed attempt to fetch its robots.txt."""
_MAX_ORIGINS = 2000
_MAX_AGE = 24 * 3600
_UNAVAILABLE_AGE = 3600
_TDM_PAUSES = (1, 3)
_UNREAD_TDM_AGE = 600


class SiteFileSource(Protocol):
    @property
    def is_live(self) -> bool:
        """False for an archive, where Crawl-delay does not apply."""

    async def get(self, file: PageUrl, policy: Policy) -> HttpResponse | None: ...


@dataclass
class _Origin:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    expires_at: float = 0
    robots: Protego = field(default_factory=lambda: Protego.parse(""))
    signals: list[Signal] = field(default_factory=list)
    tdm: list[TdmRule] = field(default_factory=list)
    """Fetched when the first page that robots.txt allows needs it."""
    tdm_expires_at: float = 0
    outages: int = 0
    outage: str = ""
    failure: tuple[float, PageError] | None = None


class Robots:
    """Checks URLs against robots.txt and opt-outs. `name` is our user-agent token."""

    def __init__(
        self,
        files: SiteFileSource,
        *,
        name: str = AGENT,
        obeys: bool = True,
        respects_opt_out: bool = True,
    ) -> None:
        self._files = files
        self._name = name
        self._obeys = obeys
        self._respects_opt_out = respects_opt_out
        self._origins = LRUCache[str, _Origin](_MAX_ORIGINS)

    async def check(self, policy: Policy, address: PageUrl) -> float:
        """Return the Crawl-delay. Raises PageError, or DeferPage while robots.txt is down."""
        origin, asked_at = self._origins.setdefault(address.origin, _Origin()), time.monotonic()
        async with origin.lock:
            if origin.failure and origin.failure[0] > asked_at:  # while this page was waiting
                raise origin.failure[1]
            if origin.expires_at <= time.monotonic():
                await self._refresh(origin, address, policy)
            delay = self._check_robots(origin, address)
            if self._respects_opt_out and origin.tdm_expires_at <= time.monotonic():
                await self._refresh_tdm(origin, address, policy)
        if self._respects_opt_out and is_forbidden(origin.signals, address):
            raise opted_out("a content signal in robots.txt")
        if is_reserved(origin.tdm, address):
            raise opted_out("tdmrep.json")
        return delay

    def _check_robots(self, origin: _Origin, address: PageUrl) -> float:
        if origin.outages > len(DEFERRALS):
            detail = f"robots.txt {origin.outage}, {origin.outages} times"
            raise PageError(Reason.ROBOTS_UNAVAILABLE, detail)
        if origin.outages:
            raise DeferPage(origin.expires_at - time.monotonic())
        if not origin.robots.can_fetch(address.url, self._name):
            raise PageError(Reason.ROBOTS_DISALLOWED, f"by {address.origin}/robots.txt")
        delay = (self._files.is_live and origin.robots.crawl_delay(self._name)) or 0
        if not delay <= MAX_CRAWL_DELAY:
            detail = f"its Crawl-delay is over the limit of {MAX_CRAWL_DELAY} s"
            raise PageError(Reason.ROBOTS_DISALLOWED, detail)
        return delay

    async def _refresh(self, origin: _Origin, address: PageUrl, policy: Policy) -> None:
        try:
            file = (
                await self._files.get(address._replace(rest="/robots.txt"), policy)
                if self._obeys
                else None
            )
        except PageError as error:
            origin.failure = time.monotonic(), error
            raise
        if file and (outage := _outage(file)):
            pause = [*DEFERRALS, _UNAVAILABLE_AGE][min(origin.outages, len(DEFERRALS))]
            origin.outages, origin.outage = origin.outages + 1, outage
            asked = retry_after(file.status, dict(file.headers))
            origin.expires_at = time.monotonic() + max(pause, asked)
            return
        text = robots_text(*_content(file))
        origin.robots = await asyncio.to_thread(Protego.parse, text)
        origin.signals = await asyncio.to_thread(parse_signals, text, self._name)
        origin.outages, origin.expires_at = 0, time.monotonic() + _MAX_AGE

    async def _refresh_tdm(self, origin: _Origin, address: PageUrl, policy: Policy) -> None:
        """Fetch tdmrep.json. Few sites have one, so failures are retried only briefly."""
        place, age = address._replace(rest="/.well-known/tdmrep.json"), _UNREAD_TDM_AGE
        with contextlib.suppress(PageError):
            for pause in (*_TDM_PAUSES, None):
                file = await self._files.get(place, policy)
                if not (file and _outage(file)):
                    origin.tdm = await asyncio.to_thread(parse_tdm_rules, *_content(file))
                    age = _MAX_AGE
                    break
                if pause is None or retry_after(file.status, dict(file.headers)) > pause:
                    break
                await asyncio.sleep(pause)
        origin.tdm_expires_at = time.monotonic() + age


def _outage(file: HttpResponse) -> str | None:
    if file.status >= 500 or file.status == 429:
        return f"answered {file.status}"
    # The missing part may hold a Disallow.
    is_cut_off = file.status < 300 and not file.is_whole and len(file.body) < MAX_BYTES
    return "broke off" if is_cut_off else None


def _content(file: HttpResponse | None) -> tuple[bytes, str]:
    """The body and its content type, or nothing if the request failed."""
    if not file or file.status >= 300:
        return b"", ""
    return file.body, dict(file.headers).get("content-type", "")
