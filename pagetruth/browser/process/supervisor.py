"""Keeping a browser running for the pages that need one."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Callable

from pagetruth.browser.process.instance import Instance
from pagetruth.records.errors import PagetruthError

PAGES_PER_BROWSER = 300
"""A browser's memory creeps up with use."""
_START_ATTEMPTS = 3


class Supervisor:
    """Replaces a browser that is lost or has served many pages. Its open pages finish first."""

    def __init__(self, new_instance: Callable[[], Instance]) -> None:
        self._new_instance = new_instance
        self._shared: Instance | None = None
        self._pages_open = Counter[Instance]()
        """For each running browser."""
        self._renewing = asyncio.Lock()
        self._running_alone = asyncio.Lock()
        self._failure: PagetruthError | None = None

    @contextlib.asynccontextmanager
    async def browser(self, alone: bool = False) -> AsyncIterator[Instance]:
        """With `alone`, the page has a browser to itself, so a crash can be blamed on it."""
        async with self._running_alone if alone else contextlib.nullcontext():
            instance = await (self._start() if alone else self._renewed())
            instance.pages += 1
            self._pages_open[instance] += 1
            try:
                yield instance
            finally:
                if instance in self._pages_open:
                    self._pages_open[instance] -= 1
                await self._close_if_unused(instance)

    async def close(self) -> None:
        self._shared = None
        while self._pages_open:
            await self._pages_open.popitem()[0].close()

    async def _renewed(self) -> Instance:
        async with self._renewing:
            old = self._shared
            if old and (old.devtools.is_lost or old.pages >= PAGES_PER_BROWSER):
                self._shared = None
                await self._close_if_unused(old)
            self._shared = self._shared or await self._start()
            return self._shared

    async def _close_if_unused(self, instance: Instance) -> None:
        if instance is not self._shared and self._pages_open.get(instance) == 0:
            del self._pages_open[instance]
            await instance.close()

    async def _start(self) -> Instance:
        for attempt in range(1, _START_ATTEMPTS + 1):  # it may be killed while it starts
            if self._failure:
                break
            try:
                return await self._new_instance().start()
            except PagetruthError as error:
                self._failure = error if attempt == _START_ATTEMPTS else None
        assert self._failure
        raise self._failure
