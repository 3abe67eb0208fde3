"""Following what one page does to the login that it was given."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Any

import msgspec

from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.login import is_of_site, read_cookies
from pagetruth.browser.tab.tab import Tab
from pagetruth.net.credentials import Credentials
from pagetruth.net.login.changes import LoginChanges
from pagetruth.net.login.tokens import is_login_header
from pagetruth.net.urls import parse_url
from pagetruth.records.record import Record

_READING_SECONDS = 3


class LoginWatch:
    """`check` is given the page's record before its states are taken, and may raise PageError."""

    def __init__(self, credentials: Credentials, check: Callable[[Record], None]) -> None:
        self._start = credentials
        self._cookies = credentials.login.cookies
        self._items: dict[str, str] = {}
        self._with_token: set[str] = set()
        self._statuses: dict[tuple[str, bool], int] = {}
        """The last of each URL that a script asked for, and whether it sent a token."""
        self.check = check
        self.credentials = credentials
        """With the page's changes so far."""
        self.changes = LoginChanges()
        self.on_change: Callable[[LoginChanges], None] = lambda _: None
        self.address = ""
        """Where the page last went."""

    @property
    def was_refused(self) -> bool:
        """Whether the site answered one of the page's scripts with 401, for good."""
        return 401 in self._statuses.values()

    @property
    def token_was_refused(self) -> bool:
        """Whether it did so for every request that a script added a token to."""
        return {status for (_, token), status in self._statuses.items() if token} == {401}

    @contextlib.asynccontextmanager
    async def watching(self, tab: Tab) -> AsyncIterator[None]:
        """A page that fails may have been given a new cookie too."""

        async def note_headers(event: dict[str, Any]) -> None:
            if any(name.lower() == "set-cookie" for name in event["headers"]):
                await self.read(tab)

        def note_item(event: dict[str, Any]) -> None:
            storage = event["storageId"]
            origin = storage.get("securityOrigin", "")
            if storage["isLocalStorage"] and is_of_site(origin, self._start.site):
                self._items[f"{origin} {event['key']}"] = event["newValue"]
                self._update(tab)

        def note_route(event: dict[str, Any]) -> None:
            if event["frameId"] == tab.frame_id:
                self.address = event["url"]

        tab.credentials, cdp = tab.credentials and self.credentials, tab.cdp
        subscriptions = [
            cdp.on("Network.responseReceivedExtraInfo", note_headers),
            cdp.on("Network.requestWillBeSent", self._note_request),
            cdp.on("Network.responseReceived", self._note_response),
            cdp.on("DOMStorage.domStorageItemAdded", note_item),
            cdp.on("DOMStorage.domStorageItemUpdated", note_item),
            cdp.on("Page.navigatedWithinDocument", note_route),
        ]
        try:
            if self._start.login:
                await cdp.send("DOMStorage.enable")
            yield
        finally:
            for unsubscribe in subscriptions:
                unsubscribe()
            await self.read(tab)

    async def read(self, tab: Tab) -> None:
        if self._start.login:
            with contextlib.suppress(DevToolsError, TimeoutError):
                async with asyncio.timeout(_READING_SECONDS):
                    cookies = await read_cookies(tab.cdp)
                home = parse_url(f"http://{self._start.site}")
                self._cookies = tuple(cookie for cookie in cookies if cookie.belongs_to(home))
                self._update(tab)

    def _update(self, tab: Tab) -> None:
        changes = LoginChanges.between(self._start.login, self._cookies, self._items)
        if changes != self.changes:
            login = changes.without_removals().applied_to(self._start.login)
            self.changes = changes
            # The tab keeps the new values out of the record.
            self.credentials = tab.credentials = msgspec.structs.replace(self._start, login=login)
            self.on_change(changes)

    def _note_request(self, event: dict[str, Any]) -> None:
        sent = event["request"]["headers"]
        if any(is_login_header(n.lower(), v) for n, v in sent.items() if "srf" not in n.lower()):
            self._with_token.add(event["requestId"])

    def _note_response(self, event: dict[str, Any]) -> None:
        response = event["response"]
        if event["type"] in {"Fetch", "XHR"} and is_of_site(response["url"], self._start.site):
            has_token = event["requestId"] in self._with_token
            self._statuses[response["url"], has_token] = response["status"]
