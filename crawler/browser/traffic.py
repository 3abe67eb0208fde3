"""Knowing when a page's network has gone quiet."""

import asyncio
import time

from playwright.async_api import Page, Request

_ENDLESS_KINDS = {"eventsource", "media", "ping", "websocket"}
_POLL_SECONDS = 0.05


class Traffic:
    def __init__(self, page: Page) -> None:
        self._pending: set[Request] = set()
        self._last_change = time.monotonic()
        page.on("request", self._started)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)

    async def wait_for_quiet(self, quiet: float, limit: float) -> bool:
        """Wait until nothing has been in flight for `quiet` seconds. False after `limit`."""
        give_up = time.monotonic() + limit
        while self._pending or time.monotonic() - self._last_change < quiet:
            if time.monotonic() > give_up:
                return False
            await asyncio.sleep(_POLL_SECONDS)
        return True

    def _started(self, request: Request) -> None:
        if request.resource_type not in _ENDLESS_KINDS:
            self._pending.add(request)
            self._last_change = time.monotonic()

    def _ended(self, request: Request) -> None:
        if request in self._pending:
            self._pending.remove(request)
            self._last_change = time.monotonic()
