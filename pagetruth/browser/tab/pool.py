"""Keeping a tab for the next page, which then finds a warm process and perhaps its files cached."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

from pagetruth.browser.devtools.connection import DevTools
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.tab import Tab, TabKey, open_tab
from pagetruth.net.connector import Connector
from pagetruth.net.failures import DeferPage, PageError

PAGES_PER_TAB = 16
_LARGEST_HEAP = 40 << 20
"""A tab's process keeps the most memory that any page took, which is about twice its heaps."""
_CLEARING_SECONDS = 5


@dataclass
class PooledTab:
    key: TabKey
    closing: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)
    tab: Tab | None = None
    host: str = ""
    """The host of its last page."""
    pages: int = 0


class TabPool:
    """`hosts_in_hand` gives the host of each page that the run holds a lease on."""

    def __init__(
        self, connector: Connector, agent: str, hosts_in_hand: Callable[[], list[str]]
    ) -> None:
        self._connector = connector
        self._agent = agent
        self._hosts_in_hand = hosts_in_hand
        self._idle: list[PooledTab] = []
        self._busy = 0

    @contextlib.asynccontextmanager
    async def borrow(
        self, devtools: DevTools, host: str, key: TabKey, deadline: float | asyncio.Timeout
    ) -> AsyncIterator[Tab]:
        """Raises TimeoutError at the deadline. A tab on which anything went wrong is closed."""
        pooled, is_kept = self._take_idle(devtools, host, key) or PooledTab(key), False
        self._busy += 1
        try:
            await self._close_unwanted()
            async with (
                deadline if isinstance(deadline, asyncio.Timeout) else asyncio.timeout(deadline)
            ):
                if not pooled.tab:
                    opening = open_tab(devtools, self._connector, key, self._agent)
                    pooled.tab = await pooled.closing.enter_async_context(opening)
                elif pooled.host != host:
                    pooled.tab.proxy.cut_connections()
                pooled.host = host
                yield pooled.tab
            pooled.pages += 1
            is_kept = pooled.pages < PAGES_PER_TAB and await _cleared(pooled.tab, key)
        finally:
            self._busy -= 1
            if is_kept:
                self._idle.append(pooled)
            else:
                await pooled.closing.aclose()

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().closing.aclose()

    def _take_idle(self, devtools: DevTools, host: str, key: TabKey) -> PooledTab | None:
        """The host's own tab, or else one whose host has no page coming."""
        hosts = self._hosts_in_hand()
        suitable = [pooled for pooled in self._idle if _suits(pooled, devtools, key)]
        pooled = min(suitable, key=lambda b: (b.host != host, b.host in hosts), default=None)
        if pooled:
            self._idle.remove(pooled)
        return pooled

    async def _close_unwanted(self) -> None:
        while self._idle and self._busy + len(self._idle) > len(self._hosts_in_hand()):
            await self._idle.pop(0).closing.aclose()


def _suits(pooled: PooledTab, devtools: DevTools, key: TabKey) -> bool:
    tab = pooled.tab
    is_whole = tab and tab.cdp.devtools is devtools and not tab.is_lost
    return bool(is_whole) and pooled.key.without_cookies() == key.without_cookies()


async def _cleared(tab: Tab, key: TabKey) -> bool:
    # Session storage can be cleared only while its document is there.
    if tab.proxy.policy != key.policy or tab.loading.documents != 1:
        return False
    if tab.proxy.is_sealed:
        return False
    if tab.loading.may_outlive:  # its answer could set a cookie for the next page
        return False
    try:
        async with asyncio.timeout(_CLEARING_SECONDS):
            heap = await tab.cdp.send("Runtime.getHeapUsage")
            if heap["totalSize"] + heap.get("embedderHeapUsedSize", 0) > _LARGEST_HEAP:
                return False
            await tab.unless_lost(tab.clear())
    except (DevToolsError, DeferPage, PageError, TimeoutError):
        return False
    return True
