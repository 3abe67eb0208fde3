"""scrapy-playwright's download handler, made to return captures within a hard deadline."""

import asyncio
import contextlib
import logging
from typing import Self, cast
from weakref import WeakKeyDictionary

from playwright.async_api import Error as PlaywrightError
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from crawler.browser.capture import capture_page
from crawler.browser.devtools import DevTools, DevToolsError
from crawler.browser.launch import launch_options
from crawler.browser.tab import open_tab
from crawler.failures import PageError, from_browser_error
from crawler.messages import LEASE, REDIRECT_CHECK, CaptureResponse
from crawler.run import run_of
from crawler.viewports import viewport_named
from pagestore.errors import PagetruthError
from pagestore.outcomes import Reason

logger = logging.getLogger(__name__)

_handlers: WeakKeyDictionary[Crawler, "CaptureHandler"] = WeakKeyDictionary()


class CaptureHandler(ScrapyPlaywrightDownloadHandler):
    """The parent class runs Playwright and the browser; this one drives each page.

    The parent's own way with a page has no deadline, and intercepts every request, which
    turns off the cache and costs a quarter of the CPU.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._run = run_of(crawler)
        self._closed = False
        self._devtools: DevTools | None = None
        self._connecting = asyncio.Lock()
        self.config.launch_options = launch_options(self._run.chromium, self.config.launch_options)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        """Scrapy asks once for http and once for https. One browser serves both."""
        if crawler not in _handlers:
            _handlers[crawler] = cls(crawler)
        return cast(Self, _handlers[crawler])

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            _handlers.pop(self._crawler, None)
            await super().close()

    async def _download_request(self, request: Request, spider: Spider | None = None) -> Response:
        devtools = await self._connected()
        lease, config = request.meta[LEASE], self._run.config.capture
        viewport = viewport_named(lease.entry.viewport)
        try:
            async with contextlib.AsyncExitStack() as cleanup, asyncio.timeout(config.deadline):
                opening = open_tab(devtools, viewport, request.meta.get(REDIRECT_CHECK))
                tab = await cleanup.enter_async_context(opening)
                await asyncio.sleep(await asyncio.to_thread(self._run.frontier.book_visit, lease))
                work = capture_page(tab, request.url, lease.entry.id, config, self._run.autoconsent)
                return CaptureResponse(await tab.unless_lost(work))
        except TimeoutError:
            detail = f"not done in PAGE_DEADLINE ({config.deadline:g} s)"
            raise PageError(Reason.TIMEOUT, detail) from None
        except DevToolsError as error:
            raise from_browser_error(str(error)) from error
        except (PageError, PagetruthError):
            raise
        except Exception as error:  # one odd page must not end a crawl of a million
            logger.exception("Could not capture %s", request.url)
            raise PageError(Reason.CAPTURE_ERROR, repr(error)) from error

    async def _connected(self) -> DevTools:
        async with self._connecting:
            if not (self._devtools and self._devtools.browser.is_connected()):
                await self._ensure_browser()
                self._devtools = await DevTools.connect(self.browser)
            return self._devtools

    async def _ensure_browser(self) -> None:
        try:
            await self._maybe_launch_browser()
        except PlaywrightError as error:
            logger.debug("Chromium did not start: %s", error.message)
            causes = [line for line in error.message.splitlines() if "[err]" in line]
            cause = causes[0].partition("[err]")[2] if causes else error.message.splitlines()[0]
            raise PagetruthError(
                f"Chromium ({self._run.chromium}) did not start: {cause.strip()}. "
                "Repair it, or name another with CHROMIUM_PATH."
            ) from error
        self.stats.set_value("pagetruth/chromium_version", self.browser.version)
