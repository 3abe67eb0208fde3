"""Copying a response's body on its way to the page."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec
import pybase64

from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.devtools.interception import Paused
from pagetruth.net.endings import is_ended
from pagetruth.net.failures import PageError
from pagetruth.records.outcomes import Reason
from pagetruth.records.recording import MAX_BODY_BYTES, Exchange, without_transport

_MAX_MEDIA_BYTES = 4_000_000
"""Enough for the frames that a capture shows."""
_MAX_UNPACKED_BYTES = 200_000_000
"""For all the bodies of a page."""
_BUSY_SECONDS = 1
_STALL_SECONDS = 10


class _Body(msgspec.Struct, rename="camel"):
    body: str = ""
    data: str = ""
    base64_encoded: bool = False
    eof: bool = False

    def decoded(self) -> bytes:
        text = self.body or self.data
        return pybase64.b64decode(text, validate=True) if self.base64_encoded else text.encode()


@dataclass
class _Stream:
    exchange: Exchange
    limit: int
    content: bytearray = field(default_factory=bytearray)
    is_full: bool = False


class BodyCopier:
    """An exchange stays truncated unless all of its body has come."""

    def __init__(self, cdp: CDPSession) -> None:
        self._cdp = cdp
        self._room: float = _MAX_UNPACKED_BYTES
        self._streams: dict[str, _Stream] = {}
        self._doubted: set[str] = set()
        """Documents that came without an end tag."""
        self.subscriptions: list[Callable[[], None]] = [
            cdp.on("Network.dataReceived", self._on_data),
            cdp.on("Network.loadingFinished", self._on_end),
        ]

    async def copy(self, paused: Paused, exchange: Exchange) -> None:
        """Raises PageError if it is too large to keep."""
        headers, kind = dict(paused.response_headers), paused.event["resourceType"]
        length = headers.get("content-length", "")
        exchange.is_truncated = True
        if kind != "Media" and length.isdecimal() and "content-encoding" not in headers:
            self._spend(float(length))
            await self._copy_whole(paused, exchange, float(length))
        elif paused.url in self._doubted:
            await self._copy_whole(paused, exchange)
        # Its size is not known. It may never end, or unpack to gigabytes.
        elif paused.is_document or not await self._copy_as_it_comes(paused, exchange):
            is_endless = kind == "Media" or "event-stream" in headers.get("content-type", "")
            if not is_endless:
                await self._take_and_pass_on(paused, exchange)

    def finish(self) -> None:
        while self._streams:
            stream = self._streams.popitem()[1]
            stream.exchange.body = bytes(stream.content)

    async def _copy_whole(self, paused: Paused, exchange: Exchange, length: float = 0) -> None:
        request = paused.event["requestId"]
        body = await self._cdp.ask(_Body, "Fetch.getResponseBody", requestId=request)
        exchange.body = body.decoded()
        exchange.is_truncated = len(exchange.body) < length

    async def _copy_as_it_comes(self, paused: Paused, exchange: Exchange) -> bool:
        """False for a worker's request, and while the page waits for a synchronous one."""
        request = paused.event.get("networkId", "")
        with contextlib.suppress(DevToolsError, TimeoutError):
            async with asyncio.timeout(_BUSY_SECONDS):
                await self._cdp.send("Network.streamResourceContent", requestId=request)
            is_media = paused.event["resourceType"] == "Media"
            self._streams[request] = _Stream(
                exchange, _MAX_MEDIA_BYTES if is_media else MAX_BODY_BYTES
            )
            return True
        return False

    async def _take_and_pass_on(self, paused: Paused, exchange: Exchange) -> None:
        cdp, body = self._cdp, bytearray()
        taken = await cdp.send(
            "Fetch.takeResponseBodyAsStream", requestId=paused.event["requestId"]
        )
        with contextlib.suppress(DevToolsError, TimeoutError):
            while exchange.is_truncated and len(body) <= min(MAX_BODY_BYTES, self._room):
                # A read waits until it is full, so what a stall leaves unread is kept small.
                size = max(512, len(body) // 4)
                async with asyncio.timeout(_STALL_SECONDS):
                    part = await cdp.ask(_Body, "IO.read", handle=taken["stream"], size=size)
                body += part.decoded()
                exchange.is_truncated = not part.eof
        is_too_large = len(body) > min(MAX_BODY_BYTES, self._room)
        is_ended_page = paused.is_document and is_ended(body.decode("latin-1"))
        if is_too_large or (exchange.is_truncated and not is_ended_page):
            exchange.is_truncated = True
            paused.fail("ConnectionFailed")
        elif paused.is_document and not is_ended_page and exchange.method == "GET":
            # A taken stream ends alike when it is cut. One that is only copied keeps its fault.
            exchange.is_truncated = True
            self._doubted.add(paused.url)
            paused.repeat()
        else:
            exchange.body = bytes(body)
            paused.fulfil(
                exchange.body, without_transport(paused.response_headers), exchange.status
            )
        await cdp.send("IO.close", handle=taken["stream"])
        self._spend(len(body))

    def _spend(self, size: float) -> None:
        if size > min(MAX_BODY_BYTES, self._room):
            raise PageError(Reason.TOO_LARGE, f"more than {MAX_BODY_BYTES // 10**6} MB to archive")
        self._room -= size

    def _on_data(self, event: dict[str, Any]) -> None:
        stream = self._streams.get(event["requestId"])
        if stream and not stream.is_full:
            part = pybase64.b64decode(event.get("data", ""), validate=True)
            stream.is_full = len(part) > min(stream.limit - len(stream.content), self._room)
            if not stream.is_full:
                stream.content += part
                self._room -= len(part)

    def _on_end(self, event: dict[str, Any]) -> None:
        if stream := self._streams.pop(event["requestId"], None):
            stream.exchange.body = bytes(stream.content)
            stream.exchange.is_truncated = stream.is_full
