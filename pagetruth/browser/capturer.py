"""A URL or HTML in, a capture out: within a deadline, and with the blame for a crash placed."""

import asyncio
import contextlib
import dataclasses
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, field

from pagetruth.archives.reading.archive import Archive
from pagetruth.browser.archive.archiving import Archiving, archiving
from pagetruth.browser.capture.limiter import ScreenshotLimiter
from pagetruth.browser.capture.page import capture_page
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.consent.addon import Autoconsent
from pagetruth.browser.devtools.errors import DevToolsError, from_browser_error
from pagetruth.browser.machine import MachineLoad
from pagetruth.browser.process.instance import Instance
from pagetruth.browser.process.supervisor import Supervisor
from pagetruth.browser.session.gate import NetworkGate
from pagetruth.browser.states.claims import Claims
from pagetruth.browser.states.explorer import Explorer
from pagetruth.browser.tab.blocker import TrackersNeededError
from pagetruth.browser.tab.documents import RedirectCheck
from pagetruth.browser.tab.files import fetch_in_tab
from pagetruth.browser.tab.login_watch import LoginWatch
from pagetruth.browser.tab.pool import TabKey, TabPool
from pagetruth.browser.tab.retrier import ReloadError
from pagetruth.browser.tab.scripted import PageScript, open_scripted_tab
from pagetruth.browser.tab.tab import Tab, open_tab
from pagetruth.browser.tab.target import Stopwatch
from pagetruth.net.addresses import Policy
from pagetruth.net.client import HttpResponse
from pagetruth.net.connector import Connector
from pagetruth.net.credentials import Credentials
from pagetruth.net.failures import AttemptError, DeferPage, OverloadError, PageError
from pagetruth.net.proxy import PageProxy
from pagetruth.net.urls import PageUrl, parse_url
from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Blocking, Profile
from pagetruth.records.states import StatePlan
from pagetruth.records.viewports import viewport_named
from pagetruth.store.captures import Capture

logger = logging.getLogger("pagetruth.browser")

_LOSSES_BEFORE_ALONE = 2
"""A page on its own holds up all others, and one loss is most often no page's doing."""

Pacing = Callable[[asyncio.Event], AbstractAsyncContextManager[None]]
"""Entered before the page is asked for. The event is set when its host has answered."""


@dataclass(kw_only=True)
class Visit:
    """One page to capture."""

    url: str
    name: str
    """Of its files."""
    key: TabKey
    given: Credentials | None = None
    """What the user gave. The key's may have more, from the earlier pages of a named context."""
    watch: LoginWatch | None = None
    html: str | None = field(default=None, repr=False)
    """The document to show at the URL, in place of its own."""
    referrer: str | None = None
    deadline: float | None = None
    check_redirect: RedirectCheck | None = None
    on_answer: Callable[[], None] | None = None
    """Called when a document's host has answered, or failed to."""
    pacing: Pacing | None = None
    script: PageScript | None = None
    keep_open: AsyncExitStack | None = None
    """If given, the page lives on after its capture, until this is closed."""
    states: StatePlan | None = None
    claims: Claims = field(default_factory=Claims)
    stopwatch: Stopwatch = field(default_factory=Stopwatch)


