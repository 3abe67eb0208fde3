"""One run of the spider: what it was asked, the places it writes to, and how it is going."""

import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Protocol, cast

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from classifier.scorer import Scorer, open_scorer
from crawler.addon import Autoconsent, load_autoconsent
from crawler.arguments import Arguments
from crawler.browser.chromium import find_chromium
from crawler.config import Config, frontier_uri, open_dataset, read_config
from crawler.exit_status import ExitStatus
from crawler.frontier import Frontier, open_frontier
from crawler.reporting.tally import Tally
from crawler.seeds import SeedList
from pagestore.errors import PagetruthError
from pagestore.files import FileStore
from pagestore.index import Index


def _new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"


@dataclass(kw_only=True)
class Run:
    arguments: Arguments
    config: Config
    chromium: str
    seeds: SeedList | None
    scorer: Scorer | None
    autoconsent: Autoconsent | None
    store: FileStore
    index: Index
    frontier: Frontier
    id: str = field(default_factory=_new_id)
    tally: Tally = field(default_factory=Tally)
    seeding: bool = True
    error: PagetruthError | None = None
    """Once set, the scheduler hands out no more pages and the run ends."""

    @property
    def manifest_key(self) -> str:
        return f"meta/{self.id}.json"

    def abort(self, error: BaseException) -> None:
        if not isinstance(error, PagetruthError):
            error = PagetruthError(f"Unexpected {type(error).__name__}: {error}")
        self.error = self.error or error

    def exit_status(self, finish_reason: str | None) -> ExitStatus:
        if self.error:
            return ExitStatus.for_error(self.error)
        if finish_reason == "shutdown":
            return ExitStatus.INTERRUPTED
        is_incomplete = self.tally.all_failed or self.tally.frontier.postponed
        return ExitStatus.FAILED if is_incomplete else ExitStatus.DONE


class _HasRun(Protocol):
    run: Run


def run_of(crawler: Crawler) -> Run:
    return cast(_HasRun, crawler.spider).run


def open_run(arguments: Arguments, settings: BaseSettings) -> Run:
    """Check all that can be checked before the first page, the user's input first."""
    config = read_config(settings)
    store, index = open_dataset(settings)
    chromium = find_chromium(settings["CHROMIUM_PATH"])
    scorer = open_scorer(settings["SCORER_URI"], store)
    seeds = None if arguments.csv is None else SeedList(arguments.csv, arguments.seed_options)

    store.check()
    index.check()
    return Run(
        arguments=arguments,
        config=config,
        chromium=chromium,
        seeds=seeds,
        scorer=scorer,
        autoconsent=load_autoconsent(store),
        store=store,
        index=index,
        frontier=open_frontier(frontier_uri(settings, store), config.politeness),
    )
