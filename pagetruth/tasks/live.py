"""Making the trajectories of captured pages in the Capturer's browser."""

import asyncio
import contextlib
import dataclasses
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from pagetruth.browser.capture.raw import RawCapture
from pagetruth.browser.capturer import Capturer, Visit
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.devtools.errors import DevToolsError, from_browser_error
from pagetruth.browser.session.session import Session
from pagetruth.browser.signed_in import SignedInVisits, has_login
from pagetruth.browser.tab.login_watch import LoginWatch
from pagetruth.browser.tab.tab import Tab
from pagetruth.net.connector import Connector
from pagetruth.net.failures import DeferPage, PageError
from pagetruth.net.login.signs import signs_of
from pagetruth.net.login.words import is_sign_in_address
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Record
from pagetruth.records.states import StatePlan
from pagetruth.store.captures import Capture
from pagetruth.tasks.disposable import Disposable
from pagetruth.tasks.environment import Traffic
from pagetruth.tasks.gate import TaskGate, may_load
from pagetruth.tasks.site_rules import SiteRules

if TYPE_CHECKING:
    from pagetruth.tasks.attempt import Dropped
    from pagetruth.tasks.maker import TaskMaker

logger = logging.getLogger("pagetruth.tasks")

# In units of PAGE_DEADLINE.
_SESSION_LIMIT, _LIMIT_PER_TASK = 4, 8


class _StoppingError(Exception):
    """The run is ending."""


@dataclass(eq=False)
class Trajectories:
    """One for a run."""

    capturer: Capturer
    connector: Connector
    logins: SignedInVisits
    config: CaptureConfig
    disposable: Disposable | None = None
    is_stopping: Callable[[], bool] = lambda: False
    _maker: "TaskMaker | None" = None

    @property
    def dropped(self) -> "Counter[Dropped]":
        return self._maker.dropped if self._maker else Counter()

    async def add_to(self, page: Capture, visit: Visit, rules: SiteRules) -> Capture:
        """Raises DeferPage if the run is ending, and PagetruthError if the reset fails."""
        from pagetruth.tasks.maker import TaskMaker  # slow to import, and most runs make none

        self._maker = self._maker or TaskMaker()
        plan, environment = visit.states, LiveEnvironment(self, visit, rules)
        assert plan
        if environment.is_signed_in and not (plan.opens_signed_in or environment.is_disposable):
            logger.warning(
                "%s gets no trajectories: with a login they need open_signed_in or disposable.",
                visit.url,
            )
            return page
        try:
            page = await self._maker.add_to(page, environment, plan.tasks)
        except _StoppingError:
            raise DeferPage from None
        except PagetruthError:
            raise
        except Exception:  # one odd page must not end a crawl
            logger.exception("Could not make the trajectories of %s", visit.url)
            return page
        finally:
            visit.stopwatch.lap("tasks")
        for screen in page.screens if page.record.replay else ():  # as the archive says of the page
            screen.record.captured_at = page.record.captured_at
            screen.record.profile, screen.record.replay = page.record.profile, page.record.replay
        if not environment.has_lost_login:
            done = page.record.state_plan or StatePlan((), opens_signed_in=plan.opens_signed_in)
            page.record.state_plan = msgspec.structs.replace(done, tasks=plan.tasks)
        return page


