"""A SOCKS5 proxy that applies the address guard to all of one tab's connections."""

import asyncio
import contextlib
import dataclasses
import ipaddress
import socket
import struct
import time
from collections.abc import Coroutine
from typing import Any, Self, cast

from pagetruth.net.addresses import Policy
from pagetruth.net.connector import Connector
from pagetruth.net.failures import PageError

MAX_PAGE_BYTES = 100_000_000
_NO_AUTHENTICATION = b"\x05\x00"
_CONNECTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)
_CONNECT, _NAME = 1, 3
_ADDRESS_LENGTHS = {1: 4, 4: 16}
_RESET_ON_CLOSING = struct.pack("ii", 1, 0)
_RESET_SECONDS = 0.25
"""The delay before a TCP reset, which discards whatever the browser has not yet read."""


class PageProxy:
    def __init__(self, connector: Connector, policy: Policy) -> None:
        self.connector = connector
        self.policy = policy
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self._tasks: set[asyncio.Future[None]] = set()
        self.ends: set[_RelayEnd] = set()
        self.bytes_left = MAX_PAGE_BYTES
        self.is_sealed = False
        self.failures: dict[tuple[str, int], PageError] = {}
        """Why connections failed. The browser is told only that they did."""
        self.failed_at = 0.0

    @property
    def url(self) -> str:
        return f"socks5://127.0.0.1:{self._listener.getsockname()[1]}"

    async def __aenter__(self) -> Self:
        self._listener.setblocking(False)
        self._start(self._accept())
        return self

    async def __aexit__(self, *error: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._listener.close()
        self.cut_connections()

    def start_afresh(self) -> None:
        """Reset the byte budget and failures for the next page. Connections stay open."""
        self.bytes_left = MAX_PAGE_BYTES
        self.failures.clear()

    def enter_document(self, host: str, port: int) -> None:
        """Note a navigation. Leaving a listed loopback site revokes access to it."""
        if self.policy.own not in {None, (host, port)}:
            self.policy = dataclasses.replace(self.policy, own=None)
            self.cut_connections()

    def seal(self) -> None:
        """Drop all further outgoing data. Connections stay open, so the page does not notice."""
        self.is_sealed = True

    def cut_connections(self) -> None:
        for end in list(self.ends):
            end.transport.abort()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _accept(self) -> None:
        while True:
            browser, _ = await asyncio.get_running_loop().sock_accept(self._listener)
            self._start(self._serve(browser))

    async def _serve(self, browser: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        with contextlib.ExitStack() as unjoined, contextlib.suppress(OSError, ValueError):
            unjoined.enter_context(browser)
            host, port = await _read_request(browser)
            if self.is_sealed:
                await loop.sock_sendall(browser, _REFUSED)
                return
            policy = self.policy
            try:
                server = unjoined.enter_context(await self.connector.connect(host, port, policy))
            except PageError as error:
                self.failures[host, port], self.failed_at = error, time.monotonic()
                await loop.sock_sendall(browser, _REFUSED)
                return
            await loop.sock_sendall(browser, _CONNECTED)
            near, far = _RelayEnd(self, counts=False), _RelayEnd(self, counts=True)
            near.other, far.other = far, near
            unjoined.pop_all()
            await asyncio.gather(
                loop.connect_accepted_socket(lambda: near, browser),
                loop.connect_accepted_socket(lambda: far, server),
            )
            for end in (near, far):
                end.transport.resume_reading()
            if (host, port) == policy.own != self.policy.own:
                far.transport.abort()


class _RelayEnd(asyncio.Protocol):
    """One side of a relayed connection."""

    other: "_RelayEnd"
    transport: asyncio.Transport

    def __init__(self, proxy: PageProxy, counts: bool) -> None:
        self._proxy = proxy
        self._counts = counts

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.pause_reading()
        # asyncio sets TCP_NODELAY only if a socket names its protocol. Accepted ones do not.
        with contextlib.suppress(OSError):
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._proxy.ends.add(self)

    def data_received(self, data: bytes) -> None:
        self._proxy.bytes_left -= len(data) * self._counts
        if self._proxy.bytes_left < 0 or self.other.transport.is_closing():
            self.transport.abort()
        elif self._counts or not self._proxy.is_sealed:
            self.other.transport.write(data)

    def pause_writing(self) -> None:
        self.other.transport.pause_reading()

    def resume_writing(self) -> None:
        self.other.transport.resume_reading()

    def connection_lost(self, exc: Exception | None) -> None:
        self._proxy.ends.discard(self)
        if self.other not in self._proxy.ends:
            return
        if exc and self._counts:  # a clean close would look like the end of an unsized body
            with contextlib.suppress(OSError):
                browser = self.other.transport.get_extra_info("socket")
                browser.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSING)
            asyncio.get_running_loop().call_later(_RESET_SECONDS, self.other.transport.close)
        else:
            self.other.transport.close()


async def _read_request(browser: socket.socket) -> tuple[str, int]:
    loop = asyncio.get_running_loop()

    async def read(count: int) -> bytes:
        data = b""
        while len(data) < count:
            if not (more := await loop.sock_recv(browser, count - len(data))):
                raise ConnectionResetError
            data += more
        return data

    await read((await read(2))[1])
    await loop.sock_sendall(browser, _NO_AUTHENTICATION)
    _, command, _, kind, length = await read(5)
    if command != _CONNECT or kind not in {_NAME, *_ADDRESS_LENGTHS}:
        raise ValueError("not a request to connect")
    if kind != _NAME:  # from Playwright's own requests; Chromium sends even an address as a name
        target = bytes([length]) + await read(_ADDRESS_LENGTHS[kind] + 1)
        return str(ipaddress.ip_address(target[:-2])), int.from_bytes(target[-2:])
    target = await read(length + 2)
    host = target[:-2].decode("ascii").strip("[]")
    with contextlib.suppress(ValueError):
        host = str(ipaddress.ip_address(host))
    return host, int.from_bytes(target[-2:])
