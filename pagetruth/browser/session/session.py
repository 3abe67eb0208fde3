"""Driving one page: go to a URL, act on it, observe it."""

import asyncio
import contextlib
import dataclasses
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

import msgspec

from pagetruth.browser.capture.page import capture_of, retry_if_replaced
from pagetruth.browser.capture.raw import RawCapture, ScreenCheck, take_raw_capture
from pagetruth.browser.capture.screenshotter import PageArea, Screenshotter
from pagetruth.browser.capture.settle import SettledPage, settle_first_screen
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.devtools.connection import DevTools
from pagetruth.browser.devtools.errors import DevToolsError, from_browser_error
from pagetruth.browser.session.input import Input, Point
from pagetruth.browser.tab.tab import Tab, TabKey, open_tab
from pagetruth.browser.tab.world import World
from pagetruth.net.connector import Connector
from pagetruth.net.failures import PageError
from pagetruth.records.errors import InputError
from pagetruth.records.outcomes import Reason
from pagetruth.store.captures import Capture

Result = TypeVar("Result")

_ROUNDS = 3
# In milliseconds of the page's own time.
_ACTION_TIME, _REQUEST_TIME, _LAST_MOVES_TIMER = 1000, 500, 100


class NetworkPolicy:
    """What a session's page may ask for. This default is all that the address guard allows."""

    allows_navigation = True
    runs_scripts = True

    async def apply(self, session: "Session") -> None:
        """Start enforcing it."""

    async def before_input(self, point: Point | None) -> None:
        """A click or a choice is about to be made at `point`, or a key pressed at the focus."""


