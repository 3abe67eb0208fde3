"""Filling the frontier from what a run was given."""

import asyncio
import contextlib
import dataclasses
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from crawler.config.arguments import Arguments
from crawler.run.control import RunControl
from crawler.run.outages import Outages
from crawler.run.stats import RunStats
from pagetruth.archives.reading.archive import Archive
from pagetruth.frontier import Frontier, Plan, Rules
from pagetruth.net.login.files import SignedOutError
from pagetruth.net.urls import BadUrlError, PageUrl, Seed, columns_of, parse_url
from pagetruth.net.visitor import Visitor
from pagetruth.records.errors import InputError
from pagetruth.records.ids import CaptureId, page_hash
from pagetruth.records.record import Profile
from pagetruth.seeds import Rejection, SeedList
from pagetruth.seeds.drop_folder import FOLDER
from pagetruth.seeds.sitemap_fetcher import SitemapFetcher
from pagetruth.seeds.sitemaps import SitemapError, is_on_the_web
from pagetruth.store.uris import scheme_of

logger = logging.getLogger("pagetruth.seeds")

Batches = Iterator[Sequence[PageUrl | Rejection]]
_REFRESH_BATCH = 5000
_SITEMAPS_AT_ONCE = 8


@dataclass(eq=False, kw_only=True)
class Seeder:
    arguments: Arguments
    seeds: SeedList | None
    visitor: Visitor
    frontier: Frontier
    sitemaps: SitemapFetcher
    stats: RunStats
    control: RunControl
    outages: Outages
    stale_before: float
    archive: Archive | None = None

    def __post_init__(self) -> None:
        self.done = asyncio.Event()
        self._has_used_login = False

    async def seed(self) -> None:
        """The scheduler draws on the frontier from the first batch on."""
        try:
            if not self.arguments.is_helper:
                await self._seed()
        except Exception as error:
            self.control.abort(error)
        finally:
            self.control.seeding = False
            self.done.set()

    async def queue_batches(
        self, batches: Batches, plan: Plan, stats: RunStats, listed: set[str] | None = None
    ) -> bool:
        """False if the run was stopped first. The pages' hashes are added to `listed`."""
        while batch := await asyncio.to_thread(next, batches, None):
            if self.control.is_stopping:
                return False
            pages = [seed for seed in batch if isinstance(seed, PageUrl)]
            await self.add(pages, plan, listed)
            stats.count_seeds(len(pages), [seed for seed in batch if isinstance(seed, Rejection)])
            if self.arguments.finds_sitemaps:
                await self._queue_their_sitemaps(pages, plan, listed)
        return True

    async def add(self, pages: list[PageUrl], plan: Plan, listed: set[str] | None = None) -> None:
        await self.outages.call_at_length(self._add, pages, plan, listed)

    async def _seed(self) -> None:
        arguments, seeds, plan = self.arguments, self.seeds, self.arguments.plan
        trusting = dataclasses.replace(plan, trusts_loopback=True)
        listed = set[str]() if self.stale_before and arguments.has_seeds else None
        await self.outages.call_at_length(self.frontier.resume_postponed)
        if named := [*filter(None, [arguments.url]), *arguments.start_urls]:
            await self.queue_batches(iter([named]), trusting, self.stats, listed)
        if seeds:
            own = trusting if _is_users_own(seeds.uri) else plan
            if (
                await self.queue_batches(seeds.batches(), own, self.stats, listed)
                and not self.stats.listed
            ):
                raise InputError(f"The seed list {seeds.uri} has no address to crawl.")
        if self.archive and not arguments.has_urls:
            scope = plan.rules.scope
            found = ([p for p in batch if scope.holds(p)] for batch in self.archive.pages())
            await self.queue_batches(filter(None, found), plan, self.stats, listed)
        for source in arguments.sitemaps:
            await self._queue_sitemap(
                source, plan if scheme_of(source) == "s3" else trusting, listed
            )
        if self.stale_before:
            await self.outages.call_at_length(self._queue_due, listed)
        if self.visitor.login and self.stats.listed and not self._has_used_login:
            logger.warning("The saved login holds nothing for any listed site, so it is not used.")

    def _add(self, pages: list[PageUrl], plan: Plan, listed: set[str] | None) -> None:
        by_profile: dict[Profile | None, list[PageUrl]] = {}
        for page in pages:
            by_profile.setdefault(self.visitor.profile_for(page), []).append(page)
        for profile, own in by_profile.items():
            self.frontier.add(
                own, dataclasses.replace(plan, rules=Rules(plan.rules.scope, profile))
            )
            self._has_used_login |= bool(profile and profile.login)
        if listed is not None:
            listed.update(page_hash(page.key) for page in pages)

    async def _queue_sitemap(self, given: str, plan: Plan, listed: set[str] | None) -> None:
        count = 0
        try:
            source = parse_url(given) if is_on_the_web(given) else given
            async for pages in self.sitemaps.pages(source, plan.trusts_loopback):
                if self.control.is_stopping:
                    return
                await self.add(pages, plan, listed)
                self.stats.count_seeds(len(pages), [])
                count += len(pages)
        except BadUrlError as error:
            raise InputError(f"The address given with -a sitemap {error}") from None
        except SitemapError as error:
            raise InputError(f"Cannot use the sitemap {error}.") from None
        if not count:
            raise InputError(
                f"The sitemap {given} has no URL of its own site within allow and deny."
            )

    async def _queue_their_sitemaps(
        self, seeds: list[PageUrl], plan: Plan, listed: set[str] | None
    ) -> None:
        """Up to `pages_per_site` of each. A site without a sitemap is no error."""
        waiting = iter({seed.origin: seed for seed in seeds}.values())

        async def work() -> None:
            for seed in waiting:
                room, root = plan.pages_per_site, seed._replace(rest="/")
                with contextlib.suppress(SitemapError, SignedOutError):  # its pages will tell
                    async for found in self.sitemaps.pages(root, plan.trusts_loopback):
                        pages = [Seed.of(page, columns_of(seed)) for page in found[:room]]
                        await self.add(pages, plan, listed)
                        if (room := room - len(pages)) <= 0:
                            break
                if self.control.is_stopping:
                    return

        await asyncio.gather(*(work() for _ in range(_SITEMAPS_AT_ONCE)))

    def _queue_due(self, listed: set[str] | None) -> None:
        """With a list, only its own pages and those reached from them are refreshed."""
        plan, batch = self.arguments.plan, []
        profiles = {profile.id if profile else "" for profile in self.visitor.profiles}
        for page_id, seed_hash, depth in self.frontier.due(self.stale_before):
            own = CaptureId.parse(page_id)
            if listed is None or (
                own.viewport in plan.viewports
                and own.profile in profiles
                and (own.hash in listed or (seed_hash in listed and depth <= plan.max_depth))
            ):
                batch.append(page_id)
            if len(batch) == _REFRESH_BATCH:
                self.frontier.requeue(batch, self.stale_before)
                batch = []
        self.frontier.requeue(batch, self.stale_before)


def _is_users_own(seed_list: str) -> bool:
    """A local file, and not one that others may have put in the drop folder."""
    return not scheme_of(seed_list) and FOLDER.rstrip("/") not in Path(seed_list).resolve().parts
