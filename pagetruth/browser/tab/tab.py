"""One browser page, in a context of its own."""

import asyncio
import contextlib
import math
import re
from collections.abc import AsyncIterator, Coroutine, Iterable
from typing import Any, NamedTuple, TypeVar

from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.browser.devtools.connection import DevTools
from pagetruth.browser.devtools.errors import DevToolsError, from_browser_error
from pagetruth.browser.devtools.interception import Headers, Interceptors, Paused
from pagetruth.browser.tab.blocker import Blocker
from pagetruth.browser.tab.device import emulate, emulate_region
from pagetruth.browser.tab.documents import DocumentGate
from pagetruth.browser.tab.loading import Loading
from pagetruth.browser.tab.login import send_headers, set_cookies, set_local_storage
from pagetruth.browser.tab.missing import missing_among, named
from pagetruth.browser.tab.parts import Part, Parts
from pagetruth.browser.tab.prefetch import refuse_prefetches
from pagetruth.browser.tab.retrier import Retrier
from pagetruth.browser.tab.scripts import bundle
from pagetruth.browser.tab.target import Target
from pagetruth.browser.tab.transfer import KEPT_BYTES, DocumentTransfer
from pagetruth.browser.tab.world import WALKER, World
from pagetruth.net.addresses import Policy
from pagetruth.net.blocklist import BlockList
from pagetruth.net.connector import Connector
from pagetruth.net.credentials import Credentials, Login
from pagetruth.net.failures import PageError
from pagetruth.net.proxy import PageProxy
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Profile, Viewport

Result = TypeVar("Result")

WINDOW_SIDE = 16
WINDOW_PLACE = {"left": 1, "top": 1}
"""Clear of the pointer, which rests in the screen's corner and would hover what is there. The page
is shifted as far within its window; if none of it is drawn, it gets one frame a second."""
_CLOSE_SECONDS = 10
_ANSWER_SECONDS = 3
_UNSEEN_WORK = re.compile(
    r"(?i:<script[^>]{0,999}\bsrc\b)|\b(import|await|then|Worker|indexedDB|WebSocket|EventSource"
    r"|FileReader|toBlob|postMessage)\b"
)
_STORAGE = "all"


class TabKey(NamedTuple):
    """Only pages that agree in all of this share a tab."""

    viewport: Viewport
    policy: Policy
    profile: Profile | None = None
    credentials: Credentials | None = None
    """Credentials are for one site, so a tab that has any serves no other."""
    login_id: str = ""
    """Tabs with the same one may differ in their cookies, which each page is given anew."""

    def without_cookies(self) -> "TabKey":
        if not (self.login_id and (own := self.credentials)):
            return self
        login = Login((), own.login.origins)
        return self._replace(credentials=Credentials(own.site, own.headers, login))


