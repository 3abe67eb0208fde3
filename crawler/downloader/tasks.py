"""A crawl's trajectories: its rules for their page loads, and its disposable application."""

import asyncio
import functools
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass

from crawler.config.arguments import Arguments
from pagetruth.browser.visit import Visit
from pagetruth.frontier import Entry, HostPacing
from pagetruth.frontier.pacing import file_delay
from pagetruth.net.addresses import Policy
from pagetruth.net.failures import PageError
from pagetruth.net.politeness.forgotten import Forgotten
from pagetruth.net.politeness.robots import Robots
from pagetruth.net.urls import PageUrl, parse_url
from pagetruth.net.urls.scope import Scope
from pagetruth.records.errors import InputError
from pagetruth.records.outcomes import Reason
from pagetruth.seeds import SeedList
from pagetruth.seeds.sitemaps import is_on_the_web
from pagetruth.store.captures import Capture
from pagetruth.tasks.disposable import Disposable
from pagetruth.tasks.live import Trajectories
from pagetruth.tasks.site_rules import SiteRules


@dataclass(eq=False)
class CrawlTasks:
    trajectories: Trajectories
    robots: Robots
    forgotten: Forgotten
    scope: Scope
    pacing: HostPacing
    delay: float
    dropped: Counter[str]
    """The run's, by reason."""

    def turn(self) -> AbstractAsyncContextManager[None]:
        """Every download takes it, so that none overlaps with a reset."""
        disposable = self.trajectories.disposable
        return disposable.turn() if disposable else nullcontext()

    async def add_to(self, page: Capture, visit: Visit, entry: Entry) -> Capture:
        check = functools.partial(self._check, visit.key.policy)
        scopes = entry.rules.scope, Scope(deny=self.scope.deny)
        rules = SiteRules(page.record, check, scopes, self._pace)
        if entry.depth and not (
            rules.home.site == entry.address.site and entry.rules.scope.holds(rules.home)
        ):
            return page  # the link has led out of the crawl, and the spider will drop it
        page = await self.trajectories.add_to(page, visit, rules)
        self.dropped |= Counter({str(why): n for why, n in self.trajectories.dropped.items()})
        return page

    async def _check(self, policy: Policy, page: PageUrl) -> float:
        if await self.forgotten.covering(page.hostname):
            raise PageError(Reason.FORGOTTEN)
        return await self.robots.check(policy, page)

    def _pace(
        self, asked: float, page: PageUrl, answered: asyncio.Event
    ) -> AbstractAsyncContextManager[None]:
        return file_delay(self.pacing, max(self.delay, asked), page, answered)


def open_disposable(arguments: Arguments) -> Disposable | None:
    if not arguments.is_disposable:
        return None
    if not (listed := list(_listed(arguments))):
        raise InputError("-a disposable needs -a url or -a csv, to list the application's origins.")
    return Disposable(listed, arguments.reset)


def _listed(arguments: Arguments) -> Iterator[PageUrl]:
    """Not what the frontier, the drop folder or the HTTP API brings."""
    yield from filter(None, [arguments.url, *arguments.start_urls])
    yield from map(parse_url, filter(is_on_the_web, arguments.sitemaps))
    if arguments.csv:
        seeds = SeedList(arguments.csv, arguments.seed_options)
        yield from (seed for seed in seeds if isinstance(seed, PageUrl))
