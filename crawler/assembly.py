"""The composition root: opens what a run uses, and gives each component its own arguments."""

import secrets
from functools import partial
from typing import Self, cast

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.python import global_object_name

from classifier.scorer import open_scorer
from crawler.component import Factory, register
from crawler.config.arguments import Arguments
from crawler.config.places import frontier_of, open_dataset
from crawler.config.settings import is_given, read_config
from crawler.downloader.browser import crawl_launcher
from crawler.downloader.contexts import Contexts
from crawler.downloader.handler import CaptureHandler
from crawler.downloader.tasks import CrawlTasks, open_disposable
from crawler.downloader.visits import Visits
from crawler.extensions.drop_folder import DropFolderWatcher, should_watch
from crawler.extensions.heartbeat import Heartbeat
from crawler.extensions.helpers import Helpers
from crawler.extensions.manifest import Manifest, describe_run
from crawler.extensions.progress import Progress, is_quiet
from crawler.feeds.exporter import StoreFeeds
from crawler.middlewares.callbacks import CallbackMiddleware
from crawler.middlewares.politeness import PolitenessMiddleware
from crawler.middlewares.stored import StoredCaptureMiddleware
from crawler.pipelines.follow import FollowPipeline
from crawler.pipelines.index import IndexPipeline
from crawler.pipelines.score import ScorePipeline
from crawler.pipelines.store import StorePipeline
from crawler.run.checks import refuse_lost_index, refuse_shadowed_egg
from crawler.run.control import RunControl
from crawler.run.exit_status import ExitStatus
from crawler.run.leases import LeaseOwner
from crawler.run.outages import Outages, logger
from crawler.run.retries import RetryPolicy
from crawler.run.scheduler import FrontierScheduler
from crawler.run.seeding import Seeder
from crawler.run.stats import RunStats
from crawler.run.summary import Places, summary
from crawler.run.tuning import ended_by_signals, tune_process
from crawler.spiders.dom import DomSpider
from pagetruth.archives.reading.archive import Archive
from pagetruth.browser.build import build_capturer
from pagetruth.browser.consent.addon import load_autoconsent
from pagetruth.browser.login.checker import LoginChecker
from pagetruth.browser.login.reference_pages import ReferencePages
from pagetruth.browser.login.waiting import WaitingForLogin
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.signed_in import SignedInVisits
from pagetruth.browser.states.site_claims import SiteClaims
from pagetruth.frontier.action_check import ActionCheck
from pagetruth.frontier.pacing import file_delay
from pagetruth.net.politeness.forgotten import Forgotten
from pagetruth.net.politeness.opt_out import AGENT
from pagetruth.net.politeness.robots import Robots
from pagetruth.net.profiles import with_stored_profile
from pagetruth.records.errors import InputError
from pagetruth.records.options.settings import SETTINGS
from pagetruth.seeds import SeedList
from pagetruth.seeds.drop_folder import DropFolder
from pagetruth.seeds.sitemap_fetcher import SitemapFetcher
from pagetruth.store.dataset import state_folder
from pagetruth.store.feeds.journal import Journal
from pagetruth.store.uris import scheme_of
from pagetruth.tasks.live import Trajectories

_NO_HOST_TO_SPARE = {
    "AUTOTHROTTLE_ENABLED": False,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1000,
    "DOWNLOAD_DELAY": 0,
}
_MANIFEST_SECONDS = 60