class Tab(Target):
    cdp: CDPSession
    blocker: Blocker | None

    def __init__(self, cdp: CDPSession, frame_id: str, proxy: PageProxy, key: TabKey) -> None:
        super().__init__(cdp, frame_id, key.viewport)
        self.proxy = proxy
        self.profile = key.profile
        self.credentials = credentials = key.credentials
        self.interceptors = Interceptors(cdp)
        refuse_prefetches(self.interceptors)
        if credentials and credentials.headers:
            send_headers(self.interceptors, credentials)
        self._expect_page()
        self._loss: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        cdp.on("Inspector.targetCrashed", self._crashed)
        cdp.on("Page.javascriptDialogOpening", self._close_dialog)

    @property
    def is_driven(self) -> bool:
        """Whether the user's own steps act on the page before it settles."""
        return False

    @property
    def is_lost(self) -> bool:
        return self._loss.done()

    @property
    def status(self) -> int | None:
        return self.documents.status

    async def secrets(self) -> Iterable[tuple[str, str]]:
        return [*self.credentials.values(), *await super().secrets()] if self.credentials else []

    async def missing_parts(self, top: World) -> list[str]:
        return named(await self._missing(top))

    async def stop_waiting(self, top: World) -> None:
        """Raises PageError if the document is not whole, and ReloadError if that may help."""
        await self.transfer.stop_waiting()
        self.parts.stop_waiting(self.loading.overdue)
        self.retrier.stop_waiting(await self._missing(top))

    def retrying(
        self, url: str, reloads: int, deadline: asyncio.Timeout
    ) -> contextlib.AbstractContextManager[None]:
        """Retry the next page's failed requests. Enter it before `block`."""
        self.loading.deadline = deadline
        if self.is_driven:  # the user's steps must not be repeated, so there is one load only
            self.retrier.expect_faults(url)
        return self.retrier.active(None if self.is_driven else reloads)

    async def prepare(self, chromium_version: str, agent: str) -> None:
        await self._watch_and_emulate(chromium_version, agent)
        if self.profile:
            await emulate_region(self.cdp, self.profile)
        if self.credentials:
            await set_local_storage(self.cdp, self.credentials.login)

    async def block(self, rules: BlockList | None) -> None:
        """Block these trackers on the next page."""
        if rules:
            self.blocker = Blocker(rules, self.frame_id, self.interceptors)
        await self.interceptors.enable()

    async def is_responsive(self) -> bool:
        """Whether the page's thread answers, as it does not in an endless script."""
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                await self.cdp.send("Runtime.evaluate", expression="0")
        except (DevToolsError, TimeoutError):
            return False
        return True

    def serve_next(self, html: str) -> None:
        """The next document is this one, and is not asked of the network."""
        self._serve(html.encode(errors="replace"), {"Content-Type": "text/html; charset=utf-8"})
        self.may_work_unseen = "<script" in html.lower() and bool(_UNSEEN_WORK.search(html))

    async def clear(self) -> None:
        """Leave the frozen page, and forget all that it stored except its cached files."""
        send, origins, documents = self.cdp.send, self.documents.origins, self.loading.documents
        await asyncio.gather(
            send("Runtime.evaluate", expression="name = ''"),
            *map(self._clear_session_storage, origins),
        )
        await send("Page.navigate", url="about:blank")
        self.loading.limit_waiting(math.inf)
        await self.loading.until(lambda: self.loading.documents > documents, math.inf)
        await self.loading.reach("load", math.inf)
        await asyncio.gather(
            send("Network.clearBrowserCookies"),
            *(send("Storage.clearDataForOrigin", origin=o, storageTypes=_STORAGE) for o in origins),
            self.set_frozen(False),
        )
        # Last, since it is refused until the browser's own process has heard of the blank page.
        await send("Page.resetNavigationHistory")
        self.proxy.start_afresh()
        self.loading.close()
        self.documents.close()
        self.transfer.close()
        self.parts.close()
        if self.blocker:
            self.blocker.close()
        self._expect_page()

    async def navigate(self, url: str) -> None:
        if self.credentials:
            await set_cookies(self.cdp, self.credentials.login)
        source = {"referrer": self.referrer} if self.referrer else {}
        # A typed address would get a new process.
        answer = await self.cdp.send("Page.navigate", url=url, transitionType="link", **source)
        self.answered.set()
        if answer.get("isDownload"):
            raise PageError(Reason.NOT_HTML, "a download", self.documents.status)
        if answer.get("errorText"):
            raise from_browser_error(answer["errorText"])

    async def unless_lost(self, work: Coroutine[Any, Any, Result]) -> Result:
        """The result of `work`, unless the page crashes or goes where it may not first."""
        task: asyncio.Future[Result] = asyncio.ensure_future(work)
        try:
            either: list[asyncio.Future[Any]] = [task, self._loss]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if self._loss.done():
                raise self._loss.result()
            return task.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    def lose(self, error: Exception) -> None:
        """Make `unless_lost` raise this error."""
        if not self._loss.done():
            self._loss.set_result(error)

    def _serve(self, content: bytes, headers: Headers) -> None:
        async def answer(paused: Paused) -> None:
            if paused.is_document and paused.event["frameId"] == self.frame_id:
                remove()
                paused.fulfil(content, headers)

        remove = self.interceptors.add(answer)

    async def _missing(self, top: World) -> list[Part]:
        return await missing_among(self.parts, self.cdp, self.proxy, top, self.frame_id)

    async def _watch_and_emulate(self, chromium_version: str, agent: str) -> None:
        cdp = self.cdp
        await asyncio.gather(
            cdp.send("Inspector.enable"),  # tells of a crash that came before the session
            cdp.send("Page.enable"),
            cdp.send(
                "Network.enable", maxTotalBufferSize=KEPT_BYTES, maxResourceBufferSize=KEPT_BYTES
            ),
            cdp.send("Page.setLifecycleEventsEnabled", enabled=True),
            cdp.send(
                "Page.addScriptToEvaluateOnNewDocument",
                source=f"{bundle('page/main.js')}.install()",
            ),
            self.interceptors.enable(),
            emulate(cdp, self.viewport, chromium_version, agent, self.profile),
        )

    async def _clear_session_storage(self, origin: str) -> None:
        storage = {"storageKey": f"{origin}/", "isLocalStorage": False}
        with contextlib.suppress(DevToolsError):  # it only redirected, or its frame has gone
            await self.cdp.send("DOMStorage.clear", storageId=storage)

    def _expect_page(self) -> None:
        self.answered = asyncio.Event()
        self.walker = WALKER
        self.referrer: str | None = None
        self.blocker = None
        self.may_work_unseen = True
        """Its scripts may wait for something that is neither a timer nor a request."""
        self.loading = Loading(self.cdp, self.frame_id)
        self.documents = DocumentGate(self.interceptors, self.frame_id, self.proxy, self.lose)
        self.transfer = DocumentTransfer(self.cdp, self.frame_id, self.lose, self._serve)
        self.parts = Parts(self.cdp, self.frame_id)
        self.retrier = Retrier(
            self.cdp,
            self.frame_id,
            self.interceptors,
            self.loading,
            self.parts,
            self.proxy.connector.limits,
            self.lose,
        )

    async def _close_dialog(self, event: dict[str, Any]) -> None:
        await self.cdp.send("Page.handleJavaScriptDialog", accept=event["type"] == "beforeunload")

    def _crashed(self, event: dict[str, Any]) -> None:
        self.lose(PageError(Reason.BROWSER_CRASH, "the page's process ended"))


