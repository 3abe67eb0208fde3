"""Fetching a small file, such as robots.txt, through the connector."""

import asyncio
import contextlib
import functools
import ssl
import zlib
from typing import NamedTuple
from urllib.parse import urljoin

import h11

from crawler.failures import PageError
from crawler.network.addresses import Policy
from crawler.network.connector import Connector
from crawler.urls import Address, parse_address
from pagestore.outcomes import Reason

MAX_BYTES = 512 * 1024
_MAX_REDIRECTS = 5
_SECONDS = 15


class File(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


async def fetch(address: Address, connector: Connector, policy: Policy, agent: str) -> File | None:
    """Its first MAX_BYTES. None if its redirects lead nowhere. Raises PageError."""
    try:
        async with asyncio.timeout(_SECONDS):
            file = await _get(address, connector, policy, agent)
            for _ in range(_MAX_REDIRECTS):
                if not (300 <= file.status < 400 and "location" in file.headers):
                    break
                try:
                    address = parse_address(urljoin(address.url, file.headers["location"]))
                    file = await _get(address, connector, policy, agent)
                except ValueError:
                    return None
                except PageError as error:
                    if error.reason is not Reason.ADDRESS_BLOCKED:
                        raise
                    return None
            return None if 300 <= file.status < 400 else file
    except TimeoutError:
        raise PageError(Reason.CONNECTION_ERROR, f"no answer in {_SECONDS} s") from None


@functools.cache
def _tls() -> ssl.SSLContext:
    # The browser judges certificates, and can complete chains that OpenSSL cannot.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


async def _get(address: Address, connector: Connector, policy: Policy, agent: str) -> File:
    host, port = address.endpoint
    connection, is_secure = await connector.connect(host, port, policy), address.scheme == "https"
    try:
        reader, writer = await asyncio.open_connection(
            sock=connection,
            ssl=_tls() if is_secure else None,
            server_hostname=host if is_secure else None,
        )
    except OSError:
        raise PageError(Reason.TLS_ERROR, "the TLS handshake failed") from None
    try:
        client = h11.Connection(h11.CLIENT)
        headers = [("Host", address.host), ("User-Agent", agent), ("Connection", "close")]
        target = address.rest.partition("#")[0]
        writer.write(client.send(h11.Request(method="GET", target=target, headers=headers)))
        return await _read(client, reader)
    finally:
        writer.transport.abort()


async def _read(client: h11.Connection, reader: asyncio.StreamReader) -> File:
    answer, body = None, b""
    with contextlib.suppress(OSError, h11.ProtocolError):  # what came before a break still counts
        while len(body) < MAX_BYTES:
            event = client.next_event()
            if event is h11.NEED_DATA:
                client.receive_data(await reader.read(65536))
            elif isinstance(event, h11.Response):
                answer = event
            elif isinstance(event, h11.Data):
                body += event.data
            elif not isinstance(event, h11.InformationalResponse):
                break
    if not answer:
        raise PageError(Reason.CONNECTION_ERROR, "the answer is not HTTP")
    headers = {name.decode(): value.decode("latin-1") for name, value in answer.headers}
    if headers.get("content-encoding") == "gzip":  # some servers send it unasked
        with contextlib.suppress(zlib.error):
            body = zlib.decompressobj(31).decompress(body, MAX_BYTES)
    return File(answer.status_code, headers, body[:MAX_BYTES])
