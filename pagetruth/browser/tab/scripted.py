"""A tab that is also a Playwright page, for the user's own code to drive before the capture."""

import asyncio
import contextlib
import inspect
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from playwright.async_api import Browser, Page
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from pagetruth.browser.devtools.connection import DevTools
from pagetruth.browser.devtools.errors import DevToolsError, from_browser_error
from pagetruth.browser.tab.device import user_agent
from pagetruth.browser.tab.step_login import (
    NamedContext,
    Secrets,
    SentSecrets,
    is_sign_in_url,
    session_secrets,
)
from pagetruth.browser.tab.tab import WINDOW_PLACE, Tab, TabKey
from pagetruth.browser.tab.target import Target
from pagetruth.net.credentials import Login
from pagetruth.net.failures import PageError
from pagetruth.net.login.tokens import JWT
from pagetruth.net.proxy import PageProxy
from pagetruth.records.errors import InputError
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Profile
from pagetruth.records.viewports import is_handheld

_LOAD_SECONDS = 10
_CLOSE_SECONDS = 10
_REFUSED_OPTIONS = {
    **dict.fromkeys(
        ("viewport", "no_viewport", "screen", "device_scale_factor", "is_mobile", "has_touch"),
        "give -a viewports",
    ),
    "proxy": "set UPSTREAM_PROXY, which keeps the address guard",
    "user_data_dir": "save the login as a storage_state",
    "java_script_enabled": "settling a page needs scripts",
    "accept_downloads": "downloads are refused",
    "client_certificates": "Playwright would connect past the address guard",
}

Step = Callable[[Page], Awaitable[object]]


@dataclass
class PageScript:
    """What is to be done with the Playwright page."""

    context_options: dict[str, Any] = field(default_factory=dict, repr=False)
    before: list[Step] = field(default_factory=list)
    goto_options: dict[str, Any] = field(default_factory=dict)
    after: list[Step] = field(default_factory=list)
    init: list[Step] = field(default_factory=list)
    """The user's own steps that follow `before`. They may sign in."""
    context: NamedContext | None = None
    signs_in: Literal["before", "after"] | None = None
    """Set by the tab, if the steps try to sign in before or after the page loads."""

    @property
    def has_login(self) -> bool:
        return bool(self.signs_in or (self.context and self.context.marker.exists()))


def check_context_options(options: Mapping[str, object], source: str) -> None:
    known = inspect.signature(Browser.new_context).parameters
    for name in options:
        if name in _REFUSED_OPTIONS or name not in known:
            remedy = _REFUSED_OPTIONS.get(name, "Playwright has no such option")
            raise InputError(f"The option {name} of {source} is not supported: {remedy}.")


class ScriptedTab(Tab):
    page: Page
    script: PageScript
    sent: SentSecrets
    _gained: Secrets | None = None
    """The secrets of a login that the steps have made."""

    @property
    def is_driven(self) -> bool:
        return bool(self.script.after) or self._gained is not None

    async def secrets(self) -> Iterable[tuple[str, str]]:
        given = await super().secrets()
        if self._gained is None:
            return given
        cookies = await Target.secrets(self)
        return [*given, *self._gained, *cookies, *await session_secrets(self.cdp)]

    async def prepare(self, chromium_version: str, agent: str) -> None:
        """Playwright has set the login and region. Our screenshots need the device set here too."""
        await self._watch_and_emulate(chromium_version, agent)

    async def navigate(self, url: str) -> None:
        given = dict(self.credentials.headers).values() if self.credentials else ()
        script = self.script
        sent = self.sent = SentSecrets(self.cdp, self.frame_id, given)
        basic = script.context_options.get("http_credentials")
        gained = {("password", basic.get("password", ""))} if basic else set()
        with _explained():
            gained |= await self._run(script.before + script.init, bool(script.init))
            try:
                usual: dict[str, Any] = {"wait_until": "commit", "referer": self.referrer}
                await self.page.goto(url, **usual | script.goto_options)
                self.answered.set()
                await self.loading.reach("load", _LOAD_SECONDS)
            finally:  # a refused login may fail the load
                if gained or sent.found:
                    script.signs_in = "before"
            self.stopwatch.lap("load")
            if script.init:  # an init script acts only now
                gained |= {s for s in await self._session_secrets() if s[0] == "token"}
                if any(JWT.search(value) for _, value in gained):
                    script.signs_in = "before"
            try:
                late = await self._run(script.after, bool(script.after), waits=True)
            finally:
                if sent.found:
                    script.signs_in = script.signs_in or "after"
            self.stopwatch.lap("page_methods")
        # Anonymous visitors get session cookies too, so a new one alone is no attempt to sign in.
        if late and sent.saw_sign_in_page and not is_sign_in_url(self.page.url):
            script.signs_in = script.signs_in or "after"
        if gained := gained | late | sent.found:
            self._gained = gained
            self.profile = msgspec.structs.replace(self.profile or Profile(), login=True)

    async def _run(self, steps: list[Step], may_sign_in: bool, waits: bool = False) -> Secrets:
        """Returns the session cookies and tokens that came of them."""
        earlier = await self._session_secrets() if may_sign_in else set()
        for step in steps:
            await step(self.page)
            if waits:
                await self.loading.reach("load", _LOAD_SECONDS)
        return await self._session_secrets() - earlier if may_sign_in else set()

    async def _session_secrets(self) -> Secrets:
        try:
            return await session_secrets(self.cdp)
        except DevToolsError:  # the page is being replaced
            await self.loading.reach("load", _LOAD_SECONDS)
            return await session_secrets(self.cdp)

    async def _close_dialog(self, event: dict[str, Any]) -> None:
        """Playwright closes dialogs, unless the user listens for them."""


