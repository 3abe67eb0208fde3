"""scrapy-playwright's download handler, made to return captures within a hard deadline."""

import logging
import os
from collections import Counter
from typing import Self, cast
from weakref import WeakKeyDictionary

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from crawler.browser.capture import capture_page
from crawler.browser.devtools import DevToolsError
from crawler.browser.instance import Instance
from crawler.browser.launch import launch_options
from crawler.browser.studio import Studio
from crawler.browser.supervisor import Supervisor
from crawler.browser.tabs import Purpose, Tabs
from crawler.failures import NotNowError, PageError, from_browser_error
from crawler.messages import CRAWL_DELAY, LEASE, REDIRECT_CHECK, ROW_ID, CaptureResponse
from crawler.run import run_of
from crawler.turns import host_turn
from crawler.urls import parse_address
from crawler.viewports import viewport_named
from pagestore.captures import Capture
from pagestore.errors import PagetruthError
from pagestore.outcomes import Reason

logger = logging.getLogger("pagetruth.browser")

_LOSSES_BEFORE_ALONE = 2
"""A page on its own holds up all others, and one loss is most often no page's doing."""
_handlers: WeakKeyDictionary[Crawler, "CaptureHandler"] = WeakKeyDictionary()


class CaptureHandler(ScrapyPlaywrightDownloadHandler):
    """The parent class brings the settings and the browser; this one drives each page.

    The parent's own way with a page has no deadline, does not outlive Playwright's driver, and
    intercepts every request, which turns off the cache and costs a quarter of the CPU.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._run = run_of(crawler)
        self._closed = False
        self._studio = Studio()
        self._tabs = Tabs(
            self._run.connector, self._run.config.capture.agent, self._run.hosts_in_hand
        )
        self._losses = Counter[str]()
        """How many browsers were lost while each page was open."""
        config = self._run.config
        self.config.launch_options = launch_options(
            self._run.chromium, self.config.launch_options, config.sandbox and os.geteuid() != 0
        )
        self._supervisor = Supervisor(
            lambda: Instance(self.browser_provider_cls, self.config, config.memory_limit_mb << 20)
        )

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
            await self._tabs.close()
            await self._supervisor.close()
            await super().close()

    async def _launch(self) -> None:
        """The supervisor does, when the first page needs a browser."""
        if os.geteuid() == 0:
            logger.warning("Running as root, so pages run without Chromium's sandbox.")

    async def _download_request(self, request: Request, spider: Spider | None = None) -> Response:
        page_id = request.meta[LEASE].entry.id
        losses = self._losses.pop(page_id, 0)
        alone = losses >= _LOSSES_BEFORE_ALONE
        async with self._supervisor.browser(alone) as instance:
            self.stats.set_value("pagetruth/chromium_version", instance.devtools.browser.version)
            try:
                return CaptureResponse(await self._capture(instance, request))
            except PageError as error:
                if error.reason is Reason.BROWSER_CRASH and instance.memory.claim_killed_hog():
                    detail = f"over PAGE_MEMORY_LIMIT ({self._run.config.memory_limit_mb} MB)"
                    raise PageError(Reason.TOO_LARGE, detail) from None
                if await instance.is_alive():
                    raise
                self._losses[page_id] = losses + 1
                if alone:
                    raise PageError(
                        Reason.BROWSER_CRASH, "the browser ended on this page"
                    ) from None
                raise NotNowError from None

    async def _capture(self, instance: Instance, request: Request) -> Capture:
        run, lease, config = self._run, request.meta[LEASE], self._run.config.capture
        address, viewport = parse_address(request.url), viewport_named(lease.entry.viewport)
        purpose = Purpose(viewport, run.policy_for(lease.entry, address))
        delay = max(run.config.politeness.delay, request.meta.get(CRAWL_DELAY, 0))
        try:
            async with (
                self._tabs.borrow(instance.devtools, address.host, purpose, config.deadline) as tab,
                host_turn(run.frontier, lease, delay, tab.answered),
            ):
                tab.documents.check_redirect = request.meta.get(REDIRECT_CHECK)
                name, addon = request.meta[ROW_ID], run.autoconsent
                work = capture_page(tab, request.url, name, config, addon, self._studio)
                return await tab.unless_lost(work)
        except TimeoutError:
            detail = f"not done in PAGE_DEADLINE ({config.deadline:g} s)"
            raise PageError(Reason.TIMEOUT, detail) from None
        except DevToolsError as error:
            raise from_browser_error(str(error)) from error
        except (PageError, NotNowError, PagetruthError):
            raise
        except Exception as error:  # one odd page must not end a crawl of a million
            logger.exception("Could not capture %s", request.url)
            raise PageError(Reason.CAPTURE_ERROR, repr(error)) from error
