"""Loading a page once, in a tab and within its deadline, and capturing it with its states."""

import asyncio
import contextlib
import dataclasses
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

import msgspec

from pagetruth.archives.reading.archive import Archive
from pagetruth.browser.archive.archiving import Archiving, archiving
from pagetruth.browser.capture.limiter import ScreenshotLimiter
from pagetruth.browser.capture.page import capture_page
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.consent.addon import Autoconsent
from pagetruth.browser.devtools.errors import DevToolsError, from_browser_error
from pagetruth.browser.machine import MachineLoad
from pagetruth.browser.process.instance import Instance
from pagetruth.browser.session.gate import NetworkGate
from pagetruth.browser.states.explorer import Explorer
from pagetruth.browser.tab.blocker import TrackersNeededError
from pagetruth.browser.tab.pool import TabPool
from pagetruth.browser.tab.scripted import PageScript, open_scripted_tab
from pagetruth.browser.tab.tab import Tab, open_tab
from pagetruth.browser.visit import Captured, Visit
from pagetruth.net.connector import Connector
from pagetruth.net.failures import AttemptError, OverloadError, PageError
from pagetruth.net.proxy import PageProxy
from pagetruth.net.urls import parse_url
from pagetruth.net.urls.action_links import add_links_of_states
from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Blocking
from pagetruth.store.captures import Capture

logger = logging.getLogger("pagetruth.browser")


class PageLoader:
    def __init__(
        self,
        config: CaptureConfig,
        connector: Connector,
        tabs: TabPool,
        autoconsent: Autoconsent | None,
        archive: Archive | None,
    ) -> None:
        self._config = config
        self._connector = connector
        self._tabs = tabs
        self._autoconsent = autoconsent
        self._archive = archive
        self._limiter = ScreenshotLimiter()

    async def load(
        self,
        instance: Instance,
        visit: Visit,
        stack: AsyncExitStack,
        reloads: int,
        allows_trackers: bool,
    ) -> Captured:
        """Raises PageError, or ReloadError or TrackersNeededError to ask for another load."""
        deadline, load = visit.deadline or self._config.deadline, MachineLoad()
        rules, lacked_cpu = None if allows_trackers else self._config.block_list, False
        config = dataclasses.replace(self._config, deadline=deadline, block_list=rules)
        plan = visit.states if visit.states and visit.states.kinds else None
        plan = plan and msgspec.structs.replace(plan, tasks=0)  # they are made afterwards
        try:
            async with (
                self._tab(instance, visit, deadline, stack) as (tab, timeout),
                AsyncExitStack() as for_page,
            ):
                if visit.watch:
                    until_closed = stack if visit.keep_open else for_page
                    await until_closed.enter_async_context(visit.watch.watching(tab))
                if not self._archive:
                    for_page.enter_context(tab.retrying(visit.url, reloads, timeout))
                explorer = Explorer(tab, visit.url, config, plan, visit.claims) if plan else None
                try:
                    capture, archived = await self._capture_page(
                        tab, visit, config, explorer, for_page
                    )
                except asyncio.CancelledError:
                    # Waits take half the deadline at most, so such a page was short of CPU.
                    was_busy = timeout.expired() and tab.status and load.is_full()
                    lacked_cpu = bool(was_busy) and await tab.is_responsive()
                    raise
                if visit.watch:
                    visit.watch.check(capture.record)
                if tab.blocker or allows_trackers:
                    hosts = tab.blocker.blocked if tab.blocker else {}
                    capture.record.blocking = Blocking(hosts=hosts, lifted=allows_trackers)
                await archived.page_captured(capture)
                headers = tab.documents.headers
                if explorer:
                    timeout.reschedule(None)  # the states have limits of their own
                    gate = NetworkGate(
                        self._connector, instance.checks_certificates, bool(self._archive)
                    )
                    capture = await explorer.add_states(capture, gate)
                    add_links_of_states(capture.record, [s.record for s in capture.states])
                    if tab.is_lost:
                        instance.memory.claim_killed_hog()
                captured = Captured(await archived.completed(capture), headers, tab.retrier.rest)
            visit.stopwatch.lap("tab")
            return captured
        except TimeoutError:
            detail = f"not done in PAGE_DEADLINE ({deadline:g} s)"
            if lacked_cpu:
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

    @contextlib.asynccontextmanager
    async def fresh_tab(self, instance: Instance, visit: Visit) -> AsyncIterator[Tab]:
        """Of the visit's script it takes only the context's options. Nothing is recorded."""
        key, devtools, agent = visit.key, instance.devtools, self._config.agent
        options = visit.script.context_options if visit.script else {}
        async with AsyncExitStack() as stack:
            tab: Tab
            if options or (key.credentials and key.credentials.login.needs_playwright):
                proxy = await stack.enter_async_context(PageProxy(self._connector, key.policy))
                opening = open_scripted_tab(devtools, proxy, key, agent, PageScript(options))
                tab = await stack.enter_async_context(opening)
            else:
                tab = await stack.enter_async_context(
                    open_tab(devtools, self._connector, key, agent)
                )
            await stack.enter_async_context(archiving(tab, visit.url, self._archive, False, None))
            yield tab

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
