"""One browser page and its DevTools session."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Self, TypeVar

from playwright.async_api import BrowserContext, CDPSession, Page

from crawler.browser.documents import DocumentGate
from crawler.browser.traffic import Traffic
from crawler.failures import PageError
from crawler.messages import RedirectCheck
from crawler.viewports import is_handheld
from pagestore.outcomes import Reason
from pagestore.records import Viewport

Result = TypeVar("Result")


class Tab:
    def __init__(
        self,
        page: Page,
        session: CDPSession,
        frame_id: str,
        viewport: Viewport,
        check_redirect: RedirectCheck | None,
    ) -> None:
        self.page = page
        self.session = session
        self.frame_id = frame_id
        self.viewport = viewport
        self.traffic = Traffic(page)
        self.documents = DocumentGate(session, frame_id, check_redirect, self._lose)
        self._loss: asyncio.Future[PageError] = asyncio.get_running_loop().create_future()
        page.on("crash", self._crashed)
        page.on("close", self._crashed)

    @classmethod
    async def open(
        cls, context: BrowserContext, viewport: Viewport, check_redirect: RedirectCheck | None
    ) -> Self:
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]
        tab = cls(page, session, frame["id"], viewport, check_redirect)
        await asyncio.gather(tab._emulate_device(), tab.documents.start())
        return tab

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

    async def _emulate_device(self) -> None:
        # On this session and not through Playwright: a screenshot restores only the emulation
        # of the session that takes it.
        size = {"width": self.viewport.width, "height": self.viewport.height}
        await self.session.send(
            "Emulation.setDeviceMetricsOverride",
            {
                **size,
                "screenWidth": size["width"],
                "screenHeight": size["height"],
                "deviceScaleFactor": self.viewport.scale,
                "mobile": is_handheld(self.viewport),
            },
        )

    def _crashed(self, page: Page) -> None:
        self._lose(PageError(Reason.BROWSER_CRASH, "the page's process ended"))

    def _lose(self, error: PageError) -> None:
        if not self._loss.done():
            self._loss.set_result(error)
