"""The DevTools protocol's framing and JSON."""

import asyncio
import re
import socket
from collections.abc import Callable
from typing import Self, TypeVar, cast

import msgspec

Decoded = TypeVar("Decoded")

_ESCAPE = re.compile(rb"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)


def decode(raw: bytes | msgspec.Raw, kind: type[Decoded]) -> Decoded:
    try:
        return msgspec.json.decode(raw, type=kind)
    except (msgspec.DecodeError, UnicodeError):  # a page's text may hold half a surrogate pair
        whole = _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], bytes(raw))
        return msgspec.json.decode(whole.decode(errors="replace"), type=kind)


class Wire(asyncio.Protocol):
    """Carries messages, each of which ends in a zero byte."""

    _transport: asyncio.Transport

    def __init__(self, on_message: Callable[[bytes], None], on_end: Callable[[], None]) -> None:
        self._on_message = on_message
        self._on_end = on_end
        self._parts: list[bytes] = []

    async def open(self, end: socket.socket) -> Self:
        await asyncio.get_running_loop().connect_accepted_socket(lambda: self, end)
        return self

    def send(self, message: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(message + b"\0")

    def close(self) -> None:
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        start = 0
        while (end := data.find(0, start)) >= 0:
            message, self._parts = b"".join([*self._parts, data[start:end]]), []
            self._on_message(message)
            start = end + 1
        self._parts.append(data[start:])

    def connection_lost(self, exc: Exception | None) -> None:
        self._on_end()
