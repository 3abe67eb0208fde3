"""The hosts that have lately failed to give a page its parts, and how fast each may be asked."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator, MutableMapping

from cachetools import TLRUCache

LONGEST_REST = 15
"""That a page waits out while it is open, in seconds."""
_USUAL_REST = 1
_FIRST_GAP, _WIDEST_GAP, _NARROWING = 0.1, 1, 0.98
_MAX_HOSTS, _REMEMBERED_SECONDS = 200, 300


class HostLimit:
    """The gap between requests doubles when the host refuses, and narrows with each answer."""

    def __init__(self) -> None:
        self.cuts_bodies = False
        self.lost: set[str] = set()
        """The URLs that a reload did not bring."""
        self._gap = self._rest_ends = self._last_turn = 0.0
        self._queue = asyncio.Lock()

    @property
    def rest(self) -> float:
        """For how many seconds more it is to be left alone."""
        return max(0, self._rest_ends - time.monotonic())

    async def take_turn(self, is_given_up: Callable[[], bool]) -> bool:
        """False if the host rests for too long, or the request is given up as it waits."""
        async with self._queue:
            while self.rest <= LONGEST_REST and not is_given_up():
                wait = max(self.rest, self._last_turn + self._gap - time.monotonic())
                if not wait:
                    self._last_turn = time.monotonic()
                    return True
                await asyncio.sleep(wait)
        return False

    def refused(self, pause: float, slows_down: bool = True) -> None:
        if slows_down and not self.rest:  # or it was on its way when the last one was refused
            self._gap = min(max(self._gap * 2, _FIRST_GAP), _WIDEST_GAP)
        self._rest_ends = max(self._rest_ends, time.monotonic() + (pause or _USUAL_REST))

    def answered(self) -> None:
        self._gap *= _NARROWING


class HostLimits:
    """Shared by all the pages of a process. A host is written with its port, as in a URL."""

    def __init__(self) -> None:
        self.known: MutableMapping[str, HostLimit] = TLRUCache(
            _MAX_HOSTS, lambda _, limit, now: now + limit.rest + _REMEMBERED_SECONDS
        )
        self._listeners: set[Callable[[], object]] = set()

    @contextlib.contextmanager
    def telling(self, listener: Callable[[], object]) -> Iterator[None]:
        """It is called when a host is added."""
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.discard(listener)

    @contextlib.contextmanager
    def updating(self, host: str) -> Iterator[HostLimit]:
        """The host is remembered for a while from the end of its rest."""
        known = self.known.get(host)
        yield (limit := known or HostLimit())
        self.known[host] = limit
        for listener in () if known else self._listeners:
            listener()