@contextlib.asynccontextmanager
async def open_scripted_tab(
    devtools: DevTools, proxy: PageProxy, key: TabKey, agent: str, script: PageScript
) -> AsyncIterator[ScriptedTab]:
    version, named = devtools.browser.version, script.context
    sign_ins = named.sign_ins if named else 0
    with _explained():
        options = _context_options(proxy, key, user_agent(key.viewport, version, agent))
        context = await devtools.browser.new_context(**script.context_options | options)
    try:
        with _explained():
            context.set_default_navigation_timeout(0)  # the page's deadline bounds it
            page = await context.new_page()
            own = await context.new_cdp_session(page)
            target = (await own.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
            await own.detach()
        window = (await devtools.send("Browser.getWindowForTarget", targetId=target))["windowId"]
        await devtools.send("Browser.setWindowBounds", windowId=window, bounds=WINDOW_PLACE)
        cdp = await devtools.attach(target)
        tab = ScriptedTab(cdp, target, proxy, key)
        tab.page, tab.script = page, script
        await tab.unless_lost(tab.prepare(version, agent))
        yield tab
        if named:
            with contextlib.suppress(Exception):  # as in _briefly
                state = await asyncio.wait_for(context.storage_state(), _CLOSE_SECONDS)
                # A callback that was given the page may have posted a password since.
                has_signed_in = bool(script.signs_in or tab.sent.found)
                named.keep(Login.read(state, "The context's state"), sign_ins, has_signed_in)
    finally:
        await _briefly(context.close())


def _context_options(proxy: PageProxy, key: TabKey, usual_agent: str) -> dict[str, Any]:
    viewport, profile = key.viewport, key.profile or Profile()
    login = key.credentials.login if key.credentials else Login()
    cookies = [{"path": "/", **msgspec.to_builtins(cookie)} for cookie in login.cookies]
    return {
        "proxy": {"server": proxy.url, "bypass": "<-loopback>"},
        "accept_downloads": False,
        "viewport": {"width": viewport.width, "height": viewport.height},
        "device_scale_factor": viewport.scale,
        "is_mobile": is_handheld(viewport),
        "has_touch": is_handheld(viewport),
        "user_agent": profile.user_agent or usual_agent,
        "locale": profile.locale,
        "timezone_id": profile.timezone,
        "color_scheme": profile.color_scheme,
        "storage_state": {
            "cookies": cookies,
            "origins": json.loads(msgspec.json.encode(login.origins)),
        },
    }


async def _briefly(closing: Awaitable[None]) -> None:
    with contextlib.suppress(Exception):  # Playwright raises a plain one once its driver is gone
        await asyncio.wait_for(closing, _CLOSE_SECONDS)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except PlaywrightTimeoutError as error:
        raise PageError(Reason.TIMEOUT, error.message) from None
    except PlaywrightError as error:
        raise from_browser_error(error.message) from None
