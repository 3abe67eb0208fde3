"""Capturing URLs and HTML, with asyncio."""

import asyncio
import functools
import os
from typing import Any, Self, Unpack

import msgspec

from pagetruth.archives.reading.archive import Archive
from pagetruth.browser.build import build_capturer
from pagetruth.browser.capturer import Captured, Visit
from pagetruth.browser.config import capture_config
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.process.launch import Launcher, launch_options
from pagetruth.browser.signed_in import SignedInVisits, has_login
from pagetruth.browser.tab.tab import TabKey
from pagetruth.errors import CaptureError
from pagetruth.net.addresses import Policy, parse_networks
from pagetruth.net.connector import Upstream
from pagetruth.net.failures import DeferPage, PageError
from pagetruth.net.guessing import next_guess
from pagetruth.net.politeness.robots import Robots
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.net.visitor import Visitor
from pagetruth.records.errors import InputError
from pagetruth.records.ids import CaptureId
from pagetruth.records.options.base import declared, parse
from pagetruth.records.options.capture import BrowserOptions, NetworkOptions, ProfileOptions
from pagetruth.records.options.library import (
    CapturerOptions,
    Options,
    PageOptions,
    ViewportOption,
    checked,
)
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import NO_URL, Profile, Viewport
from pagetruth.records.state_options import state_plan
from pagetruth.records.viewports import viewport_named
from pagetruth.store.captures import Capture
from pagetruth.store.shot import Shot
from pagetruth.tasks.live import Trajectories
from pagetruth.tasks.site_rules import SiteRules

MAX_HTML_LENGTH = 50_000_000
_CRASH_RETRIES = 2


