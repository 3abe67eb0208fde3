"""What a site and the user allow: for every request, and for each redirect of a page."""

import asyncio
import functools
import logging

from scrapy import Request

from crawler.component import Component
from crawler.downloader.messages import CRAWL_DELAY, REDIRECT_CHECK, lease_of, policy_of
from pagetruth.frontier import Lease
from pagetruth.frontier.action_check import ActionCheck
from pagetruth.net.addresses import Network, Policy
from pagetruth.net.failures import DeferPage, PageError
from pagetruth.net.politeness.forgotten import Forgotten
from pagetruth.net.politeness.robots import DEFERRALS, Robots
from pagetruth.net.urls import PageUrl, parse_url
from pagetruth.net.urls.scope import Scope
from pagetruth.records.outcomes import Reason

logger = logging.getLogger("pagetruth")


class PolitenessMiddleware(Component):
    """`scope` is this run's, whose `deny` also holds for links that an earlier run queued."""

    def __init__(
        self,
        robots: Robots,
        forgotten: Forgotten,
        networks: tuple[Network, ...],
        scope: Scope,
        actions: ActionCheck,
    ) -> None:
        self._robots = robots
        self._forgotten = forgotten
        self._networks = networks
        self._scope = scope
        self._actions = actions

    async def process_request(self, request: Request) -> None:
        lease, policy = lease_of(request), policy_of(request, self._networks)
        check = functools.partial(self._check, lease, policy)
        request.meta[CRAWL_DELAY] = await check(parse_url(request.url))
        request.meta[REDIRECT_CHECK] = check

    def process_exception(self, request: Request, exception: Exception) -> None:
        """Scrapy says nothing of a request that is ignored, and this one will have no row."""
        if isinstance(exception, PageError) and not lease_of(request):
            logger.warning("Gave up on %s: %s", request.url, exception)

    async def _check(self, lease: Lease | None, policy: Policy, page: PageUrl) -> float:
        """Gives the Crawl-delay."""
        if domain := await self._forgotten.covering(page.hostname):
            raise PageError(Reason.FORGOTTEN, f"see `scrapy forget {domain} --undo`")
        if lease and lease.entry.depth:
            await self._check_link(lease, page)
        while True:
            try:
                return await self._robots.check(policy, page, lease.refused_by if lease else 0)
            except DeferPage as deferral:
                if lease:
                    raise
                if deferral.pause > max(DEFERRALS):
                    raise PageError(Reason.ROBOTS_UNAVAILABLE, "it asks for a long wait") from None
                await asyncio.sleep(deferral.pause)

    async def _check_link(self, lease: Lease, page: PageUrl) -> None:
        rules = lease.entry.rules
        if self._scope.denies(page) or rules.scope.denies(page):
            raise PageError(Reason.OUT_OF_SCOPE, "-a deny matches it, or where it redirects")
        await self._actions.check(lease.entry, page)
