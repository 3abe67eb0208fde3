"""Fetching robots.txt and tdmrep.json from any host that the browser could open."""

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
    """Tries a cheap plain request first, and falls back to the browser.

    The browser accepts malformed responses, completes certificate chains, and passes firewalls
    that stall other clients. Certificates matter: https may serve another site's files.
    """

    connector: Connector
    user_agent: str
    deadline: float = _MOST_SECONDS
    in_browser: BrowserFetch | None = None
    verifies: bool = False
    is_live = True

    async def get(self, file: PageUrl, policy: Policy) -> HttpResponse | None:
        """Fetch a file. None if a redirect cannot be followed. Raises PageError."""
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