@dataclass(frozen=True)
class Captured:
    capture: Capture
    headers: dict[str, str] = field(repr=False)
    """Of the document. The values of a repeated one are on lines of their own."""
    pause: float = 0
    """For how long a host of the parts that it lacks has asked to be left alone."""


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
        self._archive = archive
        self._connector = connector
        self._autoconsent = autoconsent
        self._supervisor = Supervisor(new_browser)
        self._tabs = TabPool(connector, config.agent, hosts_in_hand)
        self._limiter = ScreenshotLimiter()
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
                captured = await self._capture_whole(instance, visit, stack)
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

    async def fetch(
        self, page: PageUrl, policy: Policy, max_bytes: int, user_agent: str | None = None
    ) -> HttpResponse:
        """A file as the browser gets it, with no time limit. Raises PageError or DeferPage."""
        viewport, profile = viewport_named("desktop"), Profile(user_agent=user_agent)
        async with (
            self._supervisor.browser() as instance,
            PageProxy(self._connector, policy) as proxy,
        ):
            try:
                async with open_tab(
                    instance.devtools, proxy, viewport, self._config.agent, profile
                ) as tab:
                    return await fetch_in_tab(tab, page, max_bytes)
            except DevToolsError as error:
                if await instance.is_alive():
                    raise from_browser_error(str(error)) from error
                raise DeferPage from None

    async def close(self) -> None:
        await self._tabs.close()
        await self._supervisor.close()

    async def _capture_whole(
        self, instance: Instance, visit: Visit, stack: AsyncExitStack
    ) -> Captured:
        """Loads the page again if it needs its trackers, or parts that failed."""
        is_lifted = False
        while True:
            try:
                captured = await self._capture(instance, visit, stack, is_lifted)
            except TrackersNeededError:
                is_lifted = True
            except ReloadError:
                self._reloads[visit.name] += 1
            except PageError:
                del self._reloads[visit.name]
                raise
            else:
                del self._reloads[visit.name]
                return captured

    async def _capture(
        self, instance: Instance, visit: Visit, stack: AsyncExitStack, is_lifted: bool
    ) -> Captured:
        deadline, load = visit.deadline or self._config.deadline, MachineLoad()
        rules, is_starved = None if is_lifted else self._config.block_list, False
        config = dataclasses.replace(self._config, deadline=deadline, block_list=rules)
        plan = visit.states if visit.states and visit.states.kinds else None
        try:
            async with (
                self._tab(instance, visit, deadline, stack) as (tab, timeout),
                AsyncExitStack() as for_page,
            ):
                if visit.watch:
                    until_closed = stack if visit.keep_open else for_page
                    await until_closed.enter_async_context(visit.watch.watching(tab))
                if not self._archive:
                    reloads = self._reloads[visit.name]
                    for_page.enter_context(tab.retrying(visit.url, reloads, timeout))
                explorer = Explorer(tab, visit.url, config, plan, visit.claims) if plan else None
                try:
                    capture, archived = await self._capture_page(
                        tab, visit, config, explorer, for_page
                    )
                except asyncio.CancelledError:
                    # Waits take half the deadline at most, so such a page was short of CPU.
                    was_at_work = timeout.expired() and tab.status and load.is_full()
                    is_starved = bool(was_at_work) and await tab.is_responsive()
                    raise
                if visit.watch:
                    visit.watch.check(capture.record)
                if tab.blocker or is_lifted:
                    hosts = tab.blocker.blocked if tab.blocker else {}
                    capture.record.blocking = Blocking(hosts=hosts, lifted=is_lifted)
                await archived.page_captured(capture)
                headers = tab.documents.headers
                if explorer:
                    timeout.reschedule(None)  # the states have limits of their own
                    gate = NetworkGate(
                        self._connector, instance.checks_certificates, bool(self._archive)
                    )
                    capture = await explorer.add_states(capture, gate)
                    if tab.is_lost:
                        instance.memory.claim_killed_hog()
                captured = Captured(await archived.completed(capture), headers, tab.retrier.rest)
            visit.stopwatch.lap("tab")
            return captured
        except TimeoutError:
            detail = f"not done in PAGE_DEADLINE ({deadline:g} s)"
            if is_starved:
                raise OverloadError(Reason.TIMEOUT, f"{detail}, with no core to spare") from None
            raise PageError(Reason.TIMEOUT, detail) from None
        except DevToolsError as error:
            raise from_browser_error(str(error)) from error
        except (AttemptError, PagetruthError, TrackersNeededError):
            raise
        except Exception as error:  # one odd page must not end a crawl of a million
            if not instance.devtools.is_lost:
                logger.exception("Could not capture %s", visit.url)
            raise PageError(Reason.CAPTURE_ERROR, repr(error)) from error

    async def _capture_page(
        self,
        tab: Tab,
        visit: Visit,
        config: CaptureConfig,
        explorer: Explorer | None,
        for_page: AsyncExitStack,
    ) -> tuple[Capture, Archiving]:
        tab.stopwatch, tab.referrer = visit.stopwatch, visit.referrer
        tab.documents.check_redirect = visit.check_redirect
        tab.documents.on_answer = visit.on_answer
        await tab.block(config.block_list)
        if visit.html is not None:
            tab.serve_next(visit.html)
        tab.stopwatch.lap("tab")
        async with visit.pacing(tab.answered) if visit.pacing else contextlib.nullcontext():
            tab.stopwatch.lap("host_delay")
            archived = await for_page.enter_async_context(
                archiving(tab, visit.url, self._archive, config.records, visit.keep_open)
            )
            work = capture_page(
                tab,
                visit.url,
                visit.name,
                config,
                self._autoconsent,
                self._limiter,
                resumes=visit.keep_open is not None,
                listener=explorer,
            )
            return await tab.unless_lost(work), archived

    @contextlib.asynccontextmanager
    async def _tab(
        self, instance: Instance, visit: Visit, deadline: float, stack: AsyncExitStack
    ) -> AsyncIterator[tuple[Tab, asyncio.Timeout]]:
        """Raises TimeoutError at the deadline. A Playwright page is closed with `stack`."""
        key, script = visit.key, visit.script
        if key.credentials and visit.watch:
            key = key._replace(credentials=visit.watch.credentials)
        if key.credentials and key.credentials.login.needs_playwright:
            script = script or PageScript()
        if not script:
            host = parse_url(visit.url).host
            timeout = asyncio.timeout(deadline)
            async with self._tabs.borrow(instance.devtools, host, key, timeout) as tab:
                yield tab, timeout
            return
        async with asyncio.timeout(deadline) as timeout:
            proxy = await stack.enter_async_context(PageProxy(self._connector, key.policy))
            opening = open_scripted_tab(instance.devtools, proxy, key, self._config.agent, script)
            yield await stack.enter_async_context(opening), timeout
