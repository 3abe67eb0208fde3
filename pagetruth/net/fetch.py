"""Fetching a file such as robots.txt or a sitemap, following redirects."""

import asyncio
from collections.abc import Awaitable, Callable
from urllib.parse import urljoin

from pagetruth.net.addresses import Policy
from pagetruth.net.client import HttpClient, HttpResponse
from pagetruth.net.connector import Connector
from pagetruth.net.failures import PageError
from pagetruth.net.urls import PageUrl, parse_url
from pagetruth.records.outcomes import Reason

MAX_BYTES = 512 * 1024
USUAL_HEADERS = {"accept": "*/*", "accept-language": "en-US,en;q=0.9"}
_MAX_REDIRECTS = 5


async def follow(
    page: PageUrl, get: Callable[[PageUrl], Awaitable[HttpResponse]]
) -> HttpResponse | None:
    """Follow redirects. None if they loop, are invalid or are blocked. Raises PageError."""
    answer = await get(page)
    for _ in range(_MAX_REDIRECTS):
        location = dict(answer.headers).get("location")
        if not (300 <= answer.status < 400 and location):
            break
        try:
            page = parse_url(urljoin(page.url, location))
            answer = await get(page)
        except ValueError:
            return None
        except PageError as error:
            if error.reason is not Reason.ADDRESS_BLOCKED:
                raise
            return None
    return None if 300 <= answer.status < 400 else answer


async def fetch(
    address: PageUrl,
    connector: Connector,
    policy: Policy,
    agent: str,
    *,
    max_bytes: int,
    seconds: float,
    credentials: Callable[[PageUrl], dict[str, str]],
    on_answer: Callable[[PageUrl, HttpResponse], None],
) -> HttpResponse | None:
    """Fetch up to `max_bytes`. None if a redirect cannot be followed. Raises PageError."""

    async def get(page: PageUrl) -> HttpResponse:
        secrets = credentials(page)
        client = HttpClient(connector, policy, max_bytes, verifies=bool(secrets))
        answer = await client.request(
            page, (USUAL_HEADERS | {"user-agent": agent} | secrets).items()
        )
        on_answer(page, answer)
        return answer

    try:
        async with asyncio.timeout(seconds):
            answer = await follow(address, get)
    except TimeoutError:
        raise PageError(Reason.CONNECTION_ERROR, f"no answer in {seconds:g} s") from None
    if answer and answer.status < 300 and not answer.is_whole and len(answer.body) < max_bytes:
        raise PageError(Reason.CONNECTION_ERROR, "the answer broke off")
    return answer