class Assembly:
    """The first extension. The others, and all later components, are built as it says."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, cast(DomSpider, crawler.spider))

    def __init__(self, crawler: Crawler, spider: DomSpider) -> None:
        self._crawler, self._settings = crawler, crawler.settings
        self._spider, self._arguments = spider, spider.checked_arguments
        with ended_by_signals():
            self._open()
            self._build_shared()
        spider.bind_to_run(self._config, self._visitor, self._leases, self._seeder.done)
        factories = [self._scheduler(), self._handler(), self._feeds()]
        register(crawler, factories + self._middlewares() + self._pipelines() + self._extensions())

    def exit_status(self) -> ExitStatus:
        """Raises the PagetruthError that ended the run, if one did."""
        if self._control.error:
            raise self._control.error
        return self._stats.exit_status(self._crawler.stats.get_value("finish_reason"))

    def _open(self) -> None:
        """Checks all that can be checked before the first page, the user's input first."""
        settings, arguments = self._settings, self._arguments
        refuse_shadowed_egg()
        tune_process()
        if arguments.visitor.archive:
            _lift_host_limits(settings)
        self._config, self._contexts = read_config(settings), Contexts(settings)
        priority = settings.getpriority("DOWNLOAD_TIMEOUT") or 0
        settings.set("DOWNLOAD_TIMEOUT", self._config.capture.deadline, priority)
        self._disposable = open_disposable(arguments)
        self._store, self._index = store, index = open_dataset(settings)
        self._launcher = crawl_launcher(
            settings, find_chromium(settings["CHROMIUM_PATH"]), self._config
        )
        self._scorer = open_scorer(settings["SCORER_URI"], store)
        has_list = arguments.csv is not None and not arguments.is_helper
        self._seeds = SeedList(arguments.csv or "", arguments.seed_options) if has_list else None
        self._archive = _open_archive(arguments)

        store.check()
        index.check()
        self._frontier = frontier = frontier_of(settings, store)
        frontier.recover()
        pipelines = settings.get_component_priority_dict_with_base("ITEM_PIPELINES")
        if global_object_name(IndexPipeline) in pipelines:
            refuse_lost_index(store, index, frontier)
        is_fleet = scheme_of(frontier.location) and scheme_of(store.location)
        if is_fleet and not scheme_of(index.location):
            logger.warning("The index is this machine's alone. For a fleet, set INDEX_URI.")

    def _build_shared(self) -> None:
        """What several components use."""
        arguments, config, frontier = self._arguments, self._config, self._frontier
        self._stats = stats = RunStats()
        self._control = control = RunControl(lambda: self._crawler.crawling)
        self._outages = outages = Outages(control, config.patience)
        self._forgotten = Forgotten(self._store)
        visitor = self._contexts.visitor.overridden_by(arguments.visitor)
        visitor.check_account("-a ")
        self._visitor = visitor = with_stored_profile(self._store, visitor)
        age = arguments.refresh
        self._stale_before = 0 if age is None else max(1, stats.started_at.timestamp() - age)
        self._browser = build_capturer(
            config.capture,
            self._launcher,
            hosts_in_hand=lambda: self._leases.hosts_in_hand(),
            upstream=config.upstream,
            archive=self._archive,
            autoconsent=load_autoconsent(self._store),
            user_agent=config.user_agent,
        )
        self._robots = Robots(
            self._browser.site_files,
            name=self._settings["ROBOTSTXT_USER_AGENT"] or AGENT,
            obeys=self._settings.getbool("ROBOTSTXT_OBEY"),
            respects_opt_out=config.capture.respects_opt_out,
        )
        connector, scope = self._browser.connector, arguments.plan.rules.scope
        doubts_network = not arguments.only_requested
        self._leases: LeaseOwner = LeaseOwner(
            frontier=frontier,
            store=self._store,
            index=self._index,
            retries=RetryPolicy(config.retries, frontier, connector, outages, doubts_network),
            control=control,
            outages=outages,
            stale_before=self._stale_before,
        )
        first_pid = arguments.parent if arguments.is_helper else None
        self._waiting = WaitingForLogin(visitor, self._leases.set_aside, first_pid)
        pace = partial(file_delay, frontier, config.politeness.delay)
        networks, agent = config.allowed_networks, config.plain_agent
        sitemaps = SitemapFetcher(connector, networks, agent, pace, self._forgotten, visitor, scope)
        self._seeder = Seeder(
            arguments=arguments,
            seeds=self._seeds,
            archive=self._archive,
            visitor=visitor,
            frontier=frontier,
            sitemaps=sitemaps,
            stats=stats,
            control=control,
            outages=outages,
            stale_before=self._stale_before,
        )

    def _scheduler(self) -> Factory:
        return partial(
            FrontierScheduler,
            crawler=self._crawler,
            spider=self._spider,
            arguments=self._arguments,
            config=self._config,
            visitor=self._visitor,
            frontier=self._frontier,
            seeder=self._seeder,
            leases=self._leases,
            waiting=self._waiting,
            journal=Journal(state_folder(self._store), self._spider.name),
            stats=self._stats,
            control=self._control,
            outages=self._outages,
        )

    def _handler(self) -> Factory:
        capturer, networks = self._browser.capturer, self._config.allowed_networks
        references, login = ReferencePages(self._index, self._store), self._visitor.login
        signed_in = SignedInVisits(capturer)
        return partial(
            CaptureHandler,
            self._crawler,
            config=self._config,
            viewport=self._arguments.plan.viewports[0],
            visits=Visits(self._spider, self._settings, self._contexts, login, networks),
            capturer=capturer,
            logins=LoginChecker(capturer, signed_in, references, self._waiting),
            tasks=self._tasks(signed_in),
            claims=SiteClaims(self._store),
            pacing=self._frontier,
            connector=self._browser.connector,
            archive=self._archive,
            public_headers=self._contexts.public_headers,
        )

    def _tasks(self, signed_in: SignedInVisits) -> CrawlTasks:
        browser, config = self._browser, self._config
        trajectories = Trajectories(
            browser.capturer,
            browser.connector,
            signed_in,
            config.capture,
            self._disposable,
            lambda: self._control.is_stopping,
        )
        return CrawlTasks(
            trajectories=trajectories,
            robots=self._robots,
            forgotten=self._forgotten,
            scope=self._arguments.plan.rules.scope,
            pacing=self._frontier,
            delay=config.politeness.delay,
            dropped=self._stats.dropped_tasks,
        )

    def _middlewares(self) -> list[Factory]:
        store, index, outages, config = self._store, self._index, self._outages, self._config
        networks, scope = config.allowed_networks, self._arguments.plan.rules.scope
        actions, seconds = ActionCheck(store, index, outages.call), config.seconds_per_component
        return [
            partial(
                StoredCaptureMiddleware, store, index, self._frontier, outages, self._stale_before
            ),
            partial(PolitenessMiddleware, self._robots, self._forgotten, networks, scope, actions),
            partial(CallbackMiddleware, self._leases, seconds, self._arguments.is_helper),
        ]

    def _pipelines(self) -> list[Factory]:
        leases, store, index, frontier = self._leases, self._store, self._index, self._frontier
        threshold = self._config.follow_threshold
        return [
            partial(StorePipeline, leases, store, frontier),
            partial(IndexPipeline, leases, store, index),
            partial(ScorePipeline, leases, self._scorer, threshold, index, frontier),
            partial(FollowPipeline, leases, self._archive, index),
        ]

    def _extensions(self) -> list[Factory]:
        settings, arguments, spider = self._settings, self._arguments, self._spider
        store, frontier, outages = self._store, self._frontier, self._outages
        stats, control = self._stats, self._control
        run_id = f"{stats.started_at:%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"
        key, faults = f"meta/{run_id}.json", self._archive.faults() if self._archive else []
        write = partial(outages.attempt, _MANIFEST_SECONDS, partial(store.put, key))
        description = partial(
            describe_run, self._crawler, arguments, self._visitor, self._scorer, faults
        )
        factories: list[Factory] = [
            partial(Manifest, write, description, stats, control, run_id),
            partial(Helpers, settings, spider.given_arguments, type(spider), stats),
        ]
        if settings.getbool("LOG_ENABLED"):
            places = Places(store.location, self._index.location, frontier.location, key)
            summarise = partial(summary, stats, arguments, places)
            quiet = is_quiet(SETTINGS["QUIET"].read(settings), arguments.refresh is not None)
            interval, file = self._config.progress_interval, settings["LOG_FILE"]
            factories.append(partial(Progress, stats, control, summarise, interval, file, quiet))
        if not arguments.only_requested:  # that one leaves the queue to others
            factories.append(partial(Heartbeat, frontier, stats, control, outages))
        if should_watch(folder := DropFolder(store), arguments, self._visitor):
            given = folder, self._seeder, frontier, control, outages, arguments, run_id
            factories.append(partial(DropFolderWatcher, *given))
        return factories

    def _feeds(self) -> Factory:
        spider = self._spider
        return partial(
            StoreFeeds,
            self._crawler,
            store=self._store,
            index=self._index,
            control=self._control,
            outages=self._outages,
            has_own_items=spider.has_own_items,
            takes_elements=spider.yields_elements,
            job=spider.given_arguments.get("_job"),
            waits=self._arguments.waits,
            on_keeper=spider.keep_items_with,
        )


def _lift_host_limits(settings: BaseSettings) -> None:
    """In the settings themselves, since Scrapy's downloader keeps to them too."""
    for name, value in _NO_HOST_TO_SPARE.items():
        if is_given(settings, name) and settings[name] not in {value, str(value)}:
            logger.info("%s does not apply, as a run from an archive asks no host.", name)
        settings.set(name, value, "cmdline")


def _open_archive(arguments: Arguments) -> Archive | None:
    if not arguments.visitor.archive:
        return None
    archive = Archive(arguments.visitor.archive)
    if not arguments.is_helper:
        archive.log_faults()
    if not (arguments.has_urls or next(archive.pages(), None)):
        raise InputError(f"No page was found in {archive.location}. If it has one, give -a url.")
    return archive
