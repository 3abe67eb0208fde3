"""Telling whether the user's own Playwright code has signed a page in."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pagetruth.browser.devtools.cdp import CDPSession, Commands
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.login import ALL_COOKIES, read_cookies
from pagetruth.net.credentials import Login
from pagetruth.net.login.tokens import is_login_header, is_session_cookie, passwords_in, tokens_in
from pagetruth.net.login.words import is_sign_in_address
from pagetruth.net.urls import BadUrlError, parse_url

Secrets = set[tuple[str, str]]


@dataclass
class NamedContext:
    """What a named Playwright context carries from one page of a site to the next."""

    marker: Path
    """An empty file that exists once steps have signed in. A resumed crawl may skip those steps."""
    login: Login | None = None
    sign_ins: int = 0

    def keep(self, login: Login, sign_ins_at_start: int, has_signed_in: bool) -> None:
        """Keep a closed page's state, unless another page has signed in meanwhile."""
        if has_signed_in or self.sign_ins == sign_ins_at_start:
            self.login = login
        if has_signed_in:
            self.sign_ins += 1
            self.marker.parent.mkdir(parents=True, exist_ok=True)
            self.marker.touch()


def is_sign_in_url(url: str) -> bool:
    with contextlib.suppress(BadUrlError):
        return is_sign_in_address(parse_url(url))
    return False


async def session_secrets(cdp: Commands, own_only: bool = False) -> Secrets:
    """The session cookies of the browser or only of its page, and the tokens that the page has."""
    cookies = await read_cookies(cdp, "Network.getCookies" if own_only else ALL_COOKIES)
    found = {("session", cookie.value) for cookie in cookies if is_session_cookie(cookie)}
    frame = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]
    for is_local in (True, False):
        storage = {"storageKey": f"{frame['securityOrigin']}/", "isLocalStorage": is_local}
        with contextlib.suppress(DevToolsError):  # about:blank has none
            items = await cdp.send("DOMStorage.getDOMStorageItems", storageId=storage)
            found |= {("token", token) for item in items["entries"] for token in tokens_in(*item)}
    return found


class SentSecrets:
    """The passwords that a page posts, and its documents' login headers besides those `given`."""

    def __init__(self, cdp: CDPSession, frame_id: str, given: Collection[str]) -> None:
        self.found: Secrets = set()
        self.saw_sign_in_page = False
        self._given = given
        self._frame_id = frame_id
        self._documents: set[str] = set()
        cdp.on("Network.requestWillBeSent", self._note_request)
        cdp.on("Network.requestWillBeSentExtraInfo", self._note_headers)

    def _note_request(self, event: dict[str, Any]) -> None:
        posted = event["request"].get("postData", "")
        self.found |= {("password", text) for text in passwords_in(posted)}
        if event.get("type") == "Document" and event.get("frameId") == self._frame_id:
            self._documents.add(event["requestId"])
            self.saw_sign_in_page |= is_sign_in_url(event["request"]["url"])
            self._note_headers(event | event["request"])

    def _note_headers(self, event: dict[str, Any]) -> None:
        if event["requestId"] in self._documents:
            self.found |= {
                ("token", value)
                for name, value in event["headers"].items()
                if name.lower() not in {"cookie", "referer"} and is_login_header(name.lower())
                if name[0] != ":" and value not in self._given
            }
