"""Where a run is put together. Each part is given those that it needs, and no way to the others."""

import functools
import os
import secrets
import sys
import zipfile
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from classifier.scorer import Scorer, open_scorer
from crawler.config.arguments import Arguments
from crawler.config.places import frontier_of, open_dataset
from crawler.config.settings import Config, is_given, read_config
from crawler.downloader.browser import BrowserStarter
from crawler.downloader.contexts import Contexts
from crawler.run.control import RunControl
from crawler.run.leases import LeaseOwner
from crawler.run.outages import Outages, logger
from crawler.run.retries import RetryPolicy
from crawler.run.seeding import Seeder
from crawler.run.sitemaps import Sitemaps
from crawler.run.stats import RunStats
from crawler.run.summary import Places
from crawler.run.tuning import ended_by_signals, tune_process
from crawler.run.waiting import WaitingForLogin
from pagetruth.archives.reading.archive import Archive
from pagetruth.archives.reading.offline import ArchivedSiteFiles, NoConnector
from pagetruth.browser.capturer import Capturer
from pagetruth.browser.consent.addon import Autoconsent, load_autoconsent
from pagetruth.browser.login.checker import LoginChecker
from pagetruth.browser.login.reference_pages import ReferencePages
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.process.launch import checks_certificates
from pagetruth.frontier import Frontier
from pagetruth.net.connector import Connector
from pagetruth.net.politeness.forgotten import Forgotten
from pagetruth.net.politeness.site_files import SiteFiles
from pagetruth.net.profiles import with_stored_profile
from pagetruth.records.errors import InputError, StorageError
from pagetruth.seeds import SeedList
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.uris import scheme_of

_NO_HOST_TO_SPARE = {
    "AUTOTHROTTLE_ENABLED": False,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1000,
    "DOWNLOAD_DELAY": 0,
}


def _new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"


@dataclass(kw_only=True)
class RunParts:
    """Scrapy's components get only the crawler, so they pick from here while they are built."""

    arguments: Arguments
    config: Config
    chromium: str
    seeds: SeedList | None
    scorer: Scorer | None
    autoconsent: Autoconsent | None
    store: FileStore
    index: Index
    frontier: Frontier
    connector: Connector
    forgotten: Forgotten
    archive: Archive | None = None
    settings: BaseSettings = field(default_factory=BaseSettings, repr=False)
    contexts: Contexts = field(default_factory=lambda: Contexts(BaseSettings()))
    id: str = field(default_factory=_new_id)
    stats: RunStats = field(default_factory=RunStats)
    control: RunControl = field(default_factory=RunControl)

    def __post_init__(self) -> None:
        age, scope = self.arguments.refresh, self.arguments.plan.rules.scope
        self.stale_before = 0 if age is None else max(1, self.stats.started_at.timestamp() - age)
        """Captures from before this time are due again."""
        self.manifest_key = f"meta/{self.id}.json"
        self.places = Places(
            self.store.location, self.index.location, self.frontier.location, self.manifest_key
        )
        visitor = self.contexts.visitor.overridden_by(self.arguments.visitor)
        visitor.check_account("-a ")
        self.visitor = with_stored_profile(self.store, visitor)
        self.outages = Outages(self.control, self.config.patience)
        self.leases = LeaseOwner(
            frontier=self.frontier,
            store=self.store,
            index=self.index,
            retries=RetryPolicy(
                self.config.retries,
                self.frontier,
                self.connector,
                self.outages,
                not self.arguments.only_requested,
            ),
            control=self.control,
            outages=self.outages,
            stale_before=self.stale_before,
        )
        self.browser = BrowserStarter(self.settings, self.chromium, self.config)
        self.capturer = Capturer(
            self.config.capture,
            self.connector,
            self.browser,
            self.leases.hosts_in_hand,
            self.autoconsent,
            self.archive,
        )
        self.waiting = WaitingForLogin(self.arguments, self.visitor, self.leases, self.stats)
        self.logins = LoginChecker(
            self.capturer, ReferencePages(self.index, self.store), self.waiting
        )
        self.site_files = (
            ArchivedSiteFiles(self.archive)
            if self.archive
            else SiteFiles(
                self.connector,
                self.config.plain_agent,
                self.config.capture.deadline,
                functools.partial(self.capturer.fetch, user_agent=self.config.user_agent),
                checks_certificates(self.browser.playwright.launch_options),
            )
        )
        self.seeder = Seeder(
            arguments=self.arguments,
            seeds=self.seeds,
            archive=self.archive,
            visitor=self.visitor,
            queue=self.frontier,
            upkeep=self.frontier,
            sitemaps=Sitemaps(
                self.config, self.connector, self.frontier, self.forgotten, self.visitor, scope
            ),
            stats=self.stats,
            control=self.control,
            outages=self.outages,
            stale_before=self.stale_before,
        )


