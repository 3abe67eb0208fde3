"""One browser page, in a context of its own."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Coroutine
from typing import Any, TypeVar

from crawler.browser.device import emulate
from crawler.browser.devtools import DevTools, DevToolsError, Session
from crawler.browser.documents import DocumentGate
from crawler.browser.loading import Loading
from crawler.browser.scripts import bundle
from crawler.browser.world import World
from crawler.failures import PageError, from_browser_error
from crawler.network.proxy import PageProxy
from pagestore.outcomes import Reason
from pagestore.records import Viewport

Result = TypeVar("Result")

MAX_FRAMES = 50
_CLOSE_SECONDS = 10
_STORAGE = "local_storage,indexeddb,service_workers,cache_storage,file_systems"


class Tab:
    def __init__(
        self,
        session: Session,
        frame_id: str,
        proxy: PageProxy,
        viewport: Viewport,
    ) -> None:
        self.session = session
        self.frame_id = frame_id
        self.proxy = proxy
        self.viewport = viewport
        self._expect_page()
        self._loss: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        session.on("Inspector.targetCrashed", self._crashed)
        session.on("Page.javascriptDialogOpening", self._close_dialog)

    @property
    def is_lost(self) -> bool:
        return self._loss.done()

    async def prepare(self, chromium_version: str, agent: str) -> None:
        session = self.session
        await asyncio.gather(
            session.send("Inspector.enable"),  # tells of a crash that came before the session
            session.send("Page.enable"),
            session.send("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0),
            session.send("Page.setLifecycleEventsEnabled", enabled=True),
            session.send(
                "Page.addScriptToEvaluateOnNewDocument",
                source=f"{bundle('clock.js')}.installClock()",
            ),
            emulate(session, self.viewport, chromium_version, agent),
            self.documents.start(),
        )

    async def clear(self) -> None:
        """Leave the frozen page, and forget all that it stored except its cached files."""
        send, origins, documents = self.session.send, self.documents.origins, self.loading.documents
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
        self._expect_page()

    async def navigate(self, url: str) -> None:
        # A typed address would get a new process.
        answer = await self.session.send("Page.navigate", url=url, transitionType="link")
        self.answered.set()
        if answer.get("isDownload"):
            raise PageError(Reason.NOT_HTML, "a download", self.documents.status)
        if answer.get("errorText"):
            raise from_browser_error(answer["errorText"])

    async def frame_worlds(self) -> dict[str, World]:
        """A world in each frame below the top one, outermost first."""
        trees = [(await self.session.send("Page.getFrameTree"))["frameTree"]]
        for tree in trees:
            trees += tree.get("childFrames", [])
        worlds = {}
        for frame in (tree["frame"] for tree in trees[1 : MAX_FRAMES + 1]):
            with contextlib.suppress(DevToolsError):  # frames come and go
                worlds[frame["id"]] = await World.enter(self.session, frame["id"])
        return worlds

    async def set_frozen(self, frozen: bool) -> None:
        await asyncio.gather(
            self.session.send("Emulation.setScriptExecutionDisabled", value=frozen),
            self.session.send("Animation.setPlaybackRate", playbackRate=int(not frozen)),
        )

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

    async def _clear_session_storage(self, origin: str) -> None:
        storage = {"storageKey": f"{origin}/", "isLocalStorage": False}
        with contextlib.suppress(DevToolsError):  # it only redirected, or its frame has gone
            await self.session.send("DOMStorage.clear", storageId=storage)

    def _expect_page(self) -> None:
        self.answered = asyncio.Event()
        self.loading = Loading(self.session, self.frame_id)
        self.documents = DocumentGate(self.session, self.frame_id, self.proxy, self._lose)

    async def _close_dialog(self, event: dict[str, Any]) -> None:
        await self.session.send(
            "Page.handleJavaScriptDialog", accept=event["type"] == "beforeunload"
        )

    def _crashed(self, event: dict[str, Any]) -> None:
        self._lose(PageError(Reason.BROWSER_CRASH, "the page's process ended"))

    def _lose(self, error: Exception) -> None:
        if not self._loss.done():
            self._loss.set_result(error)


@contextlib.asynccontextmanager
async def open_tab(
    devtools: DevTools,
    proxy: PageProxy,
    viewport: Viewport,
    agent: str,
) -> AsyncIterator[Tab]:
    # Without the bypass list, Chromium would reach loopback directly.
    context = await devtools.send(
        "Target.createBrowserContext", proxyServer=proxy.url, proxyBypassList="<-loopback>"
    )
    try:
        await devtools.send("Browser.setDownloadBehavior", behavior="deny", **context)
        # The page believes in its viewport, but until the screenshot only this much is drawn.
        target = await devtools.send(
            "Target.createTarget", url="about:blank", width=16, height=16, **context
        )
        session = await devtools.attach(target["targetId"])
        tab = Tab(session, target["targetId"], proxy, viewport)
        await tab.unless_lost(tab.prepare(devtools.browser.version, agent))
        yield tab
    finally:
        with contextlib.suppress(DevToolsError, TimeoutError):
            closing = devtools.send("Target.disposeBrowserContext", **context)
            await asyncio.wait_for(closing, _CLOSE_SECONDS)