class Session:
    """Each action waits for the page to settle, and follows it if it goes to another document.

    Points are in CSS pixels of the viewport. An action raises InputError if it cannot be done, and
    the session goes on. It raises PageError if the page fails or takes longer than the deadline,
    and the session is then over.

    A user that does its own timing, as the states do, calls `input`, `settle` and `holding`.
    """

    page: SettledPage

    def __init__(self, tab: Tab, config: CaptureConfig, walker: str = "session/main.js") -> None:
        """`walker` is the script of each frame's world: the default, or one that extends it."""
        tab.walker = walker
        self.tab = tab
        self.input = Input(tab)
        self._config = config
        self._policy = NetworkPolicy()
        self._url = ""
        self._document = 0
        self._has_taken_over = False

    async def restrict(self, policy: NetworkPolicy) -> None:
        """From now on, and for as long as the tab lives."""
        self._policy = policy
        await policy.apply(self)
        if self._has_taken_over:  # the page must learn whether it may still leave
            await self.take_over()

    async def go_to(self, url: str) -> None:
        self._require_navigation()
        self._url = url
        await self._act(lambda: self.tab.navigate(url))

    async def go_back(self) -> None:
        async def go_back() -> None:
            history = await self.tab.cdp.send("Page.getNavigationHistory")
            earlier = history["entries"][: history["currentIndex"]]
            if not earlier or earlier[-1]["url"] == "about:blank":
                raise InputError("There is no page to go back to.")
            await self.tab.cdp.send("Page.navigateToHistoryEntry", entryId=earlier[-1]["id"])

        self._require_navigation()
        await self._act(go_back)

    async def click(self, point: Point) -> None:
        """A tap on a phone or tablet."""

        async def click() -> None:
            if not self.input.is_touch:
                await self.input.move_to(point)
            await self._policy.before_input(point)
            await self.input.click(point)

        await self._act(click)

    async def hover(self, point: Point) -> None:
        if self.input.is_touch:
            raise InputError("A phone or tablet has no pointer to hover with.")
        await self._act(lambda: self.input.move_to(point))

    async def scroll(self, point: Point, delta: Point) -> None:
        """Turn the wheel at `point`, which moves the innermost box there that can scroll."""

        async def scroll() -> None:
            async with self.input.full_window(), self._scrolling_page(delta):
                await self.input.wheel(point, delta)

        await self._act(scroll)

    async def type(self, text: str) -> None:
        """Where the focus is."""
        await self._act(lambda: self.input.type(text))

    async def press(self, key: str) -> None:
        """By Playwright's name, such as `Enter` or `Control+a`."""

        async def press() -> None:
            if key.endswith(("Enter", "Space")):
                await self._policy.before_input(None)
            async with self._scrolling_page():
                await self.input.press(key)

        await self._act(press)

    async def select(self, point: Point, text: str) -> None:
        """Choose the option with this text in the native select at `point`."""

        async def select() -> None:
            await self._policy.before_input(point)
            # Unlike a script, DevTools sees into frames and closed shadow roots.
            x, y = await self.top.call("toPagePoint", point)
            hit = await self.tab.cdp.send("DOM.getNodeForLocation", x=x, y=y)
            world = self._worlds.get(hit["frameId"], self.top)
            node = await world.node(hit["backendNodeId"])
            if problem := await world.call("selectOption", node, text):
                raise InputError(f"Cannot choose {text!r} at {list(point)}: {problem}.")

        await self._act(select)

    async def observe(self, name: str = "screen") -> Capture:
        """A labelled capture of the viewport. Its record's `url` is the last one gone to."""

        async def observe() -> Capture:
            async with self.holding():
                raw = await self.take_raw(lambda _: True)
                assert raw
                return await self.label(raw, name)

        return await self._limited(self._on_current_document(observe))

    async def screenshot(self, max_height: int) -> bytes:
        """The page from its top, as PNG and without labels. `max_height` is in image pixels."""

        async def screenshot() -> bytes:
            await self.top.call("fontsReady")
            area = msgspec.convert(await self.top.call("measurePage"), PageArea)
            config = dataclasses.replace(
                self._config, max_height=max_height, is_height_in_css=False
            )
            return await Screenshotter(self.tab, area, config).take()

        return await self._limited(self._on_current_document(screenshot))

    async def run(self, script: str, name: str, *arguments: object) -> Any:
        """Call a function of another of the walker's scripts, in the top document."""

        async def run() -> Any:
            world = await World.enter(self.tab.cdp, self.tab.frame_id, script)
            return await world.call(name, *arguments)

        return await self._limited(self._on_current_document(run))

    # The rest has no time limit, does not follow navigation, and may raise DevToolsError.

    def attach(self, url: str, page: SettledPage) -> None:
        """Use a document that is already loaded in the tab."""
        self._url, self.page, self._document = url, page, self.tab.loading.documents
        self._has_taken_over = False

    async def take_over(self) -> None:
        """Unfreeze the page and drop its slow timers, so that only actions change it."""
        self._has_taken_over = True
        await self.page.resume(self.tab)
        await self.ask_each(self._worlds, "takeOver", self._policy.allows_navigation)

    @property
    def top(self) -> World:
        return self.page.top

    async def ask(self, frame: str, name: str, *arguments: object) -> Any:
        """Call the walker in one frame. Returns None if that frame has gone."""
        try:
            return await self._worlds[frame].call(name, *arguments)
        except (DevToolsError, KeyError):
            if frame == self.tab.frame_id:
                raise
            self.page.frames.pop(frame, None)
            return None

    async def ask_each(self, frames: Iterable[str], name: str, *arguments: object) -> list[Any]:
        return await asyncio.gather(*(self.ask(frame, name, *arguments) for frame in frames))

    async def scrolled(self) -> float:
        """How far down the page is, in CSS pixels."""
        return float(await self.top.call("scrolled"))

    async def settle(self, duration: int, *frames: str) -> None:
        """Let `duration` ms of page time pass in `frames` and the top one, and await requests."""
        each = list(dict.fromkeys([*frames, self.tab.frame_id]))
        for _ in range(_ROUNDS):
            await self.ask_each(each, "passTime", duration)
            if not await self.tab.loading.finish_requests():
                break
            duration = _REQUEST_TIME
        await self.ask_each(each, "comeToRest", _LAST_MOVES_TIMER)

    @contextlib.asynccontextmanager
    async def holding(self) -> AsyncIterator[None]:
        """Keep the page still. Unlike freezing, this loses none of its timers and events."""
        await self._enter_new_frames()
        await self.ask_each(self._worlds, "hold", not self._has_taken_over)
        try:
            yield
        finally:
            if not asyncio.current_task().cancelling():  # type: ignore[union-attr]
                await self.release()

    async def release(self) -> None:
        await self.tab.set_frozen(False)
        await self.ask_each(self._worlds, "release")

    async def take_raw(self, is_wanted: ScreenCheck) -> RawCapture | None:
        """Of the held viewport. It is not walked if its picture is not wanted."""
        return await take_raw_capture(self.tab, self.page, self._config, is_wanted)

    async def label(self, raw: RawCapture, name: str = "") -> Capture:
        unflagged = dataclasses.replace(self.page, flags=set())
        return await capture_of(raw, self.tab, unflagged, self._url, name, self._config)

    @property
    def _worlds(self) -> dict[str, World]:
        return {self.tab.frame_id: self.top, **self.page.frames}

    def _require_navigation(self) -> None:
        if not self._policy.allows_navigation:
            raise InputError("This session's network policy keeps it on its page.")

    async def _act(self, send: Callable[[], Awaitable[None]]) -> None:
        async def settle() -> None:
            if self._policy.runs_scripts:
                await self._enter_new_frames()
                await self.settle(_ACTION_TIME, *self.page.frames)
                for _ in range(_ROUNDS):
                    if not await self.top.call("finishRendering"):
                        break
                    await self.settle(_REQUEST_TIME)
                await self.top.call("finishScrolling")
                await self._follow()

        async def act() -> None:
            if self._document:  # the page may have moved on by itself
                await self._on_current_document(self._enter_new_frames)
            await send()
            await self._on_current_document(settle)

        if not self._url:
            raise InputError("This session has no page yet. Call go_to first.")
        # The limit on redirects is for each action, not for the whole session.
        self.tab.documents.requests = min(self.tab.documents.requests, 1)
        await self._limited(act())

    @contextlib.asynccontextmanager
    async def _scrolling_page(self, wheel_delta: Point | None = None) -> AsyncIterator[None]:
        """Scroll the page for input that nothing in it takes. See walker/session/scroll.js."""
        await self.ask_each(self._worlds, "watchScrollInput")
        yield
        with contextlib.suppress(DevToolsError):  # a key may lead to another document
            await self.ask_each(self._worlds, "finishScrolling")
            answers = await self.ask_each(self._worlds, "scrollOutcome", wheel_delta)
            outcomes = list(filter(None, answers))
            left = next((outcome["left"] for outcome in outcomes if outcome["left"]), None)
            if left and not any(outcome["hasMoved"] for outcome in outcomes):
                await self.top.call("scrollAsUser", left)

    async def _limited(self, work: Coroutine[Any, Any, Result]) -> Result:
        deadline = self._config.deadline
        self.tab.loading.limit_waiting(deadline)
        try:
            async with asyncio.timeout(deadline):
                return await self.tab.unless_lost(work)
        except TimeoutError:
            raise PageError(Reason.TIMEOUT, f"not done in {deadline:g} s") from None
        except DevToolsError as error:
            raise from_browser_error(str(error)) from error

    async def _on_current_document(self, work: Callable[[], Awaitable[Result]]) -> Result:
        async def attempt() -> Result:
            await self._follow()
            return await work()

        return await retry_if_replaced(self.tab, attempt)

    async def _follow(self) -> None:
        """If the page is on its way to another document, wait for that and settle it."""
        tab, loading, deadline = self.tab, self.tab.loading, self._config.deadline
        while self._policy.allows_navigation:
            await loading.until(lambda: loading.documents > 0 and not loading.is_leaving, deadline)
            if (document := loading.documents) == self._document:
                return
            if self._policy.runs_scripts:
                self.attach(self._url, await settle_first_screen(tab, self._config))
                await self.take_over()
            else:
                await loading.reach("load", deadline)
                top = await World.enter(tab.cdp, tab.frame_id, tab.walker)
                self.attach(self._url, SettledPage(top))
            self._document = document  # not a later one that came meanwhile
            tab.proxy.start_afresh()

    async def _enter_new_frames(self) -> None:
        known = self.page.frames
        await self.ask_each(list(known), "scrolled")  # drops those with another document by now
        self.page.frames = await self.tab.frame_worlds(known)
        if self._has_taken_over:
            with contextlib.suppress(DevToolsError):
                new = self.page.frames.keys() - known.keys()
                await self.ask_each(new, "takeOver", self._policy.allows_navigation)


@contextlib.asynccontextmanager
async def open_session(
    devtools: DevTools,
    connector: Connector,
    key: TabKey,
    config: CaptureConfig,
    policy: NetworkPolicy | None = None,
) -> AsyncIterator[Session]:
    """In a fresh browser context, with the viewport, addresses, profile and login of `key`."""
    async with open_tab(devtools, connector, key, config.agent) as tab:
        session = Session(tab, config)
        await tab.block(config.block_list)
        await session.restrict(policy or NetworkPolicy())
        yield session
