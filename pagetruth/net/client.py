"""One HTTP request outside the browser, through the address guard."""

import asyncio
import contextlib
import functools
import socket
import ssl
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from yarl import URL

from pagetruth.net.addresses import Policy
from pagetruth.net.connector import Connector
from pagetruth.net.failures import UnreadableError
from pagetruth.net.urls import PageUrl
from pagetruth.records.outcomes import Reason

_MAX_HEADER_BYTES = 256 * 1024
"""As in Chromium."""


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: list[tuple[str, str]]
    body: bytes
    """With any content encoding decoded."""
    is_whole: bool = True
    """False if the body was cut off, or exceeded the size limit."""


@dataclass(frozen=True)
class HttpClient:
    connector: Connector
    policy: Policy
    max_bytes: int
    verifies: bool = False
    seconds: float | None = None
    """The response timeout, counted from when the connection is made."""

    async def request(
        self,
        page: PageUrl,
        headers: Iterable[tuple[str, str]],
        method: str = "GET",
        body: bytes = b"",
    ) -> HttpResponse:
        """Send one request, without following redirects. Raises PageError."""
        connection = await self.connector.connect(*page.endpoint, self.policy)
        try:
            async with (
                asyncio.timeout(self.seconds),
                aiohttp.ClientSession(
                    connector=_FixedSocketConnector(connection, page, self.verifies),
                    timeout=aiohttp.ClientTimeout(),
                    max_line_size=_MAX_HEADER_BYTES,
                    max_field_size=_MAX_HEADER_BYTES,
                ) as session,
                session.request(
                    method,
                    URL(page.url, encoded=True),
                    headers=list(headers),
                    data=body or None,
                    allow_redirects=False,
                ) as answer,
            ):
                return await self._read(answer)
        except aiohttp.ClientError:
            raise UnreadableError(Reason.CONNECTION_ERROR, "the answer is not HTTP") from None
        except TimeoutError:
            raise UnreadableError(Reason.TIMEOUT, f"no answer in {self.seconds:g} s") from None
        finally:
            connection.close()

    async def _read(self, answer: aiohttp.ClientResponse) -> HttpResponse:
        body, is_whole = bytearray(), False
        with contextlib.suppress(aiohttp.ClientError):
            while len(body) <= self.max_bytes and not is_whole:
                body += (more := await answer.content.readany())
                is_whole = not more
        headers = [
            (n.decode("latin-1").lower(), v.decode("latin-1")) for n, v in answer.raw_headers
        ]
        return HttpResponse(answer.status, headers, bytes(body[: self.max_bytes]), is_whole)


class _FixedSocketConnector(aiohttp.BaseConnector):
    """Hands aiohttp a socket that passed the address guard, and lets it open no other."""

    def __init__(self, connection: socket.socket, page: PageUrl, verifies: bool) -> None:
        super().__init__(force_close=True)
        self._connection = connection
        self._page = page
        self._verifies = verifies

    async def _create_connection(self, *given: Any, **named: Any) -> ResponseHandler:
        host, is_secure = self._page.endpoint[0], self._page.scheme == "https"
        try:
            _, protocol = await asyncio.get_running_loop().create_connection(
                self._factory,
                sock=self._connection.dup(),
                ssl=_tls(self._verifies) if is_secure else None,
                server_hostname=host if is_secure else None,
            )
        except OSError as error:
            cause = getattr(error, "verify_message", "the TLS handshake failed")
            raise UnreadableError(Reason.TLS_ERROR, cause) from None
        return protocol


@functools.cache
def _tls(verifies: bool) -> ssl.SSLContext:
    context = ssl.create_default_context() if verifies else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not verifies:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_ciphers("DEFAULT")  # Python's own list lacks some that Chromium takes
    return context
