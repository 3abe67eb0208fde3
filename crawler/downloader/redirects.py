"""Keeping a host's delay for the pages that are redirected to it from other hosts."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable

from cachetools import LRUCache

from crawler.downloader.host_delay import host_delay
from pagetruth.frontier import Entry, HostPacing, Lease, Rules
from pagetruth.net.failures import MAX_PAUSE, DeferPage
from pagetruth.net.urls import PageUrl

Check = Callable[[PageUrl], Awaitable[object]]
"""Raises to refuse a redirect, and may give the host's Crawl-delay."""


class RedirectPacing:
    """A page that would wait long goes back to the frontier, until a time kept for it."""

    def __init__(self, hosts: HostPacing, delay: float) -> None:
        self.hosts = hosts
        self.delay = delay
        self._last_kept = LRUCache[str, float](1000)

    @contextlib.asynccontextmanager
    async def paced(
        self, lease: Lease, first: PageUrl, check: Check | None
    ) -> AsyncIterator["Turns"]:
        async with contextlib.AsyncExitStack() as stack:
            yield Turns(self, {lease.entry.address.host, first.host}, check, stack)

    def keep_time(self, host: str, delay: float) -> float:
        """The seconds until it. If all came back at once, each would be loaded many times."""
        now = time.monotonic()
        kept = self._last_kept[host] = max(now, self._last_kept.get(host, 0)) + delay
        return min(kept - now, MAX_PAUSE)


class Turns:
    """Those that one page takes."""

    def __init__(
        self,
        pacing: RedirectPacing,
        visited: set[str],
        check: Check | None,
        stack: contextlib.AsyncExitStack,
    ) -> None:
        self._pacing = pacing
        self._visited = visited
        self._check = check
        self._stack = stack
        self._answered = asyncio.Event()

    async def before_redirect(self, page: PageUrl) -> None:
        asked = await self._check(page) if self._check else 0
        delay = max(self._pacing.delay, asked if isinstance(asked, int | float) else 0)
        if page.host in self._visited:
            return
        self._visited.add(page.host)
        self._answered, turn = asyncio.Event(), Lease.local(Entry.listed(page, "", Rules()))
        try:
            await self._stack.enter_async_context(
                host_delay(self._pacing.hosts, turn, delay, self._answered)
            )
        except DeferPage:
            raise DeferPage(self._pacing.keep_time(page.host, delay)) from None

    def answered(self) -> None:
        self._answered.set()
