"""Keeping a tab for the next page, which then finds a warm process and perhaps its files cached."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from crawler.browser.devtools import DevTools, DevToolsError
from crawler.browser.tab import Tab, open_tab
from crawler.failures import NotNowError, PageError
from crawler.network.addresses import Policy
from crawler.network.connector import Connector
from crawler.network.proxy import PageProxy
from pagestore.records import Viewport

PAGES_PER_TAB = 16
_LARGEST_HEAP = 40 << 20
"""A tab's process keeps the most memory that any page took, which is about twice its heaps."""
_CLEARING_SECONDS = 5


class Purpose(NamedTuple):
    """Only pages that agree in all of this share a tab."""

    viewport: Viewport
    policy: Policy


@dataclass
class _Berth:
    purpose: Purpose
    closing: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)
    tab: Tab | None = None
    host: str = ""
    """That of its last page."""
    pages: int = 0


class Tabs:
    """`hosts_in_hand` gives the host of each page that the run holds a lease on."""

    def __init__(
        self, connector: Connector, agent: str, hosts_in_hand: Callable[[], list[str]]
    ) -> None:
        self._connector = connector
        self._agent = agent
        self._hosts_in_hand = hosts_in_hand
        self._idle: list[_Berth] = []
        self._busy = 0

    @contextlib.asynccontextmanager
    async def borrow(
        self, devtools: DevTools, host: str, purpose: Purpose, deadline: float
    ) -> AsyncIterator[Tab]:
        """Raises TimeoutError at the deadline. A tab on which anything went wrong is closed."""
        berth, is_kept = self._take_idle(devtools, host, purpose) or _Berth(purpose), False
        self._busy += 1
        try:
            await self._close_unwanted()
            async with asyncio.timeout(deadline):
                if not berth.tab:
                    enter = berth.closing.enter_async_context
                    proxy = await enter(PageProxy(self._connector, purpose.policy))
                    berth.tab = await enter(
                        open_tab(devtools, proxy, purpose.viewport, self._agent)
                    )
                elif berth.host != host:
                    berth.tab.proxy.cut_connections()
                berth.host = host
                yield berth.tab
            berth.pages += 1
            is_kept = berth.pages < PAGES_PER_TAB and await _cleared(berth.tab, purpose)
        finally:
            self._busy -= 1
            if is_kept:
                self._idle.append(berth)
            else:
                await berth.closing.aclose()

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().closing.aclose()

    def _take_idle(self, devtools: DevTools, host: str, purpose: Purpose) -> _Berth | None:
        """The host's own tab, or else one whose host has no page coming."""
        hosts = self._hosts_in_hand()
        suitable = [berth for berth in self._idle if _suits(berth, devtools, purpose)]
        berth = min(suitable, key=lambda b: (b.host != host, b.host in hosts), default=None)
        if berth:
            self._idle.remove(berth)
        return berth

    async def _close_unwanted(self) -> None:
        while self._idle and self._busy + len(self._idle) > len(self._hosts_in_hand()):
            await self._idle.pop(0).closing.aclose()


def _suits(berth: _Berth, devtools: DevTools, purpose: Purpose) -> bool:
    tab = berth.tab
    is_whole = tab and tab.session.devtools is devtools and not tab.is_lost
    return bool(is_whole) and berth.purpose == purpose


async def _cleared(tab: Tab, purpose: Purpose) -> bool:
    # Session storage can be cleared only while its document is there.
    if tab.proxy.policy != purpose.policy or tab.loading.documents != 1:
        return False
    try:
        async with asyncio.timeout(_CLEARING_SECONDS):
            heap = await tab.session.send("Runtime.getHeapUsage")
            if heap["totalSize"] + heap.get("embedderHeapUsedSize", 0) > _LARGEST_HEAP:
                return False
            await tab.unless_lost(tab.clear())
    except (DevToolsError, NotNowError, PageError, TimeoutError):
        return False
    return True
