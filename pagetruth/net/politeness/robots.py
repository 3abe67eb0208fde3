"""What a site's robots.txt and tdmrep.json allow.

Scrapy's own middleware caches every file for ever, allows everything on a 5xx response, and
fetches outside the address guard.
"""

import asyncio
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
"""The seconds to pause a host after each failed attempt to fetch one of the files."""
_MAX_ORIGINS = 2000
_MAX_AGE = 24 * 3600
_UNAVAILABLE_AGE = 3600
_TDM_PAUSES = (1, 3)
_STALLED_TDM_AGE = 600
_TDM, _UNKNOWN_PATH = "/.well-known/tdmrep.json", "/.well-known/pagetruth-no-such-file.json"


class SiteFileSource(Protocol):
    @property
    def is_live(self) -> bool:
        """False for an archive, where Crawl-delay does not apply."""

    async def get(self, file: PageUrl, policy: Policy) -> HttpResponse | None: ...


@dataclass
class _File:
    """When to fetch a file again, and how its last fetches failed."""

    name: str
    expires_at: float = 0
    outages: int = 0
    outage: str = ""
    fetched_at: float = 0
    """By the wall clock, to be compared with other processes' times."""
    asked_until: float = 0
    """The end of the pause that the host asked for."""

    @property
    def is_due(self) -> bool:
        return self.expires_at <= time.monotonic()

    def keep(self, seconds: float) -> None:
        self.outages, self.expires_at = 0, time.monotonic() + seconds
        self.fetched_at, self.asked_until = time.time(), 0

    def failed(self, outage: str, asked_pause: float) -> None:
        pause = [*DEFERRALS, _UNAVAILABLE_AGE][min(self.outages, len(DEFERRALS))]
        self.outages, self.outage = self.outages + 1, outage
        self.expires_at = time.monotonic() + max(pause, asked_pause)
        self.fetched_at, self.asked_until = time.time(), time.monotonic() + asked_pause

    def expire_if_older(self, than: float) -> None:
        """It is fetched again as soon as the host allows, and one more failure is final."""
        is_being_retried = 0 < self.outages <= len(DEFERRALS)
        if self.fetched_at < than and not is_being_retried:
            self.outages, self.expires_at = min(self.outages, len(DEFERRALS)), self.asked_until

    def check(self) -> None:
        if self.outages > len(DEFERRALS):
            detail = f"{self.name} {self.outage}, {self.outages} times"
            raise PageError(Reason.ROBOTS_UNAVAILABLE, detail)
        if self.outages:
            raise DeferPage(self.expires_at - time.monotonic())


@dataclass
class _Origin:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    robots_file: _File = field(default_factory=lambda: _File("robots.txt"))
    robots: Protego = field(default_factory=lambda: Protego.parse(""))
    signals: list[Signal] = field(default_factory=list)
    tdm_file: _File = field(default_factory=lambda: _File("tdmrep.json"))
    tdm: list[TdmRule] = field(default_factory=list)
    """Fetched when the first page that robots.txt allows needs it."""
    usual_fault: str | None = None
    """How it fails for a path that does not exist, if it does."""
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

    async def check(self, policy: Policy, address: PageUrl, stale_before: float = 0) -> float:
        """Return the Crawl-delay. Raises PageError, or DeferPage while a file is down.

        A file that was fetched before `stale_before` is fetched again.
        """
        origin, asked_at = self._origins.setdefault(address.origin, _Origin()), time.monotonic()
        async with origin.lock:
            if origin.failure and origin.failure[0] > asked_at:  # while this page was waiting
                raise origin.failure[1]
            for file in (origin.robots_file, origin.tdm_file):
                file.expire_if_older(stale_before)
            if origin.robots_file.is_due:
                await self._refresh(origin, address, policy)
            delay = self._check_robots(origin, address)
            if self._respects_opt_out and origin.tdm_file.is_due:
                await self._refresh_tdm(origin, address, policy)
        if self._respects_opt_out and is_forbidden(origin.signals, address):
            raise opted_out("a content signal in robots.txt")
        if is_reserved(origin.tdm, address):
            raise opted_out("tdmrep.json")
        origin.tdm_file.check()
        return delay

    def _check_robots(self, origin: _Origin, address: PageUrl) -> float:
        origin.robots_file.check()
        if not origin.robots.can_fetch(address.document.url, self._name):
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
            origin.robots_file.failed(outage, _asked_pause(file))
            return
        text = robots_text(*_content(file))
        origin.robots = await asyncio.to_thread(Protego.parse, text)
        origin.signals = await asyncio.to_thread(parse_signals, text, self._name)
        origin.robots_file.keep(_MAX_AGE)

    async def _refresh_tdm(self, origin: _Origin, address: PageUrl, policy: Policy) -> None:
        """A fault counts as for robots.txt, unless the site has it for every unknown path."""
        file, fault = await self._try(address._replace(rest=_TDM), policy)
        is_new = fault != origin.usual_fault and not origin.tdm_file.outages
        for pause in _TDM_PAUSES if is_new else ():
            if fault and file and _asked_pause(file) <= pause:
                await asyncio.sleep(pause)
                file, fault = await self._try(address._replace(rest=_TDM), policy)
        if not fault:
            origin.tdm = await asyncio.to_thread(parse_tdm_rules, *_content(file))
            origin.tdm_file.keep(_MAX_AGE)
            return
        is_throttled = file and (file.status == 429 or _asked_pause(file))
        if fault != origin.usual_fault and not is_throttled:
            _, origin.usual_fault = await self._try(address._replace(rest=_UNKNOWN_PATH), policy)
        if fault != origin.usual_fault or is_throttled:
            origin.tdm_file.failed(fault, _asked_pause(file))
        else:  # the whole site may be down, so ask before each page, unless that is slow
            origin.tdm_file.keep(_STALLED_TDM_AGE if Reason.TIMEOUT in fault else 0)

    async def _try(self, place: PageUrl, policy: Policy) -> tuple[HttpResponse | None, str | None]:
        """The answer, and its fault."""
        try:
            file = await self._files.get(place, policy)
        except PageError as error:
            return None, f"failed with {error.reason}"
        return file, _outage(file) if file else None


def _asked_pause(file: HttpResponse | None) -> float:
    return retry_after(file.status, dict(file.headers)) if file else 0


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
