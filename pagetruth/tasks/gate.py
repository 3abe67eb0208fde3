"""The network policy of a trajectory: that of states, with links followed.

To a disposable application anything may be sent that leaves the login as it is.
"""

import asyncio
import contextlib
import dataclasses
from typing import Any

from pagetruth.browser.devtools.interception import Paused
from pagetruth.browser.session.gate import NetworkGate
from pagetruth.browser.session.input import Point
from pagetruth.browser.session.session import Session
from pagetruth.net.client import HttpResponse
from pagetruth.net.connector import Connector
from pagetruth.net.failures import PageError
from pagetruth.net.login.own_account import touches_own_account
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.net.urls.action_urls import is_action_url, says_sign_out
from pagetruth.records.outcomes import Reason
from pagetruth.tasks.disposable import Disposable
from pagetruth.tasks.environment import Sent
from pagetruth.tasks.site_rules import SiteRules

_READING = {"GET", "HEAD", "OPTIONS"}
_ENDLESS = {"EventSource", "Media"}
_REASON_SECONDS = 2
_ANSWER_SECONDS = 30


class TaskGate(NetworkGate):
    """On the live web, a script's own requests go out after a link or a declared opener.

    After any other control they stop until the next page or route. After typing, and after a
    control that acts, nothing more goes out.
    """

    allows_navigation = True
    uncounted = ("CSPViolationReport", "Manifest", "Other", "Ping")  # nothing that a screen shows

    def __init__(
        self,
        connector: Connector,
        checks_certificates: bool,
        is_replay: bool,
        rules: SiteRules,
        disposable: Disposable | None,
    ) -> None:
        super().__init__(connector, checks_certificates, is_replay)
        self._rules, self._disposable = rules, disposable
        self._address = rules.home
        self._link: PageUrl | None = None
        self._has_acted = self._risks_login = self._is_over = False
        self._reasons: dict[str, str] = {}
        """Why the page last wanted to leave for each URL."""
        self._reason_came = asyncio.Event()
        self._sending: set[asyncio.Future[HttpResponse]] = set()
        self.sent: list[Sent] = []
        self.has_changed = False
        """Whether the application may differ from before."""

    async def apply(self, session: Session) -> None:
        await super().apply(session)
        policy = dataclasses.replace(self._client.policy, allows_public=False)
        self._private = dataclasses.replace(self._client, policy=policy, seconds=_ANSWER_SECONDS)
        self._staying.discard(self._tab.frame_id)
        self._tab.documents.check_redirect = None
        self._tab.documents.open()  # behind this gate, for the status and the opt-out headers
        self._tab.cdp.on("Page.navigatedWithinDocument", self._note_route)
        await self._tab.interceptors.enable()

    @property
    def is_closed(self) -> bool:
        """To all but a disposable application."""
        return self._has_acted or self._session.input.has_typed

    async def before_input(self, point: Point | None) -> None:
        pressed = await self._session.run("session/pressed.js", "pressed", point)
        self._link = link = _parsed(pressed["link"])
        self._risks_login |= says_sign_out(pressed["name"]) or pressed["sendsPassword"]
        if link and not await self.may_visit(link):
            self._lose(link)
        self._has_acted |= pressed["acts"]
        if not (link or pressed["opens"]):
            self.stop_scripts()

    async def may_visit(self, page: PageUrl) -> bool:
        is_disposable = self._is_disposable(page)
        return (is_disposable or not self.is_closed) and await may_load(
            page, self._rules, is_disposable
        )

    async def finish_sending(self) -> None:
        """Nothing may reach the application during its reset, or after it."""
        self._is_over = True
        await asyncio.gather(*self._sending, return_exceptions=True)

    def _is_disposable(self, page: PageUrl) -> bool:
        return bool(self._disposable and self._disposable.covers(page))

    def _lose(self, page: PageUrl) -> None:
        """A router would show the page without asking for a document."""
        self._is_over = True
        self._tab.lose(PageError(Reason.OUT_OF_SCOPE, f"{page.url} may not be visited"))

    def _note(self, frame: dict[str, Any]) -> None:
        if frame["id"] != self._tab.frame_id:
            super()._note(frame)
        elif address := _parsed(frame["url"] + frame.get("urlFragment", "")):
            self._address, self.serves_scripts = address, True
            self._held_back.clear()

    def _note_request(self, event: dict[str, Any]) -> None:
        if event["frameId"] != self._tab.frame_id:
            super()._note_request(event)
        else:
            self._reasons[event["url"].partition("#")[0]] = event["reason"]
            self._reason_came.set()

    async def _note_route(self, event: dict[str, Any]) -> None:
        address = _parsed(event["url"])
        if event["frameId"] != self._tab.frame_id or not address:
            return
        is_new, self._address = address.path != self._address.path, address
        if is_new:
            is_disposable = self._is_disposable(address)
            self.serves_scripts = is_disposable or not self._rules.acts(address)
            if not await may_load(address, self._rules, is_disposable):
                self._lose(address)

    async def _is_harmless(self, paused: Paused, headers: dict[str, str]) -> bool:
        page, is_own = _parsed(paused.url), self._is_own_document(paused)
        if not page or self._risks_login:
            return False
        if is_own and not await self.may_visit(page):
            return False
        if self._is_disposable(page):
            return self._may_send(paused, page)
        if is_own and await self._is_form(paused):
            return False
        return not self.is_closed and await super()._is_harmless(paused, headers)

    async def _may_get(self, paused: Paused) -> bool:
        if self._is_own_document(paused):
            return True
        page = parse_url(paused.url)
        # Some routers fetch a link's page before they change the address.
        is_link = self._link and (page.origin, page.path) == (self._link.origin, self._link.path)
        return (is_link and not is_action_url(page.url)) or await super()._may_get(paused)

    def _may_send(self, paused: Paused, page: PageUrl) -> bool:
        request = paused.event["request"]
        parts = request.get("postDataEntries", [{}] if request.get("hasPostData") else [])
        is_safe = request["method"] in _READING and not self._acts(paused, page)
        return (
            paused.event["resourceType"] not in _ENDLESS
            and self._tab.proxy.bytes_left > 0
            and all("bytes" in part for part in parts)  # DevTools does not pass on a file
            and (is_safe or not self._rules.denies(page))
            and not touches_own_account(
                "GET" if is_safe else request["method"].replace("GET", "POST"),
                page.url,
                paused.posted,
                self._address.url,
            )
        )

    def _acts(self, paused: Paused, page: PageUrl) -> bool:
        """Whether even a GET may change something. A file may be called delete.svg."""
        is_file = paused.event["resourceType"] in {"Font", "Image", "Script", "Stylesheet"}
        return not is_file and (is_action_url(page.url) or self._rules.acts(page))

    def _is_own_document(self, paused: Paused) -> bool:
        return paused.is_document and paused.event["frameId"] == self._tab.frame_id

    async def _is_form(self, paused: Paused) -> bool:
        """The page's process says why it leaves, and that may come after the request."""
        if paused.event.get("networkId") in self._let_out:  # a redirect
            return False
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_REASON_SECONDS):
                while paused.url not in self._reasons:
                    self._reason_came.clear()
                    await self._reason_came.wait()
        return self._reasons.pop(paused.url, "form").startswith("form")

    async def _fetch(self, paused: Paused, headers: dict[str, str]) -> None:
        await super()._fetch(paused, headers)
        if paused.body is None and self._is_own_document(paused):  # Chromium's error page is next
            self._tab.lose(PageError(Reason.CONNECTION_ERROR, f"{paused.url} did not load"))

    async def _request(
        self, paused: Paused, address: PageUrl, headers: dict[str, str]
    ) -> HttpResponse:
        async with contextlib.AsyncExitStack() as stack:
            if self._is_own_document(paused):
                await stack.enter_async_context(self._rules.turn(address, asyncio.Event()))
            if self._is_over:
                raise PageError(Reason.DROPPED, "the session is over")
            if self._is_disposable(address):
                self._sending.add(sending := asyncio.ensure_future(self._send(paused, headers)))
                return await asyncio.shield(sending)
            return await super()._request(paused, address, headers)

    async def _send(self, paused: Paused, headers: dict[str, str]) -> HttpResponse:
        method, address = paused.event["request"]["method"], parse_url(paused.url)
        self.has_changed |= method not in _READING or self._acts(paused, address)
        answer = await self._private.request(address, headers.items(), method, paused.posted)
        if method not in _READING:
            self.sent.append(Sent(method, address.url, answer.status))
        return answer


async def may_load(page: PageUrl, rules: SiteRules, is_disposable: bool) -> bool:
    is_harmful = touches_own_account("GET", page.url) or (not is_disposable and rules.acts(page))
    return not is_harmful and await rules.allows(page)


def _parsed(url: str) -> PageUrl | None:
    try:
        return parse_url(url) if url.startswith("http") else None
    except BadUrlError:
        return None
