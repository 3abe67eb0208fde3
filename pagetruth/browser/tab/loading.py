"""How far a page has loaded, and what it is still waiting for."""

import asyncio
import contextlib
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.browser.tab.streams import Streams

_ENDLESS_KINDS = {"EventSource", "Media", "Ping", "WebSocket"}
_REQUEST_SECONDS = 4
_QUIET, _QUIET_SECONDS = "quiet", 0.1
_POLLS_AWAITED, _BURST_SECONDS = 3, 0.1
LONGEST_HOLD = 90
"""The total seconds for which rate limits may delay a page's requests."""
_HOLD_POLL_SECONDS = 0.05


class Loading:
    def __init__(self, cdp: CDPSession, frame_id: str) -> None:
        self._cdp = cdp
        self._frame_id = frame_id
        self._changed = asyncio.Event()
        self._stages: set[str] = set()
        self._requests: dict[str, float] = {}
        self.may_outlive: set[str] = set()
        """The requests in flight of the kinds that can go on after their page has gone."""
        self._paths_asked: dict[str, list[float]] = {}
        """When each was asked for. Many requests at once, one for each row, count as one."""
        self._expects_polls = False
        self.has_news = False
        self._last_change = 0.0
        self._patience_ends = math.inf
        self._holds = 0
        self._held_since = self._held_seconds = 0.0
        self.deadline: asyncio.Timeout | None = None
        """The page's deadline, which is extended by the time that its requests are held."""
        self.documents = 0
        self.is_leaving = False
        self._streams = Streams(cdp)
        self._subscriptions = [
            *self._streams.subscriptions,
            cdp.on("Page.lifecycleEvent", self._stage_reached),
            cdp.on("Page.frameStartedNavigating", self._started_leaving),
            cdp.on("Page.frameStoppedLoading", self._stopped),
            cdp.on("Network.requestWillBeSent", self._request_started),
            cdp.on("Network.loadingFinished", self._request_ended),
            cdp.on("Network.loadingFailed", self._request_ended),
        ]

    def close(self) -> None:
        while self._subscriptions:
            self._subscriptions.pop()()

    @property
    def is_busy(self) -> bool:
        """Whether a request is in flight, or there has never been a spell without one."""
        return bool(self._requests) or self._stages.isdisjoint({_QUIET, "networkIdle"})

    @property
    def is_patient(self) -> bool:
        return self._now() < self._patience_ends

    def limit_waiting(self, seconds: float) -> None:
        """After this long, nothing is waited for any more."""
        self._patience_ends = self._now() + seconds

    async def until(self, condition: Callable[[], bool], seconds: float) -> bool:
        end = min(self._now() + seconds, self._patience_ends)
        while not condition() and (left := end - self._now()) > 0:
            self._changed.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(max(left, _HOLD_POLL_SECONDS) if self._holds else left):
                    await self._changed.wait()
        return condition()

    @contextlib.asynccontextmanager
    async def holding(self) -> AsyncIterator[None]:
        """Pause all timeouts while we delay a request. Raises TimeoutError at LONGEST_HOLD."""
        if not self._holds:
            self._held_since = time.monotonic()
            self._put_off(LONGEST_HOLD)
        self._holds += 1
        try:
            async with asyncio.timeout(LONGEST_HOLD - (time.monotonic() - self._now())):
                yield
        finally:
            self._holds -= 1
            if not self._holds:
                held = time.monotonic() - self._held_since
                self._held_seconds += held
                self._put_off(held - LONGEST_HOLD)

    @property
    def overdue(self) -> list[str]:
        """The requests that have been in flight for too long to wait for."""
        latest = self._now() - _REQUEST_SECONDS
        return [request for request, start in self._requests.items() if start <= latest]

    def _put_off(self, seconds: float) -> None:
        if self.deadline and (when := self.deadline.when()):
            with contextlib.suppress(RuntimeError):  # the page is done, or its time was up
                self.deadline.reschedule(when + seconds)

    def _now(self) -> float:
        """The time, by a clock that stops while a request is held."""
        return (self._held_since if self._holds else time.monotonic()) - self._held_seconds

    async def reach(self, stage: str, seconds: float) -> bool:
        """Wait for one of Chromium's stages, such as `load` or `networkIdle`."""
        return await self.until(lambda: stage in self._stages, seconds)

    async def go_quiet(self, seconds: float, page_is_idle: Callable[[], Awaitable[None]]) -> None:
        """Wait for a short spell with no request. Chromium's `networkIdle` comes a second later."""
        end = min(self._now() + seconds, self._patience_ends)
        while self._now() < end and _QUIET not in self._stages:
            await self.until(lambda: not self._requests, end - self._now())
            self.has_news = False
            await asyncio.sleep(self._last_change + _QUIET_SECONDS - self._now())
            await page_is_idle()
            if not (self.has_news or self._requests):
                self._stages.add(_QUIET)
        self._expects_polls = True

    def expect_more(self) -> None:
        """The page has started loading anew, so `go_quiet` must wait again."""
        self._stages.discard(_QUIET)

    async def hear_streams(self) -> bool:
        """Wait for messages on new sockets and event streams. True if there were any."""
        return await self._streams.go_quiet(time.monotonic() + self._patience_ends - self._now())

    async def finish_requests(self) -> bool:
        """Wait for those now in flight, unless overdue. True if any was made since last asked."""
        had_news, self.has_news = self.has_news, False
        overdue = self._now() - _REQUEST_SECONDS
        awaited = {request for request, start in self._requests.items() if start > overdue}
        seconds = max(self._requests.values(), default=0) - overdue
        await self.until(lambda: awaited.isdisjoint(self._requests), max(0, seconds))
        return had_news

    def _stage_reached(self, event: dict[str, Any]) -> None:
        if event["frameId"] != self._frame_id:
            return
        if event["name"] == "init":
            self.documents += 1
            self.is_leaving = self._expects_polls = False
            self._stages.clear()
            self._requests.clear()
        elif self.documents:  # not those of the blank page that a tab starts with
            self._stages.add(event["name"])
        if event["name"] == "load":
            self._last_change = self._now()
        elif event["name"] == "networkIdle" and not self._expects_polls:
            self._requests.clear()  # the end of some is never told
        self._changed.set()

    def _started_leaving(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self._frame_id and "samedoc" not in event["navigationType"].lower():
            self.is_leaving = True

    def _stopped(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self._frame_id:
            self.is_leaving = False
            self._changed.set()

    def _request_started(self, event: dict[str, Any]) -> None:
        if event.get("type") in {"Fetch", "Ping"}:
            self.may_outlive.add(event["requestId"])
        if event.get("type") == "EventSource":
            self._streams.opened(event)
        # A worker's script has no loader, and its end is told to the worker.
        if event.get("type") in _ENDLESS_KINDS or not event["loaderId"]:
            return
        if self._expects_polls and event.get("type") in {"Fetch", "XHR"}:  # they never end
            asked = self._paths_asked.setdefault(event["request"]["url"].partition("?")[0], [])
            if not asked or event["timestamp"] - asked[-1] > _BURST_SECONDS:
                asked.append(event["timestamp"])
            if len(asked) > _POLLS_AWAITED:
                return
        self._requests[event["requestId"]] = self._now()
        self.has_news = True

    def _request_ended(self, event: dict[str, Any]) -> None:
        self._requests.pop(event["requestId"], None)
        self.may_outlive.discard(event["requestId"])
        self._streams.closed(event)
        self._last_change = self._now()
        self._changed.set()
