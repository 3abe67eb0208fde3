"""Scrapy's download handler: a request in, the capturer's work out."""

import asyncio
import dataclasses
import functools
import logging
import math
import os
from collections.abc import Callable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from crawler.component import Component
from crawler.config.settings import Config
from crawler.downloader.messages import (
    CLEANUP,
    CRAWL_DELAY,
    IS_STORED,
    CaptureResponse,
    lease_of,
    policy_of,
    wants_browser,
)
from crawler.downloader.plain import download, from_archive, scrapy_headers
from crawler.downloader.tasks import CrawlTasks
from crawler.downloader.visits import Visits
from pagetruth.archives.reading.archive import Archive
from pagetruth.browser.capturer import Capturer, Pacing
from pagetruth.browser.login.checker import LoginChecker
from pagetruth.browser.states.claims import Claims
from pagetruth.browser.states.site_claims import SiteClaims
from pagetruth.frontier import Entry, HostPacing, Lease, Rules
from pagetruth.frontier.pacing import RedirectPacing, host_delay, rest_for_parts
from pagetruth.net.client import HttpClient
from pagetruth.net.connector import Connector
from pagetruth.net.failures import PageError
from pagetruth.net.fetch import USUAL_HEADERS
from pagetruth.net.proxy import MAX_PAGE_BYTES
from pagetruth.net.urls import parse_url
from pagetruth.records.errors import InputError
from pagetruth.records.outcomes import Reason

logger = logging.getLogger("pagetruth.browser")


class CaptureHandler(Component, ScrapyPlaywrightDownloadHandler):
    """The parent class, whose settings it follows, is not used for pages.

    Its own way with a page has no deadline, does not outlive Playwright's driver, and intercepts
    every request, which turns off the cache and costs a quarter of the CPU.
    """

    def __init__(
        self,
        crawler: Crawler,
        *,
        config: Config,
        viewport: str,
        visits: Visits,
        capturer: Capturer,
        logins: LoginChecker,
        claims: SiteClaims,
        tasks: CrawlTasks,
        pacing: HostPacing,
        connector: Connector,
        archive: Archive | None,
        public_headers: dict[str, str],
    ) -> None:
        super().__init__(crawler)
        self._config, self._viewport, self._visits = config, viewport, visits
        self._capturer, self._logins, self._claims = capturer, logins, claims
        self._pacing, self._connector, self._archive = pacing, connector, archive
        self._redirects = RedirectPacing(pacing, config.politeness.delay)
        self._verifies = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._plain_headers = USUAL_HEADERS | {"user-agent": config.plain_agent} | public_headers
        self._tasks = tasks
        self._is_closed = False

    async def download_request(self, request: Request) -> Response:
        async with self._tasks.turn():
            return await self._download(request)

    async def _download(self, request: Request) -> Response:
        lease = lease_of(request) or Lease.local(
            Entry.listed(parse_url(request.url), self._viewport, Rules())
        )
        delay = max(self._config.politeness.delay, request.meta.get(CRAWL_DELAY, 0))
        pacing = functools.partial(host_delay, self._pacing, lease, delay)
        if not lease_of(request):  # nobody would try it again later
            pacing = functools.partial(pacing, longest_wait=math.inf)
        if wants_browser(request):
            return await self._capture(request, lease, pacing)
        if self._archive:
            return await from_archive(request, self._archive)
        policy = policy_of(request, self._config.allowed_networks)
        limit = request.meta.get("download_maxsize") or MAX_PAGE_BYTES
        client = HttpClient(self._connector, policy, limit, self._verifies)
        async with pacing(asyncio.Event()):
            return await download(request, client, self._plain_headers)

    async def close(self) -> None:
        if not self._is_closed:  # Scrapy closes it for http and for https
            self._is_closed = True
            await self._capturer.close()
            await super().close()

    async def _launch(self) -> None:
        """The one private name of scrapy-playwright. The first page starts the browser instead."""
        if os.geteuid() == 0:
            logger.warning("Running as root, so pages run without Chromium's sandbox.")

    async def _capture(self, request: Request, lease: Lease, pacing: Pacing) -> Response:
        try:
            visit = self._visits.for_request(request, lease.entry)
        except InputError as refusal:
            logger.error("%s %s", request.url, refusal)
            raise PageError(Reason.COMPONENT_ERROR, str(refusal)) from None
        visit.pacing, visit.deadline = pacing, request.meta.get("download_timeout")
        if visit.states and visit.states.kinds:
            visit.claims = await self._claims.for_page(lease.entry)
        visit.stopwatch.lap("queue")
        try:
            async with self._redirects.paced(
                lease, parse_url(request.url), visit.check_redirect
            ) as turns:
                paced = dataclasses.replace(
                    visit, check_redirect=turns.before_redirect, on_answer=turns.answered
                )
                captured = await self._logins.capture(paced, lease)
        except BaseException:
            await visit.claims.withdraw()
            raise
        finally:
            if version := self._capturer.chromium_version:
                self.stats.set_value("pagetruth/chromium_version", version)
        await visit.claims.finish()
        if is_stored := request.meta.get(IS_STORED):
            request.meta[CLEANUP].push_async_callback(_withdraw_unless, is_stored, visit.claims)
        await rest_for_parts(self._pacing, lease, captured.pause)
        capture = captured.capture
        if visit.states and visit.states.tasks:
            capture = await self._tasks.add_to(capture, visit, lease.entry)
        request.meta["download_latency"] = visit.stopwatch.seconds["load"]
        pairs = [(n, v) for n, values in captured.headers.items() for v in values.split("\n")]
        return CaptureResponse(capture, headers=scrapy_headers(pairs), request=request)


async def _withdraw_unless(is_stored: Callable[[], bool], claims: Claims) -> None:
    """A captured page may yet be dropped, for example as the duplicate that it redirects to."""
    if not is_stored():
        await claims.withdraw()
