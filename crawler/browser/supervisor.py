"""Keeping a browser running for the pages that need one."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from crawler.browser.instance import Instance
from pagestore.errors import PagetruthError

PAGES_PER_BROWSER = 300
"""A browser's memory creeps up with use."""
_START_ATTEMPTS = 3


class Supervisor:
    def __init__(self, new_instance: Callable[[], Instance]) -> None:
        self._new_instance = new_instance
        self._instance: Instance | None = None
        self._door = asyncio.Lock()
        self._pages_open = 0
        self._is_empty = asyncio.Event()
        self._is_empty.set()
        self._failure: PagetruthError | None = None

    @contextlib.asynccontextmanager
    async def browser(self, alone: bool = False) -> AsyncIterator[Instance]:
        """With `alone`, no other page is open meanwhile, so a crash can only be this one's."""
        async with contextlib.AsyncExitStack() as door:
            await door.enter_async_context(self._door)
            instance = self._instance
            is_spent = instance and (
                instance.devtools.is_lost or instance.pages >= PAGES_PER_BROWSER
            )
            if alone or is_spent:
                await self._is_empty.wait()
            if is_spent or (instance and instance.devtools.is_lost):
                await self.close()
            instance = self._instance = self._instance or await self._start()
            instance.pages += 1
            self._pages_open += 1
            self._is_empty.clear()
            try:
                if not alone:
                    await door.aclose()
                yield instance
            finally:
                self._pages_open -= 1
                if not self._pages_open:
                    self._is_empty.set()

    async def close(self) -> None:
        instance, self._instance = self._instance, None
        if instance:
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
