"""What a site allows, for the page asked for and for each redirect from it.

Scrapy's own middleware keeps every file for ever, allows everything when the answer is 5xx, and
fetches outside the address guard.
"""

import asyncio
import functools
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler

from crawler.failures import NotNowError, PageError, retry_after
from crawler.messages import CRAWL_DELAY, REDIRECT_CHECK, lease_of
from crawler.network.addresses import Policy
from crawler.network.fetch import File, fetch
from crawler.run import Run, run_of
from crawler.urls import Address, parse_address
from crawler.wishes import AGENT, TdmRule, is_reserved, opted_out, parse_tdm_rules
from pagestore.outcomes import Reason

MAX_CRAWL_DELAY = 600
DEFERRALS = (4, 16)
"""The seconds for which a host is left alone, each time that its robots.txt is unavailable."""
_MAX_ORIGINS = 2000
_MAX_AGE = 24 * 3600
_UNAVAILABLE_AGE = 3600


@dataclass
class _Origin:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    expires_at: float = 0
    robots: Protego = field(default_factory=lambda: Protego.parse(""))
    tdm: list[TdmRule] = field(default_factory=list)
    outages: int = 0
    outage_status: int = 0


class RobotsMiddleware:
    def __init__(self, run: Run, obeys: bool, agent: str) -> None:
        self._run = run
        self._obeys = obeys
        self._agent = agent
        self._origins: OrderedDict[str, _Origin] = OrderedDict()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        agent = settings["ROBOTSTXT_USER_AGENT"] or AGENT
        return cls(run_of(crawler), settings.getbool("ROBOTSTXT_OBEY"), agent)

    async def process_request(self, request: Request) -> None:
        if lease := lease_of(request):
            address = parse_address(request.url)
            check = functools.partial(self._check, self._run.policy_for(lease.entry, address))
            request.meta[CRAWL_DELAY] = await check(address)
            request.meta[REDIRECT_CHECK] = check

    async def _check(self, policy: Policy, address: Address) -> float:
        """Gives the Crawl-delay."""
        if domain := await self._run.forgotten.covering(address.hostname):
            raise PageError(Reason.FORGOTTEN, f"see `scrapy forget {domain} --undo`")
        origin = self._origins.setdefault(address.origin, _Origin())
        self._origins.move_to_end(address.origin)
        if len(self._origins) > _MAX_ORIGINS:
            self._origins.popitem(last=False)
        async with origin.lock:
            if origin.expires_at <= time.monotonic():
                await self._refresh(origin, address, policy)

        if origin.outages > len(DEFERRALS):
            detail = f"robots.txt answered {origin.outage_status}, {origin.outages} times"
            raise PageError(Reason.ROBOTS_UNAVAILABLE, detail)
        if origin.outages:
            raise NotNowError(origin.expires_at - time.monotonic())
        if not origin.robots.can_fetch(address.url, self._agent):
            raise PageError(Reason.ROBOTS_DISALLOWED, f"by {address.origin}/robots.txt")
        if is_reserved(origin.tdm, address):
            raise opted_out("tdmrep.json")
        delay = origin.robots.crawl_delay(self._agent) or 0
        if not delay <= MAX_CRAWL_DELAY:
            detail = f"its Crawl-delay is over the limit of {MAX_CRAWL_DELAY} s"
            raise PageError(Reason.ROBOTS_DISALLOWED, detail)
        return delay

    async def _refresh(self, origin: _Origin, address: Address, policy: Policy) -> None:
        async def get(path: str) -> File | None:
            file = address._replace(rest=path)
            return await fetch(file, self._run.connector, policy, self._run.config.capture.agent)

        file = await get("/robots.txt") if self._obeys else None
        if file and (file.status >= 500 or file.status == 429):
            pause = [*DEFERRALS, _UNAVAILABLE_AGE][min(origin.outages, len(DEFERRALS))]
            origin.outages, origin.outage_status = origin.outages + 1, file.status
            origin.expires_at = time.monotonic() + max(
                pause, retry_after(file.status, file.headers)
            )
            return
        origin.robots = await asyncio.to_thread(
            Protego.parse, _body(file).decode("utf-8-sig", "replace")
        )
        if self._run.config.capture.respects_opt_out:
            try:
                origin.tdm = parse_tdm_rules(_body(await get("/.well-known/tdmrep.json")))
            except PageError:
                origin.tdm = []
        origin.outages, origin.expires_at = 0, time.monotonic() + _MAX_AGE


def _body(file: File | None) -> bytes:
    return file.body if file and file.status < 300 else b""