class LiveEnvironment:
    """The Environment of one page. Its first load is a capture's, and then the gate holds."""

    def __init__(self, run: Trajectories, visit: Visit, rules: SiteRules) -> None:
        self._run, self._visit, self._rules = run, visit, rules
        self._deadline = visit.deadline or run.config.deadline
        tasks = visit.states.tasks if visit.states else 1
        self._ends_at = time.monotonic() + self._deadline * _LIMIT_PER_TASK * tasks
        self._gate: TaskGate | None = None
        self.is_disposable = bool(run.disposable and run.disposable.covers(rules.home))
        self._disposable = run.disposable if self.is_disposable else None
        self.can_reset = bool(self._disposable and self._disposable.can_reset)
        self.is_signed_in = has_login(visit)
        self.has_lost_login = False
        self._offers_sign_out = self.is_signed_in and signs_of(rules.start).offers_sign_out

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[tuple[Session, Traffic]]:
        if self._run.is_stopping():
            raise _StoppingError
        if time.monotonic() > self._ends_at:
            raise PageError(Reason.TIMEOUT, "the time for this page's trajectories is up")
        try:
            async with (
                self._run.logins.lend(self._visit) as watch,
                asyncio.timeout(self._deadline * _SESSION_LIMIT),
                self._session(watch) as (session, gate),
            ):
                yield session, gate
                if watch and watch.token_was_refused:
                    raise self._signed_out()
        except TimeoutError:
            raise PageError(Reason.TIMEOUT, "the trajectory took too long") from None
        except DevToolsError as error:
            raise from_browser_error(str(error)) from error
        except DeferPage:
            raise PageError(Reason.ROBOTS_UNAVAILABLE, "the host cannot be asked now") from None
        finally:
            await self._restore()

    async def may_visit(self, url: str) -> bool:
        try:
            page = parse_url(url)
        except BadUrlError:
            return False
        if self._gate:
            return await self._gate.may_visit(page)
        is_disposable = bool(self._disposable and self._disposable.covers(page))
        return await may_load(page, self._rules, is_disposable)

    @contextlib.asynccontextmanager
    async def _session(self, watch: LoginWatch | None) -> AsyncIterator[tuple[Session, TaskGate]]:
        run, visit, start = self._run, self._visit, self._rules.start
        key = visit.key._replace(credentials=watch.credentials) if watch else visit.key
        is_blocking = not (start.blocking and start.blocking.lifted)
        config = dataclasses.replace(
            run.config, deadline=self._deadline, declines_consent=False, closes_popups=False
        )
        async with (
            run.capturer.fresh_tab(dataclasses.replace(visit, key=key)) as (tab, instance),
            watch.watching(tab) if watch else contextlib.nullcontext(),
        ):
            session = _WatchedSession(tab, config, self._check_screen, watch)
            await tab.block(config.block_list if is_blocking else None)
            tab.documents.check_redirect = self._check_redirect
            if visit.html is not None:
                tab.serve_next(visit.html)
                await session.go_to(visit.url)
            else:
                async with self._rules.turn(parse_url(visit.url), tab.answered):
                    await session.go_to(visit.url)
            is_replay = bool(key.profile and key.profile.from_archive)
            self._gate = gate = TaskGate(
                run.connector,
                instance.checks_certificates,
                is_replay,
                self._rules,
                self._disposable,
            )
            await session.restrict(gate)
            if watch:
                keep = watch.on_change
                # Typed text may be in a cookie by then, which the next page would send.
                watch.on_change = lambda changes: (
                    keep(changes) if self.is_disposable or not session.input.has_typed else None
                )
            yield session, gate

    async def _check_redirect(self, page: PageUrl) -> None:
        if self.is_signed_in and is_sign_in_address(page) and page.key != self._rules.home.key:
            raise self._signed_out()
        if self._visit.check_redirect:
            await self._visit.check_redirect(page)

    def _check_screen(self, record: Record) -> None:
        self._rules.note_links(record)
        if self.is_signed_in and not is_sign_in_address(self._rules.home):
            # As if it had been asked for: a link that leads to the home page is no sign.
            signs = signs_of(msgspec.structs.replace(record, url=record.final_url))
            is_anonymous = self._offers_sign_out and signs.offers_sign_in
            if signs.demand or is_anonymous or is_sign_in_address(parse_url(record.final_url)):
                raise self._signed_out()

    def _signed_out(self) -> PageError:
        self.has_lost_login = True
        return PageError(Reason.SIGNED_OUT, "the login was lost")

    async def _restore(self) -> None:
        gate, self._gate = self._gate, None
        if gate:
            await gate.finish_sending()
        if gate and gate.has_changed and self._disposable:
            began = time.monotonic()
            await self._disposable.reset()
            self._ends_at += time.monotonic() - began


class _WatchedSession(Session):
    """`check` is given each screen's record, and may raise PageError."""

    def __init__(
        self,
        tab: Tab,
        config: CaptureConfig,
        check: Callable[[Record], None],
        watch: LoginWatch | None,
    ) -> None:
        super().__init__(tab, config)
        self._check, self._watch = check, watch

    async def _act(self, send: Callable[[], Awaitable[None]]) -> None:
        await super()._act(send)
        if self._watch:  # it does not hear of a cookie in an answer that the gate has fetched
            await self._watch.read(self.tab)

    async def label(self, raw: RawCapture, name: str = "") -> Capture:
        capture = await super().label(raw, name)
        await asyncio.to_thread(self._check, capture.record)
        return capture