def parts_of(crawler: Crawler) -> RunParts:
    return cast(RunParts, cast(Any, crawler.spider).run_parts)


@ended_by_signals()
def open_parts(arguments: Arguments, settings: BaseSettings) -> RunParts:
    """Check all that can be checked before the first page, the user's input first."""
    _refuse_shadowed_egg()
    tune_process()
    if arguments.visitor.archive:
        _lift_host_limits(settings)
    config, contexts = read_config(settings), Contexts(settings)
    store, index = open_dataset(settings)
    chromium = find_chromium(settings["CHROMIUM_PATH"])
    scorer = open_scorer(settings["SCORER_URI"], store)
    has_list = arguments.csv is not None and not arguments.is_helper
    seeds = SeedList(arguments.csv or "", arguments.seed_options) if has_list else None
    archive = _open_archive(arguments)

    store.check()
    index.check()
    frontier = frontier_of(settings, store)
    frontier.recover()
    _refuse_lost_index(settings, index, frontier)
    if scheme_of(frontier.location) and scheme_of(store.location) and not scheme_of(index.location):
        logger.warning("The index is this machine's alone. For a fleet, set INDEX_URI.")
    return RunParts(
        arguments=arguments,
        config=config,
        chromium=chromium,
        seeds=seeds,
        scorer=scorer,
        autoconsent=load_autoconsent(store),
        store=store,
        index=index,
        archive=archive,
        connector=NoConnector() if archive else Connector(config.upstream),
        forgotten=Forgotten(store),
        frontier=frontier,
        settings=settings,
        contexts=contexts,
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


def _refuse_lost_index(settings: BaseSettings, index: Index, frontier: Frontier) -> None:
    """The run would find everything done, and an export nothing."""
    is_one_machines = not (scheme_of(index.location) or scheme_of(frontier.location))
    pipelines = settings.get_component_priority_dict_with_base("ITEM_PIPELINES")
    writes_rows = "crawler.pipelines.index.IndexPipeline" in pipelines
    if is_one_machines and writes_rows and frontier.counts().done and not next(index.pages(), None):
        raise StorageError(
            f"The frontier has finished URLs, but the index at {index.location} is empty. "
            "Give the INDEX_URI that the crawl had, or rebuild it with `scrapy verify --repair`."
        )


def _refuse_shadowed_egg() -> None:
    """scrapyd puts a deployed egg behind the installed packages, and says nothing of it."""
    eggs = [path for path in sys.path if path.endswith(".egg") and Path(path).is_file()]
    if (
        "SCRAPY_PROJECT" in os.environ
        and not __file__.startswith(tuple(eggs))
        and not all(map(_is_another_project, eggs))
    ):
        raise InputError(
            f"The copy of Pagetruth at {Path(__file__).parents[2]} hides the deployed egg. "
            "Run `pip uninstall pagetruth` in scrapyd's environment; its dependencies stay."
        )


def _is_another_project(egg: str) -> bool:
    """A project of the user's own is meant to use the installed copy."""
    with zipfile.ZipFile(egg) as archive:
        names = archive.namelist()
    return bool(names) and "crawler/spiders/dom.py" not in names
