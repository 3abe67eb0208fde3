"""Fetches sitemaps as the crawl fetches anything: guarded, paced, and with its credentials."""

import asyncio
import functools
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from pagetruth.net.addresses import Network, Policy
from pagetruth.net.connector import Connector
from pagetruth.net.failures import DeferPage, PageError, retry_after
from pagetruth.net.fetch import fetch
from pagetruth.net.guessing import next_guess
from pagetruth.net.login.files import login_for_file
from pagetruth.net.politeness.forgotten import Forgotten
from pagetruth.net.urls import PageUrl
from pagetruth.net.urls.action_urls import action_in_address
from pagetruth.net.urls.scope import Scope
from pagetruth.net.visitor import Visitor
from pagetruth.records.outcomes import Reason
from pagetruth.seeds.sitemaps import MAX_BYTES, read_sitemaps

logger = logging.getLogger("pagetruth.seeds")

_SECONDS = 120


@dataclass(frozen=True)
class SitemapFetcher:
    connector: Connector
    networks: tuple[Network, ...]
    user_agent: str
    pace: Callable[[PageUrl], AbstractAsyncContextManager[None]]
    """Waits for a turn at the host."""
    forgotten: Forgotten
    visitor: Visitor
    scope: Scope

    async def pages(self, source: str | PageUrl, is_trusted: bool) -> AsyncIterator[list[PageUrl]]:
        """Those in scope. Raises SitemapError."""
        async for pages in read_sitemaps(
            source, functools.partial(self._fetch, source, is_trusted)
        ):
            yield await asyncio.to_thread(lambda found: list(filter(self._is_wanted, found)), pages)

    def _is_wanted(self, page: PageUrl) -> bool:
        if not self.scope.holds(page):
            return False
        if detail := action_in_address(page.url, self.visitor.has_secrets):
            logger.info("Left out a sitemap's URL on %s, because %s", page.host, detail)
        return not detail

    async def _fetch(self, source: str | PageUrl, is_trusted: bool, file: PageUrl) -> bytes:
        listed = file if isinstance(source, str) else source
        tried = file
        while True:
            try:
                return await self._fetch_for(
                    listed._replace(scheme=tried.scheme), is_trusted, tried
                )
            except PageError as error:
                if not (guess := next_guess(file, tried, error, self.visitor.has_secrets)):
                    raise
                tried = guess

    async def _fetch_for(self, listed: PageUrl, is_trusted: bool, file: PageUrl) -> bytes:
        if await self.forgotten.covering(file.hostname):
            raise PageError(Reason.FORGOTTEN)
        credentials = self.visitor.credentials_for(listed)
        policy = Policy.trusting(self.networks, listed if is_trusted else None)
        try:
            async with login_for_file(credentials) as login, self.pace(file):
                found = await fetch(
                    file,
                    self.connector,
                    policy,
                    self.user_agent,
                    max_bytes=MAX_BYTES + 1,
                    seconds=_SECONDS,
                    credentials=login.headers_for,
                    on_answer=login.note,
                )
        except DeferPage:
            raise PageError(Reason.CONNECTION_ERROR, "the frontier does not answer") from None
        if not found:
            raise PageError(Reason.HTTP_ERROR, "bad redirects")
        if found.status >= 300:
            pause = retry_after(found.status, dict(found.headers))
            raise PageError(Reason.HTTP_ERROR, f"HTTP {found.status}", found.status, pause=pause)
        return found.body
