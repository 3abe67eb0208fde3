"""Telling whether the user's own Playwright code has signed a page in."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl

from pagetruth.browser.devtools.cdp import CDPSession, Commands
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.login import ALL_COOKIES, read_cookies
from pagetruth.net.login.tokens import is_login_header, is_session_cookie, tokens_in

Secrets = set[tuple[str, str]]
_PASSWORD = re.compile(r"pass|pwd", re.IGNORECASE)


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
    """The passwords that a page posts, and the headers that sign in its main document."""

    def __init__(self, cdp: CDPSession, frame_id: str) -> None:
        self.found: Secrets = set()
        self._frame_id = frame_id
        self._documents: set[str] = set()
        cdp.on("Network.requestWillBeSent", self._note_request)
        cdp.on("Network.requestWillBeSentExtraInfo", self._note_headers)

    def _note_request(self, event: dict[str, Any]) -> None:
        fields = _fields_of(event["request"].get("postData", ""))
        self.found |= {("password", text) for name, text in fields if _PASSWORD.search(name)}
        if event.get("type") == "Document" and event.get("frameId") == self._frame_id:
            self._documents.add(event["requestId"])
            self._note_headers(event | event["request"])

    def _note_headers(self, event: dict[str, Any]) -> None:
        if event["requestId"] in self._documents:
            self.found |= {
                ("token", value)
                for name, value in event["headers"].items()
                if name.lower() not in {"cookie", "referer"} and is_login_header(name.lower())
                if name[0] != ":"
            }


def _fields_of(body: str) -> Iterator[tuple[str, str]]:
    try:
        fields = json.loads(body).items()
    except (ValueError, AttributeError, RecursionError):
        fields = parse_qsl(body)
    return ((name, text) for name, text in fields if text and isinstance(text, str))
