"""Limiting how many screenshots are processed at once, since each takes much memory."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from pagetruth.browser.machine import own_cores

_LONGEST_WAIT = 5


class ScreenshotLimiter:
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(max(2, own_cores()))

    @contextlib.asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Pages that hang in here must not use up the others' deadlines, so the wait is short."""
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT):
                    await self._places.acquire()
                    stack.callback(self._places.release)
            yield
