"""Using a login for a file that is fetched without the browser, such as a sitemap."""

import contextlib
import time
from collections.abc import AsyncIterator
from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]

import msgspec

from pagetruth.net.client import HttpResponse
from pagetruth.net.credentials import Cookie, Credentials
from pagetruth.net.login.changes import LoginChanges
from pagetruth.net.login.shared import SharedLogin
from pagetruth.net.login.signs import leads_to
from pagetruth.net.login.words import is_sign_in_address
from pagetruth.net.urls import PageUrl, is_ip_address
from pagetruth.records.errors import PagetruthError


class SignedOutError(PagetruthError):
    """The site withheld a file because the login has expired or was rejected."""


class FileLogin:
    def __init__(self, given: Credentials | None, shared: SharedLogin | None) -> None:
        self._given = given
        self._shared = shared
        self._first: PageUrl | None = None

    def headers_for(self, page: PageUrl) -> dict[str, str]:
        return self._current(self._given).headers_for(page) if self._given else {}

    def note(self, page: PageUrl, answer: HttpResponse) -> None:
        """Save the response's cookies. Raises SignedOutError if it demands a sign-in."""
        if not self._given:
            return
        if self._shared and page.site == self._given.site:
            sent = parse_ns_headers([v for name, v in answer.headers if name == "set-cookie"])
            cookies = [own for pairs in sent if (own := _cookie(page, pairs)).belongs_to(page)]
            fresh = [cookie for cookie in cookies if not cookie.has_expired]
            login = self._current(self._given).login
            self._shared.add(LoginChanges.between(login, [*login.cookies, *fresh], {}))
        self._first = self._first or page
        was_sent_away = is_sign_in_address(page) and not is_sign_in_address(self._first)
        if answer.status == 401 or was_sent_away:
            sign = "answers HTTP 401" if answer.status == 401 else leads_to(page)
            raise SignedOutError(
                f"The login for {self._given.site} has expired or is not accepted: "
                f"a sitemap {sign}. Renew storage_state or headers, and run the same command."
            )

    def _current(self, given: Credentials) -> Credentials:
        changes = self._shared.read() if self._shared else LoginChanges()
        return msgspec.structs.replace(given, login=changes.applied_to(given.login))


@contextlib.asynccontextmanager
async def login_for_file(given: Credentials | None) -> AsyncIterator[FileLogin]:
    """Lock the login for one fetch, so that no page uses it meanwhile."""
    shared = SharedLogin(given) if given and given.login else None
    async with shared.turn(alone=True) if shared else contextlib.nullcontext():
        yield FileLogin(given, shared)


def _cookie(page: PageUrl, pairs: list[tuple[str, str | None]]) -> Cookie:
    (name, value), given = pairs[0], {key.lower(): text for key, text in pairs[1:]}
    domain = not is_ip_address(page.hostname) and (given.get("domain") or "").lstrip(".").lower()
    expires = float(given.get("expires") or -1)
    with contextlib.suppress(ValueError):
        expires = max(0, time.time() + int(given.get("max-age") or ""))
    return Cookie(
        name,
        value or "",
        f".{domain}" if domain else page.hostname,
        given.get("path") or page.rest.partition("?")[0].rpartition("/")[0] or "/",
        expires,
        http_only="httponly" in given,
        secure="secure" in given,
    )
