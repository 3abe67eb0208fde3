"""Guarded connections: resolve a host, check its addresses, connect to an allowed one."""

import asyncio
import base64
import contextlib
import errno
import socket
import time
from collections import OrderedDict
from collections.abc import MutableMapping
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from aiohappyeyeballs import AddrInfoType, start_connection
from cachetools import LRUCache

from pagetruth.net.addresses import IPAddress, Policy
from pagetruth.net.failures import PageError
from pagetruth.net.limits import HostLimits
from pagetruth.net.resolver import Resolver
from pagetruth.records.errors import InputError
from pagetruth.records.outcomes import Reason

_CONNECT_SECONDS = 6
_STAGGER_SECONDS = 0.25
_ADDRESSES_BY_PROXY = 6
_RECENT_HOSTS = 5
_MAX_REACHED = 10_000
_RECENT_SECONDS = 0.5
_MAX_PROXY_ANSWER = 16_384
_NO_ROUTE = {errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH}


class Upstream(NamedTuple):
    """An upstream HTTP proxy. We CONNECT to the checked IP address, so the guard still holds."""

    host: str
    port: int
    authorization: str

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            parts = urlsplit(url)
            if parts.scheme != "http" or not parts.hostname:
                raise ValueError
            secret = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}".encode()
            header = f"Proxy-Authorization: Basic {base64.b64encode(secret).decode()}\r\n"
            return cls(parts.hostname, parts.port or 80, header if parts.username else "")
        except ValueError:
            raise InputError("UPSTREAM_PROXY must be like http://user:password@host:3128") from None


class Connector:
    def __init__(self, upstream: Upstream | None = None) -> None:
        self._upstream = upstream
        self.resolver = Resolver()
        self.limits = HostLimits()
        self.reached: MutableMapping[tuple[str, int], None] = LRUCache(_MAX_REACHED)
        """The hosts and ports that have accepted a connection."""
        self._recent_hosts: OrderedDict[tuple[str, int], Policy] = OrderedDict()
        self._last_success = 0.0

    @property
    def has_ever_connected(self) -> bool:
        return bool(self._recent_hosts)

    async def connect(self, host: str, port: int, policy: Policy) -> socket.socket:
        """Connect to one of the host's addresses that `policy` allows. Raises PageError."""
        found = await self.resolver.resolve(host)
        allowed = [address for address in found if policy.allows(host, port, address)]
        if not allowed:
            raise PageError(
                Reason.ADDRESS_BLOCKED,
                f"{host} is at {found[0]}, which is not public; ALLOWED_NETWORKS can allow it",
            )
        connection = await self._open(allowed, port)
        self._last_success = time.monotonic()
        self.reached[host, port] = None
        self._recent_hosts[host, port] = policy
        self._recent_hosts.move_to_end((host, port))
        if len(self._recent_hosts) > _RECENT_HOSTS:
            self._recent_hosts.popitem(last=False)
        return connection

    async def is_network_down(self, since: float = 0) -> bool:
        """Whether the proxy, or every recently reached host, is now unreachable.

        Connections made before `since` are ignored.
        """
        if self._last_success > max(since, time.monotonic() - _RECENT_SECONDS):
            return False
        try:
            if self._upstream:
                (await self._to_proxy(self._upstream)).close()
        except (OSError, PageError):
            return True
        for (host, port), policy in reversed(list(self._recent_hosts.items())):
            self.resolver.known.pop(host, None)
            try:
                (await self.connect(host, port, policy)).close()
                return False
            except PageError:
                continue
        return self.has_ever_connected

    async def _open(self, addresses: list[IPAddress], port: int) -> socket.socket:
        try:
            if not self._upstream:
                return await _dial(addresses, port)
            for address in addresses[:_ADDRESSES_BY_PROXY][:-1]:
                with contextlib.suppress(OSError):
                    return await self._through(self._upstream, address, port)
            return await self._through(self._upstream, addresses[:_ADDRESSES_BY_PROXY][-1], port)
        except OSError as error:
            # A proxy's refusal, as for a wrong password, says nothing about the host.
            is_silent = (
                bool(self._upstream) or isinstance(error, TimeoutError) or error.errno in _NO_ROUTE
            )
            cause = errno.errorcode.get(error.errno or 0) or str(error) or "no answer in time"
            detail = f"{', '.join(map(str, addresses))} port {port}: {cause}"
            raise PageError(Reason.CONNECTION_ERROR, detail, is_silent=is_silent) from None

    async def _through(self, upstream: Upstream, address: IPAddress, port: int) -> socket.socket:
        connection = await self._to_proxy(upstream)
        try:
            async with asyncio.timeout(_CONNECT_SECONDS * 2):
                await _tunnel(connection, address, port, upstream.authorization)
        except BaseException:
            connection.close()
            raise
        return connection

    async def _to_proxy(self, upstream: Upstream) -> socket.socket:
        return await _dial(await self.resolver.resolve(upstream.host), upstream.port)


async def _dial(addresses: list[IPAddress], port: int) -> socket.socket:
    """Happy Eyeballs: try the addresses a moment apart, alternating IPv4 and IPv6."""
    families = {4: socket.AF_INET, 6: socket.AF_INET6}
    places: list[AddrInfoType] = [
        (families[a.version], socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (str(a), port))
        for a in addresses
    ]
    async with asyncio.timeout(_CONNECT_SECONDS + _STAGGER_SECONDS * (len(addresses) - 1)):
        return await start_connection(places, happy_eyeballs_delay=_STAGGER_SECONDS, interleave=1)


async def _tunnel(proxy: socket.socket, address: IPAddress, port: int, authorization: str) -> None:
    loop, answer = asyncio.get_running_loop(), b""
    target = f"{address}:{port}" if address.version == 4 else f"[{address}]:{port}"
    request = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{authorization}\r\n"
    await loop.sock_sendall(proxy, request.encode())
    while b"\r\n\r\n" not in answer and len(answer) < _MAX_PROXY_ANSWER:
        if not (more := await loop.sock_recv(proxy, 4096)):
            break
        answer += more
    status = answer[9:12].decode("ascii", "replace")
    if status != "200":
        raise OSError(f"UPSTREAM_PROXY answered {status or 'nothing'}")
