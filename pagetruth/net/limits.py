"""Rate limits for hosts that recently failed to serve a page's subresources."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator, MutableMapping

from cachetools import TLRUCache

LONGEST_REST = 15
"""The longest pause, in seconds, that an open page waits for."""
_USUAL_REST = 1
_FIRST_GAP, _WIDEST_GAP, _NARROWING = 0.1, 1, 0.98
_MAX_HOSTS, _REMEMBERED_SECONDS = 200, 300


class HostLimit:
    """One host's rate limit. The gap doubles on a refusal, and shrinks with each success."""

    def __init__(self) -> None:
        self.cuts_bodies = False
        self.lost: set[str] = set()
        """The URLs that still failed after a reload."""
        self._gap = self._rest_ends = self._last_turn = 0.0
        self._queue = asyncio.Lock()

    @property
    def rest(self) -> float:
        """The seconds left of the host's pause."""
        return max(0, self._rest_ends - time.monotonic())

    async def take_turn(self, is_given_up: Callable[[], bool]) -> bool:
        """Wait for a request slot. False if the pause is too long or the request is cancelled."""
        async with self._queue:
            while self.rest <= LONGEST_REST and not is_given_up():
                wait = max(self.rest, self._last_turn + self._gap - time.monotonic())
                if not wait:
                    self._last_turn = time.monotonic()
                    return True
                await asyncio.sleep(wait)
        return False

    def refused(self, pause: float, slows_down: bool = True) -> None:
        if slows_down and not self.rest:  # not for requests in flight at the last refusal
            self._gap = min(max(self._gap * 2, _FIRST_GAP), _WIDEST_GAP)
        self._rest_ends = max(self._rest_ends, time.monotonic() + (pause or _USUAL_REST))

    def answered(self) -> None:
        self._gap *= _NARROWING


class HostLimits:
    """The rate limits of all of a process's pages, by host and port as written in a URL."""

    def __init__(self) -> None:
        self.known: MutableMapping[str, HostLimit] = TLRUCache(
            _MAX_HOSTS, lambda _, limit, now: now + limit.rest + _REMEMBERED_SECONDS
        )
        self._listeners: set[Callable[[], object]] = set()

    @contextlib.contextmanager
    def telling(self, listener: Callable[[], object]) -> Iterator[None]:
        """Call `listener` whenever a host is added, within this block."""
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.discard(listener)

    @contextlib.contextmanager
    def updating(self, host: str) -> Iterator[HostLimit]:
        """Yield the host's limit to change. It is kept until a while after its pause ends."""
        known = self.known.get(host)
        yield (limit := known or HostLimit())
        self.known[host] = limit
        for listener in () if known else self._listeners:
            listener()
