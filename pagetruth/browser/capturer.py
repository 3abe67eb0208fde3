"""Capturing pages in a supervised browser, with reloads and recovery from crashes."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from pagetruth.archives.reading.archive import Archive
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.consent.addon import Autoconsent
from pagetruth.browser.devtools.errors import DevToolsError, from_browser_error
from pagetruth.browser.loader import PageLoader
from pagetruth.browser.process.instance import Instance
from pagetruth.browser.process.supervisor import Supervisor
from pagetruth.browser.tab.blocker import TrackersNeededError
from pagetruth.browser.tab.files import fetch_in_tab
from pagetruth.browser.tab.pool import TabPool
from pagetruth.browser.tab.retrier import ReloadError
from pagetruth.browser.tab.tab import Tab, TabKey, open_tab
from pagetruth.browser.visit import Captured, Pacing, Visit
from pagetruth.net.addresses import Policy
from pagetruth.net.client import HttpResponse
from pagetruth.net.connector import Connector
from pagetruth.net.failures import DeferPage, PageError
from pagetruth.net.urls import PageUrl
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Profile
from pagetruth.records.viewports import viewport_named

__all__ = ["Captured", "Capturer", "Pacing", "Visit"]

_LOSSES_BEFORE_ALONE = 2
"""After this many crashes, a page gets a browser to itself, to see whether it is the cause."""


class Capturer:
    """`hosts_in_hand` gives the host of each page that is open or about to be.

    With an `archive`, that answers every request.
    """

    def __init__(
        self,
        config: CaptureConfig,
        connector: Connector,
        new_browser: Callable[[], Instance],
        hosts_in_hand: Callable[[], list[str]],
        autoconsent: Autoconsent | None = None,
        archive: Archive | None = None,
    ) -> None:
        self._config = config
        self._connector = connector
        self._supervisor = Supervisor(new_browser)
        self._tabs = TabPool(connector, config.agent, hosts_in_hand)
        self._loader = PageLoader(config, connector, self._tabs, autoconsent, archive)
        self._losses = Counter[str]()
        """How many browsers were lost while each page was open."""
        self._reloads = Counter[str]()
        """How often each unfinished page has been loaded again for its parts."""
        self.chromium_version: str | None = None

    async def capture(self, visit: Visit) -> Captured:
        """Raises PageError, or DeferPage if the page was not to blame and may be tried again."""
        losses = self._losses.pop(visit.name, 0)
        alone = losses >= _LOSSES_BEFORE_ALONE
        async with AsyncExitStack() as stack:
            instance = await stack.enter_async_context(self._supervisor.browser(alone))
            self.chromium_version = instance.devtools.browser.version
            try:
                captured = await self._load_until_complete(instance, visit, stack)
            except PageError as error:
                if error.reason is Reason.BROWSER_CRASH and instance.memory.claim_killed_hog():
                    detail = f"over PAGE_MEMORY_LIMIT ({instance.memory.limit >> 20} MB)"
                    raise PageError(Reason.TOO_LARGE, detail) from None
                if await instance.is_alive():
                    raise
                self._losses[visit.name] = losses + 1
                if alone:
                    raise PageError(
                        Reason.BROWSER_CRASH, "the browser ended on this page"
                    ) from None
                raise DeferPage from None
            if visit.keep_open:
                visit.keep_open.push_async_exit(stack.pop_all())
            return captured

    @asynccontextmanager
    async def fresh_tab(self, visit: Visit) -> AsyncIterator[tuple[Tab, Instance]]:
        """A blank tab in a new context, set up as for the visit, and its browser."""
        async with (
            self._supervisor.browser() as instance,
            self._loader.fresh_tab(instance, visit) as tab,
        ):
            yield tab, instance

    async def fetch(
        self, page: PageUrl, policy: Policy, max_bytes: int, user_agent: str | None = None
    ) -> HttpResponse:
        """A file as the browser gets it, with no time limit. Raises PageError or DeferPage."""
        key = TabKey(viewport_named("desktop"), policy, Profile(user_agent=user_agent))
        async with self._supervisor.browser() as instance:
            try:
                async with open_tab(
                    instance.devtools, self._connector, key, self._config.agent
                ) as tab:
                    return await fetch_in_tab(tab, page, max_bytes)
            except DevToolsError as error:
                if await instance.is_alive():
                    raise from_browser_error(str(error)) from error
                raise DeferPage from None

    async def close(self) -> None:
        await self._tabs.close()
        await self._supervisor.close()

    async def _load_until_complete(
        self, instance: Instance, visit: Visit, stack: AsyncExitStack
    ) -> Captured:
        """Loads the page again if it needs its trackers, or parts that failed."""
        allows_trackers, reloads = False, self._reloads
        while True:
            try:
                captured = await self._loader.load(
                    instance, visit, stack, reloads[visit.name], allows_trackers
                )
            except TrackersNeededError:
                allows_trackers = True
            except ReloadError:
                reloads[visit.name] += 1
            except PageError:
                del reloads[visit.name]
                raise
            else:
                del reloads[visit.name]
                return captured
