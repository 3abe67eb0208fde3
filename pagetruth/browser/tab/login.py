"""Giving a tab a site's cookies, local storage and headers."""

import json

import msgspec

from pagetruth.browser.devtools.cdp import CDPSession, Commands
from pagetruth.browser.devtools.interception import Interceptors, Pattern, Paused
from pagetruth.net.credentials import Cookie, Credentials, Login
from pagetruth.net.urls import BadUrlError, parse_url

ALL_COOKIES = "Network.getAllCookies"
# It runs for each document, and must not undo what an earlier one has changed: a page that drops
# its expired token would otherwise go back and forth between itself and the sign-in page.
_FILL_STORAGE = """if (!frameElement && !navigation.activation?.from)
  for (const [name, value] of %s[origin] ?? [])
    if (localStorage.getItem(name) === null) localStorage.setItem(name, value)"""


async def set_cookies(cdp: CDPSession, login: Login) -> None:
    cookies = [
        msgspec.to_builtins(c) | {"path": c.path} for c in login.cookies if not c.has_expired
    ]
    if cookies:
        await cdp.send("Network.setCookies", cookies=cookies)


async def read_cookies(cdp: Commands, command: str = ALL_COOKIES) -> tuple[Cookie, ...]:
    return msgspec.convert((await cdp.send(command))["cookies"], tuple[Cookie, ...])


def is_of_site(url: str, site: str) -> bool:
    try:
        return parse_url("/".join(url.split("/")[:3])).site == site  # the whole may be too long
    except BadUrlError:
        return False


async def set_local_storage(cdp: CDPSession, login: Login) -> None:
    items = {o.origin: [(i.name, i.value) for i in o.local_storage] for o in login.origins}
    if items:
        source = _FILL_STORAGE % json.dumps(items)
        await cdp.send("Page.addScriptToEvaluateOnNewDocument", source=source, worldName="login")


def send_headers(interceptors: Interceptors, credentials: Credentials) -> None:
    """DevTools' own extra headers would go to every host. Each hop of a redirect is asked anew."""

    async def add(paused: Paused) -> None:
        if not paused.is_response and is_of_site(paused.url, credentials.site):
            # An Accept header that is meant for pages would spoil the answers for images.
            paused.add_headers(
                {n: v for n, v in credentials.headers if n != "accept" or paused.is_document}
            )

    interceptors.add(add, Pattern(url=f"*{credentials.site}*"))
