"""Keeps the delay between requests to a host, across all workers."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

from cachetools import LRUCache

from pagetruth.frontier import Entry, HostPacing, Lease, Rules
from pagetruth.net.failures import MAX_PAUSE, DeferPage, PageError
from pagetruth.net.limits import LONGEST_REST
from pagetruth.net.urls import PageUrl
from pagetruth.records.errors import StorageError
from pagetruth.records.outcomes import Reason
from pagetruth.store.threads import in_own_thread

_LONGEST_WAIT = 3

Check = Callable[[PageUrl], Awaitable[object]]
"""Raises to refuse a redirect. It may return the host's Crawl-delay."""


@contextlib.asynccontextmanager
async def host_delay(
    frontier: HostPacing,
    lease: Lease,
    delay: float,
    answered: asyncio.Event,
    longest_wait: float = _LONGEST_WAIT,
) -> AsyncIterator[None]:
    """Wait for the host's turn. Raises DeferPage if that would hold a slot for too long."""

    async def end_turn() -> None:
        await answered.wait()
        with contextlib.suppress(StorageError):  # the turn will lapse instead
            if delay:
                await in_own_thread(frontier.end_turn, lease, delay)

    waited = 0.0
    try:
        while wait := await in_own_thread(frontier.take_turn, lease, delay):
            if (waited := waited + wait) > longest_wait:
                raise DeferPage
            await asyncio.sleep(wait)
    except StorageError:  # waiting that out here would use up the page's deadline
        raise DeferPage from None
    ending = asyncio.ensure_future(end_turn())
    try:
        yield
    finally:
        answered.set()
        await ending


def file_delay(
    frontier: HostPacing, delay: float, file: PageUrl, answered: asyncio.Event | None = None
) -> contextlib.AbstractAsyncContextManager[None]:
    """Like `host_delay`, for a file that has no lease and so waits as long as it takes."""
    turn = Lease.local(Entry.listed(file, "desktop", Rules()))
    return host_delay(frontier, turn, delay, answered or asyncio.Event(), math.inf)


async def rest_for_parts(frontier: HostPacing, lease: Lease, pause: float) -> None:
    """Pause the site for a subresource's long `Retry-After`. Raises PageError to retry."""
    if pause <= LONGEST_REST / 2:
        return
    if not (lease.failures or lease.is_local):
        detail = f"a host of its parts asked to be left alone for {pause:.0f} s"
        raise PageError(Reason.HTTP_ERROR, detail, 429, pause=pause)
    with contextlib.suppress(StorageError):  # this worker keeps away in any case
        await in_own_thread(frontier.rest, lease, pause)


class RedirectPacing:
    """Keeps a host's delay for pages redirected to it. One that would wait long is deferred."""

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

    def reserve_time(self, host: str, delay: float) -> float:
        """Seconds until a deferred page's turn, so that they do not all come back at once."""
        now = time.monotonic()
        kept = self._last_kept[host] = max(now, self._last_kept.get(host, 0)) + delay
        return min(kept - now, MAX_PAUSE)


@dataclass(eq=False)
class Turns:
    """The turns that one page takes at the hosts it is redirected to."""

    pacing: RedirectPacing
    visited: set[str]
    check: Check | None
    stack: contextlib.AsyncExitStack

    def __post_init__(self) -> None:
        self._answered = asyncio.Event()

    async def before_redirect(self, page: PageUrl) -> None:
        asked = await self.check(page) if self.check else 0
        delay = max(self.pacing.delay, asked if isinstance(asked, int | float) else 0)
        if page.host in self.visited:
            return
        self.visited.add(page.host)
        self._answered, turn = asyncio.Event(), Lease.local(Entry.listed(page, "", Rules()))
        try:
            await self.stack.enter_async_context(
                host_delay(self.pacing.hosts, turn, delay, self._answered)
            )
        except DeferPage:
            raise DeferPage(self.pacing.reserve_time(page.host, delay)) from None

    def answered(self) -> None:
        self._answered.set()
