"""Fetching robots.txt and its like from any host that the browser could open."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pagetruth.net.addresses import Policy
from pagetruth.net.client import HttpClient, HttpResponse
from pagetruth.net.connector import Connector
from pagetruth.net.failures import NoAnswerError, UnreadableError
from pagetruth.net.fetch import MAX_BYTES, USUAL_HEADERS, follow
from pagetruth.net.urls import PageUrl
from pagetruth.records.outcomes import Reason

_MOST_SECONDS = 30

BrowserFetch = Callable[[PageUrl, Policy, int], Awaitable[HttpResponse]]


@dataclass
class SiteFiles:
    """A plain request is cheap. Where it fails, the browser is asked, and has the last word.

    The browser takes malformed answers, completes certificate chains, and gets past firewalls that
    stall other clients. Certificates count: a host may answer https with another site's files.
    """

    connector: Connector
    user_agent: str
    deadline: float = _MOST_SECONDS
    in_browser: BrowserFetch | None = None
    verifies: bool = False
    is_live = True

    async def get(self, file: PageUrl, policy: Policy) -> HttpResponse | None:
        """None if its redirects lead nowhere. Raises PageError."""
        seconds, has_connected = min(self.deadline, _MOST_SECONDS), False
        client = HttpClient(self.connector, policy, MAX_BYTES, self.verifies, seconds / 3)
        headers = (USUAL_HEADERS | {"user-agent": self.user_agent}).items()

        async def ask(page: PageUrl) -> HttpResponse:
            nonlocal has_connected
            try:
                return await client.request(page, headers)
            except UnreadableError:
                has_connected = True
                if not self.in_browser:
                    raise
            return await self.in_browser(page, policy, MAX_BYTES)

        try:
            async with asyncio.timeout(seconds):
                return await follow(file, ask)
        except TimeoutError:
            detail = f"{file.rest} did not come in {seconds:g} s"
            raise NoAnswerError(Reason.TIMEOUT, detail, is_silent=not has_connected) from None
