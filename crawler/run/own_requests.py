"""The requests that a spider or a component makes on its own, with no lease.

A bare one is a URL to crawl, and goes to the frontier. Any other cannot be stored there, so it
stays in this process, and a later run makes it again. All of them pass the guard and robots.txt.
A follow-up is one with a callback that descends from a stored page's `parse_page`.
"""

import asyncio
import dataclasses
import json
from collections import Counter, deque
from collections.abc import Callable, Collection

import msgspec
from scrapy import Request
from scrapy_playwright.page import PageMethod

from crawler.downloader.messages import (
    PARENT_SITE,
    SOURCE,
    TRUSTED_HOST,
    headers_of,
    is_of_listed_site,
    is_trusted,
    wants_browser,
)
from crawler.downloader.page_methods import FEATURES
from crawler.run.attempt import Attempt
from crawler.run.retries import Retry
from pagetruth.browser.login.checker import LoginNeeded
from pagetruth.frontier import Entry, Lease, Plan, Rules
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.net.visitor import Visitor, identity_of
from pagetruth.records.record import Profile

_BARE_META = {"depth", "is_start_request", "playwright", PARENT_SITE, TRUSTED_HOST}
_SHORTEST_PAUSE = 0.5


class OwnRequests:
    """`is_page` tells whether a request's callback is the one that stores a page."""

    def __init__(self, plan: Plan, visitor: Visitor, is_page: Callable[[Request], bool]) -> None:
        self._plan = plan
        self._visitor = visitor
        self._is_page = is_page
        self.seeds: dict[Plan, list[PageUrl]] = {}
        self._plain: deque[Request] = deque()
        self._pages: deque[tuple[Lease, Request]] = deque()
        self._follow_ups: deque[tuple[Lease, Request]] = deque()
        """Those that need the browser."""
        self._in_hand: dict[str, Request] = {}
        """By the tokens of their own leases."""
        self._sources = Counter[str]()
        self._waiting_to_retry = 0
        self._parents: set[str] = set()
        self.pages_left = 0
        """Those to be stored that have no outcome yet."""

    def __bool__(self) -> bool:
        return bool(
            self.seeds or self._plain or self._pages or self._follow_ups or self._waiting_to_retry
        )

    def add(self, request: Request) -> None:
        is_page = self._is_page(request)
        parent = request.meta.pop(SOURCE, None) if is_page else None
        self._count(request, +1)
        try:
            page = parse_url(request.url)
        except BadUrlError:  # the downloader will say so
            self._plain.append(request)
            return
        trusted = is_trusted(request)
        profile = self._visitor.profile_for(page)
        if profile and profile.has_credentials and not is_of_listed_site(request):
            profile = self._visitor.anonymous.profile_for(page)
        if is_page and _is_bare(request):
            # From a callback, it is the callback that chooses the links.
            depth = self._plan.max_depth if request.meta.get("is_start_request") else 0
            plan = dataclasses.replace(
                self._plan,
                max_depth=depth,
                trusts_loopback=trusted,
                rules=Rules(self._plan.rules.scope, profile),
            )
            self.seeds.setdefault(plan, []).append(page)
        elif is_page or wants_browser(request):
            rules = Rules(profile=_with_own_identity(profile, request))
            for viewport in self._plan.viewports if is_page else self._plan.viewports[:1]:
                entry = Entry.listed(page, viewport, rules, trusted)
                lease = Lease.local(dataclasses.replace(entry, states=self._plan.states))
                self._queue(lease, request)
                self.pages_left += is_page
            self._parents.update([parent] if parent else [])
        else:
            self._plain.append(request)

    def has_follow_ups(self, source: str) -> bool:
        """A plain one counts until it is handed to Scrapy, and another until its lease ends."""
        return source in self._sources

    def pop_parent(self, token: str) -> bool:
        """Whether that lease's callback led to pages that the frontier cannot hold."""
        is_parent = token in self._parents
        self._parents.discard(token)
        return is_parent

    def next_plain(self) -> Request | None:
        if not self._plain:
            return None
        self._count(self._plain[0], -1)
        return self._plain.popleft()

    def next_follow_up(self) -> tuple[Lease, Request] | None:
        return self._take(self._follow_ups) if self._follow_ups else None

    def next_page(self, ids_in_hand: Collection[str]) -> tuple[Lease, Request] | None:
        """Two attempts with one id would write to the same files."""
        if self._pages and self._pages[0][0].entry.id not in ids_in_hand:
            return self._take(self._pages)
        return None

    def skip(self, lease: Lease) -> None:
        del self._in_hand[lease.token]
        self.pages_left -= 1

    def ended(self, attempt: Attempt) -> None:
        if request := self._in_hand.pop(attempt.lease.token, None):
            if attempt.retry and not isinstance(attempt.error, LoginNeeded):
                self._retry(attempt.lease, request, attempt.retry)
            else:
                self._count(request, -1)
                self.pages_left -= attempt.wants_row and not attempt.retry

    def _take(self, queue: deque[tuple[Lease, Request]]) -> tuple[Lease, Request]:
        lease, request = queue.popleft()
        self._in_hand[lease.token] = request
        return lease, request

    def _queue(self, lease: Lease, request: Request) -> None:
        (self._follow_ups if SOURCE in request.meta else self._pages).append((lease, request))

    def _count(self, request: Request, change: int) -> None:
        if source := request.meta.get(SOURCE):
            self._sources[source] += change
            if not self._sources[source]:
                del self._sources[source]

    def _retry(self, lease: Lease, request: Request, retry: Retry) -> None:
        def queue() -> None:
            self._waiting_to_retry -= 1
            self._queue(again, request)

        again = dataclasses.replace(
            Lease.local(lease.entry),
            failures=lease.failures + (retry.counts_as == "failure"),
            crashes=lease.crashes + (retry.counts_as == "crash"),
        )
        self._waiting_to_retry += 1
        asyncio.get_running_loop().call_later(max(retry.pause, _SHORTEST_PAUSE), queue)


def _with_own_identity(profile: Profile | None, request: Request) -> Profile | None:
    """What is done to a page is part of its identity, so one URL can give several captures."""
    own = [request.meta.get(key) for key in FEATURES if key != "playwright_include_page"]
    own += [_own_headers(request), request.cookies]
    if not any(own):
        return profile
    identity = identity_of([profile, json.dumps(own, default=_described)])
    return msgspec.structs.replace(profile or Profile(), id=identity)


def _is_bare(request: Request) -> bool:
    extras = (
        request.errback,
        request.cookies,
        request.body,
        request.cb_kwargs,
        _own_headers(request),
    )
    return request.method == "GET" and not any(extras) and _BARE_META.issuperset(request.meta)


def _own_headers(request: Request) -> dict[str, str]:
    return {n: v for n, v in headers_of(request).items() if n != "referer"}


def _described(value: object) -> object:
    """The same in every run, which the repr of a function is not."""
    if isinstance(value, PageMethod):
        return [value.method, value.args, value.kwargs]
    return getattr(value, "__qualname__", None) or str(value)
