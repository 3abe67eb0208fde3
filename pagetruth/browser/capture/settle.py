"""Bringing a page to the state that a visitor sees. Every wait here has a limit."""

import contextlib
from dataclasses import dataclass, field
from typing import Protocol

from pagetruth.browser.capture.admission import check_page
from pagetruth.browser.capture.freezing import freeze
from pagetruth.browser.capture.popups import close_popups
from pagetruth.browser.capture.waking import give_awaited_input
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.consent.addon import Autoconsent
from pagetruth.browser.consent.notices import handle_consent
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.blocker import TrackersNeededError
from pagetruth.browser.tab.tab import Tab
from pagetruth.browser.tab.target import Target
from pagetruth.browser.tab.world import World
from pagetruth.records.labels import Consent, Flag, Popup

_LOAD_SECONDS = 10
_IDLE_SECONDS = 4
_EMPTY_SECONDS = 0.75
_ROUNDS = 3
_REVISITS = 3
_STILL_LOADING = {Flag.LOAD_UNFINISHED, Flag.NETWORK_BUSY, Flag.IMAGES_PENDING, Flag.FONTS_PENDING}
# Of the page's own time, in milliseconds, which passes as fast as it can draw frames.
_LATE_CONTENT_TIME = 2750
_AFTER_SCROLL_TIME = 750
_LAST_MOVES_TIME, _LAST_MOVES_TIMER = 1500, 100


@dataclass
class SettledPage:
    top: World
    frames: dict[str, World] = field(default_factory=dict)
    flags: set[Flag] = field(default_factory=set)
    consent: Consent | None = None
    is_nofollow: bool = False
    popup: Popup | None = None

    async def resume(self, target: Target) -> None:
        """Undo what freezing and labelling changed, so that the page can be used again."""
        for world in (self.top, *self.frames.values()):
            with contextlib.suppress(DevToolsError):
                await world.call("undoChanges")
        with contextlib.suppress(DevToolsError):
            await target.set_frozen(False)


class SettleListener(Protocol):
    """Callbacks for events while a page settles."""

    def on_document(self, page: SettledPage) -> None: ...

    async def on_consent_notice(self, words: str) -> None: ...


async def settle_first_screen(
    tab: Tab,
    config: CaptureConfig,
    autoconsent: Autoconsent | None = None,
    listener: SettleListener | None = None,
) -> SettledPage:
    """Wait for what a visitor sees before scrolling, and clear away notices and pop-ups."""
    tab.loading.limit_waiting(config.deadline / 2)
    await tab.loading.reach("load", _LOAD_SECONDS)
    tab.stopwatch.lap("load")
    top = await World.enter(tab.cdp, tab.frame_id, tab.walker)
    await check_page(tab, top, config.respects_opt_out)
    await top.call("followRefresh")
    await _await_content(tab, top, config)
    page = SettledPage(top)
    if listener:
        listener.on_document(page)
    await _clear_view(tab, page, config, autoconsent, listener)
    return page


async def settle(
    tab: Tab,
    config: CaptureConfig,
    autoconsent: Autoconsent | None,
    listener: SettleListener | None = None,
) -> SettledPage:
    """Settle the whole page by scrolling through it, and leave it frozen."""
    page = await settle_first_screen(tab, config, autoconsent, listener)
    loading, top = tab.loading, page.top
    await top.call("scrollThrough", config.height_limit(tab.viewport.scale) / tab.viewport.width)
    await _let_content_arrive(tab, top, _AFTER_SCROLL_TIME)
    for _ in range(_REVISITS):
        if not (loading.is_patient and await top.call("revisit")):
            break
        await _let_content_arrive(tab, top, _AFTER_SCROLL_TIME)
    await _clear_view(tab, page, config, None, listener)  # some layers wait for a scroll
    blocker = tab.blocker
    if blocker and blocker.has_blocked_code and not tab.is_driven and await top.call("isWithheld"):
        raise TrackersNeededError
    await top.call("finishMoves", _LAST_MOVES_TIME, _LAST_MOVES_TIMER)
    await loading.finish_requests()
    await loading.until(lambda: not loading.is_leaving, _LOAD_SECONDS)

    await freeze(tab, top)
    asked = await check_page(tab, top, config.respects_opt_out)
    await tab.stop_waiting(top)
    page.is_nofollow = bool(asked & {"nofollow", "none"})
    if not await loading.reach("load", 0):
        page.flags.add(Flag.LOAD_UNFINISHED)
    if loading.is_busy:
        page.flags.add(Flag.NETWORK_BUSY)
    page.frames = await tab.frame_worlds()
    page.flags |= await bring_to_rest(top, page.frames)
    # Nothing may arrive during the capture, and text must stop waiting for its font.
    if page.flags & _STILL_LOADING:
        await tab.cdp.send("Page.stopLoading")
    tab.stopwatch.lap("settle")
    return page


async def bring_to_rest(top: World, frames: dict[str, World]) -> set[Flag]:
    found = await top.call("bringToRest", True)
    for world in frames.values():
        with contextlib.suppress(DevToolsError):
            await world.call("bringToRest", False)
    return {Flag(name) for name, applies in found.items() if applies}


async def _await_content(tab: Tab, top: World, config: CaptureConfig) -> None:
    """Wait for what the first screen needs: requests, input, timers and streams."""
    loading = tab.loading
    await give_awaited_input(tab, top)
    await loading.go_quiet(_IDLE_SECONDS, lambda: top.call("idleMoment"))
    if config.closes_popups:
        await top.call("noteLayers", tab.is_driven)
    # It may be waiting for a worker or a database.
    if tab.may_work_unseen and await top.call("looksEmpty"):
        await loading.reach("networkIdle", _EMPTY_SECONDS)
    await _let_content_arrive(tab, top, _LATE_CONTENT_TIME)
    has_more = await give_awaited_input(tab, top)  # to scripts that came late
    has_more |= await loading.hear_streams()
    has_more |= await top.call("outwaitLoader")
    if has_more:
        await top.call("idleMoment")
        if loading.has_news:
            loading.expect_more()
            await loading.go_quiet(_IDLE_SECONDS, lambda: top.call("idleMoment"))
        await _let_content_arrive(tab, top, _AFTER_SCROLL_TIME)
    await loading.finish_requests()


async def _clear_view(
    tab: Tab,
    page: SettledPage,
    config: CaptureConfig,
    autoconsent: Autoconsent | None,
    listener: SettleListener | None,
) -> None:
    if config.declines_consent:
        on_notice = listener.on_consent_notice if listener else None
        page.consent = await handle_consent(tab, page.top, autoconsent, on_notice) or page.consent
    if config.closes_popups:
        page.popup = await close_popups(tab, page.top) or page.popup


async def _let_content_arrive(tab: Tab, top: World, duration: int) -> None:
    """Timers lead to requests, and their answers to more timers."""
    for _ in range(_ROUNDS):
        await tab.loading.finish_requests()
        await top.call("letTimePass", duration)
        if not await tab.loading.finish_requests():
            return
        duration = _AFTER_SCROLL_TIME