@contextlib.asynccontextmanager
async def open_tab(
    devtools: DevTools, connector: Connector, key: TabKey, agent: str
) -> AsyncIterator[Tab]:
    """In a fresh browser context, whose only way out is a proxy of its own."""
    async with PageProxy(connector, key.policy) as proxy, _new_page(devtools, proxy) as target_id:
        tab = Tab(await devtools.attach(target_id), target_id, proxy, key)
        await tab.unless_lost(tab.prepare(devtools.browser.version, agent))
        yield tab


@contextlib.asynccontextmanager
async def _new_page(devtools: DevTools, proxy: PageProxy) -> AsyncIterator[str]:
    # Without the bypass list, Chromium would reach loopback directly.
    context = await devtools.send(
        "Target.createBrowserContext", proxyServer=proxy.url, proxyBypassList="<-loopback>"
    )
    try:
        await devtools.send("Browser.setDownloadBehavior", behavior="deny", **context)
        # The page believes in its viewport, but until the screenshot only this much is drawn.
        target = await devtools.send(
            "Target.createTarget",
            url="about:blank",
            **WINDOW_PLACE,
            width=WINDOW_SIDE,
            height=WINDOW_SIDE,
            **context,
        )
        yield target["targetId"]
    finally:
        with contextlib.suppress(DevToolsError, TimeoutError):
            closing = devtools.send("Target.disposeBrowserContext", **context)
            await asyncio.wait_for(closing, _CLOSE_SECONDS)