class AsyncCapturer:
    """Reuses one browser for many captures. It starts on first use and stops with `close`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._options = given = checked(options, Options)
        self._visitor = Visitor.from_options(given)
        _viewport(given)
        state_plan(given, has_login=self._visitor.has_secrets)
        config = capture_config(**given)
        network, browser = parse(NetworkOptions, given), parse(BrowserOptions, given)
        own = parse(CapturerOptions, given)
        self._networks = parse_networks(network["allowed_networks"])
        chromium = browser["chromium_path"] or os.environ.get("PAGETRUTH_CHROMIUM_PATH", "")
        launch = launch_options(
            find_chromium(chromium),
            dict(own.get("launch_options", {})),
            browser["chromium_sandbox"],
        )
        most, proxy = own["concurrency"], network["upstream_proxy"]
        self._archive = archive = Archive(self._visitor.archive) if self._visitor.archive else None
        if archive:
            archive.log_faults()
        setup = build_capturer(
            config,
            Launcher.plain(launch, browser["page_memory_limit"]),
            hosts_in_hand=lambda: [""] * most,
            upstream=Upstream.parse(proxy) if proxy else None,
            archive=archive,
            user_agent=given.get("user_agent"),
        )
        self._capturer = setup.capturer
        self._signed_in = SignedInVisits(self._capturer)
        self._robots = Robots(
            setup.site_files,
            obeys=network["robotstxt_obey"],
            respects_opt_out=config.respects_opt_out,
        )
        self._trajectories = Trajectories(self._capturer, setup.connector, self._signed_in, config)
        self._slots = asyncio.Semaphore(most)
        self._is_closed = False

    async def capture(self, url: str, **options: Unpack[PageOptions]) -> Shot:
        """A bare domain is also tried with `www.` and over http. Raises CaptureError."""
        listed = page = _parsed(url)
        own = checked(options, PageOptions)
        while True:
            try:
                return await self._capture(page, None, own)
            except CaptureError as failure:
                error, has_secrets = failure.__cause__, self._visitor_for(own).has_secrets
                if not (
                    isinstance(error, PageError)
                    and (guess := next_guess(listed, page, error, has_secrets))
                ):
                    raise
                page = guess

    async def capture_html(
        self, html: str, *, base_url: str = NO_URL, **options: Unpack[PageOptions]
    ) -> Shot:
        """The HTML is shown as if it were at `base_url`, which is not fetched."""
        if not isinstance(html, str) or len(html) > MAX_HTML_LENGTH:
            raise InputError(f"The HTML must be a str of at most {MAX_HTML_LENGTH:,} characters.")
        return await self._capture(_parsed(base_url), html, checked(options, PageOptions))

    async def close(self) -> None:
        self._is_closed = True
        await self._capturer.close()
        if self._archive:
            self._archive.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    def _visitor_for(self, options: dict[str, Any]) -> Visitor:
        if options.keys().isdisjoint(declared(ProfileOptions)):
            return self._visitor
        return Visitor.from_options(self._options | options)

    async def _capture(self, page: PageUrl, html: str | None, options: dict[str, Any]) -> Shot:
        visit = self._visit(page, html, options)
        crashes = 0
        async with self._slots:
            while not self._is_closed:
                try:
                    if html is None:
                        await self._robots.check(visit.key.policy, page)
                    return Shot(await self._with_tasks((await self._load(visit)).capture, visit))
                except DeferPage as deferral:
                    if deferral.pause:  # otherwise the browser was lost, and another will do
                        detail = "robots.txt or tdmrep.json answers with an error"
                        raise CaptureError(page.url, Reason.ROBOTS_UNAVAILABLE, detail) from None
                except PageError as error:
                    if (
                        error.reason is not Reason.BROWSER_CRASH
                        or (crashes := crashes + 1) > _CRASH_RETRIES
                    ):
                        raise CaptureError(
                            page.url, error.reason, error.detail, error.status
                        ) from error
        raise InputError("This Capturer has been closed.")

    async def _with_tasks(self, page: Capture, visit: Visit) -> Capture:
        if not (visit.states and visit.states.tasks):
            return page
        rules = SiteRules(page.record, functools.partial(self._robots.check, visit.key.policy))
        return await self._trajectories.add_to(page, visit, rules)

    async def _load(self, visit: Visit) -> Captured:
        if not has_login(visit):
            return await self._capturer.capture(visit)
        result = await self._signed_in.visit(visit)
        if result.demand:
            detail = f"it {result.demand}. If the login has expired, renew storage_state or headers"
            raise PageError(Reason.SIGNED_OUT, detail)
        return result.captured()

    def _visit(self, page: PageUrl, html: str | None, options: dict[str, Any]) -> Visit:
        given, visitor = self._options | options, self._visitor_for(options)
        viewport, profile = _viewport(given), visitor.profile_for(page)
        if agent := given.get("user_agent"):
            profile = msgspec.structs.replace(profile or Profile(), user_agent=agent)
        visitor.check_account()
        credentials = visitor.credentials_for(page)
        policy = Policy.trusting(self._networks, page)
        source = page.key + (html or "").encode(errors="replace").decode()
        return Visit(
            url=page.url,
            name=CaptureId.of(source, viewport.name, profile.id if profile else "").page,
            key=TabKey(viewport, policy, profile, credentials),
            given=credentials,
            html=html,
            check_redirect=functools.partial(self._robots.check, policy),
            states=state_plan(given, has_login=visitor.has_secrets),
        )


async def capture_async(url: str, **options: Unpack[Options]) -> Shot:
    """Like `capture`."""
    async with AsyncCapturer(**options) as capturer:
        return await capturer.capture(url)


async def capture_html_async(
    html: str, *, base_url: str = NO_URL, **options: Unpack[Options]
) -> Shot:
    """Like `capture_html`."""
    async with AsyncCapturer(**options) as capturer:
        return await capturer.capture_html(html, base_url=base_url)


def _viewport(given: dict[str, Any]) -> Viewport:
    return viewport_named(parse(ViewportOption, given)["viewport"], "viewport")


def _parsed(url: str) -> PageUrl:
    try:
        return parse_url(str(url).strip())
    except BadUrlError as error:
        raise InputError(f"The address {error}") from None
