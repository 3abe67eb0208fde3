"""Sockets and event streams, which may bring a page's content but never end."""

import asyncio
import time
from typing import Any

from pagetruth.browser.devtools.cdp import CDPSession

_FIRST_MESSAGE_SECONDS = 2.5
_SILENCE_SECONDS = 0.7
_LONGEST_SECONDS = 4
_POLL_SECONDS = 0.05


class Streams:
    def __init__(self, cdp: CDPSession) -> None:
        self._open: dict[str, tuple[float, float]] = {}
        """When each was opened, and when it was last heard."""
        self.subscriptions = [
            cdp.on("Network.webSocketCreated", self.opened),
            cdp.on("Network.webSocketFrameReceived", self._heard),
            cdp.on("Network.eventSourceMessageReceived", self._heard),
            cdp.on("Network.webSocketClosed", self.closed),
        ]

    def opened(self, event: dict[str, Any]) -> None:
        self._open[event["requestId"]] = (time.monotonic(), 0)

    def closed(self, event: dict[str, Any]) -> None:
        self._open.pop(event["requestId"], None)

    async def go_quiet(self, latest: float) -> bool:
        """Wait for new streams, even past a first message. True if any was waited for."""
        latest, has_waited = min(latest, time.monotonic() + _LONGEST_SECONDS), False
        while time.monotonic() < min(latest, self._quiet_at()):
            has_waited = True
            await asyncio.sleep(_POLL_SECONDS)
        return has_waited

    def _quiet_at(self) -> float:
        ends = (
            min(
                opened + _LONGEST_SECONDS,
                max(opened + _FIRST_MESSAGE_SECONDS, heard + _SILENCE_SECONDS),
            )
            for opened, heard in self._open.values()
        )
        return max(ends, default=0)

    def _heard(self, event: dict[str, Any]) -> None:
        if times := self._open.get(event["requestId"]):
            self._open[event["requestId"]] = (times[0], time.monotonic())
