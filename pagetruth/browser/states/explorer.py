"""Capturing one page's states. A state that fails loses neither the page nor the others."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable

from pagetruth.browser.capture.settle import SettledPage
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.session.gate import NetworkGate
from pagetruth.browser.session.session import Session
from pagetruth.browser.states.claims import Claims
from pagetruth.browser.states.graph import StateGraph
from pagetruth.browser.states.opening import PageChangedError, WidgetOpener
from pagetruth.browser.states.records import with_states
from pagetruth.browser.states.routes import add_pressed_routes
from pagetruth.browser.states.scrolling import PageScroller
from pagetruth.browser.states.tracker import ScreenTracker
from pagetruth.browser.states.widgets import complains
from pagetruth.browser.tab.tab import Tab
from pagetruth.net.failures import AttemptError
from pagetruth.records.labels import Flag
from pagetruth.records.states import StateKind, StatePlan, Widget
from pagetruth.store.captures import Capture

logger = logging.getLogger("pagetruth.states")

_WALKER = "states/main.js"
_STATE_SHARE = 1 / 3
"""The share of the page deadline that one state may take."""
_RECOVERY_SECONDS = 3
_MAX_FAULTS = 4


class Explorer:
    def __init__(
        self, tab: Tab, url: str, config: CaptureConfig, plan: StatePlan, claims: Claims
    ) -> None:
        self._tab = tab
        self._url = url
        self._deadline = config.deadline
        self._plan = plan
        self._claims = claims
        self._session = Session(tab, config, _WALKER)
        self._tracker = ScreenTracker(self._session)
        self._graph = StateGraph(self._session, self._tracker, plan.limit)
        self._kinds = set(plan.kinds)
        self._faults = 0

    def on_document(self, page: SettledPage) -> None:
        """The document that is about to settle. It may replace an earlier one."""
        self._session.attach(self._url, page)
        self._graph.kept.clear()
        self._claims.start()

    async def on_consent_notice(self, words: str) -> None:
        """A consent notice is about to be declined."""

        async def keep() -> bool:
            screen = await self._tracker.capture(lambda _: True)
            if screen and await self._claims.take(words, None, most=1):
                screen.kind, screen.widget, screen.frames = StateKind.OPEN, Widget.CONSENT, []
                self._graph.keep(screen)
            return screen is not None

        is_wanted = StateKind.OPEN in self._kinds and not self._graph.kept
        if is_wanted and self._claims.is_free(words, most=1):
            await self._attempt(keep)

    async def add_states(self, page: Capture, gate: NetworkGate) -> Capture:
        """Add states to a captured page. They have a page deadline of their own."""
        page.record.flags.append(Flag.STATES_UNFINISHED)
        own_words = {element.text for element in page.record.elements}
        self._tracker.is_complaint = lambda text: (
            gate.has_ever_refused and text not in own_words and complains(text)
        )
        try:
            async with asyncio.timeout(self._deadline):
                await self._tab.unless_lost(self._explore(gate))
                page.record.flags.pop()
                if StateKind.OPEN in self._kinds:
                    routes = add_pressed_routes(page.record, self._session, gate)
                    await self._tab.unless_lost(routes)
        except (AttemptError, DevToolsError, PageChangedError, TimeoutError) as error:
            logger.debug("No more states of %s: %r", self._url, error)
        except Exception:
            logger.exception("Could not take all the states of %s", self._url)
        self._tab.stopwatch.lap("states")
        return await asyncio.to_thread(with_states, page, self._graph.kept, self._plan)

    async def _explore(self, gate: NetworkGate) -> None:
        session, graph, tab, kinds = self._session, self._graph, self._tab, self._kinds
        if tab.profile and tab.profile.has_credentials and not self._plan.opens_signed_in:
            kinds.discard(StateKind.OPEN)
        await session.restrict(gate)
        of_page = await self._tracker.targets_in([tab.frame_id, *session.page.frames])
        tab.loading.limit_waiting(self._deadline)
        await session.take_over()
        opening = WidgetOpener(session, self._tracker, graph, gate, self._claims, kinds)
        if StateKind.SCROLL in kinds and graph.room:
            most = graph.room - min(graph.room // 2, opening.states_expected(of_page))
            await PageScroller(session, self._tracker, graph, self._attempt).run(most, of_page)
        await opening.run(of_page, self._attempt)

    async def _attempt(self, work: Callable[[], Awaitable[bool]]) -> bool:
        try:
            async with asyncio.timeout(self._deadline * _STATE_SHARE):
                return await work()
        except (DevToolsError, TimeoutError) as error:
            self._faults += 1
            if self._faults >= _MAX_FAULTS:
                raise
            logger.debug("Lost a state of %s: %r", self._url, error)
        async with asyncio.timeout(_RECOVERY_SECONDS):
            await self._tab.cdp.send("Runtime.terminateExecution")
            with contextlib.suppress(DevToolsError):  # if no script was running, this one is ended
                await self._session.scrolled()
            await self._session.release()
        return False
