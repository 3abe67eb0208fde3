"""One run of the spider: what it was asked, the places it writes to, and how it is going."""

import asyncio
import logging
import math
import os
import random
import secrets
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol, TypeVar, TypeVarTuple, cast

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from classifier.scorer import Scorer, open_scorer
from crawler.addon import Autoconsent, load_autoconsent
from crawler.arguments import Arguments
from crawler.browser.chromium import find_chromium
from crawler.capacity import run_as_batch_job, tune_memory
from crawler.config import Config, frontier_of, open_dataset, read_config
from crawler.exit_status import ExitStatus
from crawler.forgotten import Forgotten
from crawler.frontier import Entry, Frontier, Lease
from crawler.network.addresses import Policy, needs_allowance
from crawler.network.connector import Connector
from crawler.reporting.tally import Tally
from crawler.seeds import SeedList
from crawler.urls import Address
from pagestore.errors import InputError, PagetruthError, StorageError
from pagestore.files import FileStore
from pagestore.index import Index
from pagestore.uris import scheme_of

logger = logging.getLogger("pagetruth")

Result = TypeVar("Result")
Given = TypeVarTuple("Given")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 15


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
    connector: Connector
    forgotten: Forgotten
    is_going: Callable[[], bool] = lambda: True
    """False once the user has asked it to stop."""
    to_requeue: set[str] = field(default_factory=set)
    """Entries whose failures turned out to be the network's."""
    id: str = field(default_factory=_new_id)
    tally: Tally = field(default_factory=Tally)
    leases: dict[str, Lease] = field(default_factory=dict)
    """Those that it holds, by token."""
    seeding: bool = True
    has_lists_to_come: bool = False
    """The drop folder has some that are not in the frontier yet."""
    _warned_at: float = -math.inf
    error: PagetruthError | None = None
    """Once set, the scheduler hands out no more pages and the run ends."""

    @property
    def manifest_key(self) -> str:
        return f"meta/{self.id}.json"

    @property
    def stale_before(self) -> float:
        """Captures from before this time are due again."""
        age = self.arguments.refresh
        return 0 if age is None else max(1, self.tally.started_at.timestamp() - age)

    def hosts_in_hand(self) -> list[str]:
        return [lease.entry.address.host for lease in self.leases.values()]

    def policy_for(self, entry: Entry, address: Address) -> Policy:
        """Pages with equal policies can share a tab, so no allowance is given without need."""
        networks = self.config.allowed_networks
        is_own = entry.trusts_loopback and needs_allowance(address.hostname, networks)
        return Policy(networks, address.endpoint if is_own else None)

    async def patiently(
        self, step: Callable[[], Awaitable[Result]], outage: type[Exception] = StorageError
    ) -> Result:
        """Repeat a step through an outage, ever more slowly, for up to OUTAGE_PATIENCE."""
        give_up, pause = time.monotonic() + self.config.patience, _FIRST_PAUSE
        while True:
            try:
                return await step()
            except outage as error:
                if self.error or not self.is_going() or time.monotonic() >= give_up:
                    raise
                if time.monotonic() - self._warned_at > _LONGEST_PAUSE * 4:
                    self._warned_at = time.monotonic()
                    logger.warning("Waiting for up to %g s. %s", self.config.patience, error)
            wake = min(time.monotonic() + pause * random.uniform(0.5, 1), give_up)
            while time.monotonic() < wake and self.is_going() and not self.error:  # noqa: ASYNC110
                await asyncio.sleep(_FIRST_PAUSE)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def call(self, step: Callable[[*Given], Result], *arguments: *Given) -> Result:
        """A blocking step, in a thread and patiently."""
        return await self.patiently(lambda: asyncio.to_thread(step, *arguments))

    def in_background(self, work: Awaitable[None]) -> asyncio.Future[None]:
        """If it fails, so does the run."""

        async def watched() -> None:
            try:
                await work
            except Exception as error:
                self.abort(error)

        return asyncio.ensure_future(watched())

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
    _refuse_shadowed_egg()
    tune_memory()
    run_as_batch_job()
    config = read_config(settings)
    store, index = open_dataset(settings)
    chromium = find_chromium(settings["CHROMIUM_PATH"])
    scorer = open_scorer(settings["SCORER_URI"], store)
    seeds = None if arguments.csv is None else SeedList(arguments.csv, arguments.seed_options)

    store.check()
    index.check()
    frontier = frontier_of(settings, store)
    frontier.recover()
    if scheme_of(frontier.location) and scheme_of(store.location) and not scheme_of(index.location):
        logger.warning("The index is this machine's alone. For a fleet, set INDEX_URI.")
    return Run(
        arguments=arguments,
        config=config,
        chromium=chromium,
        seeds=seeds,
        scorer=scorer,
        autoconsent=load_autoconsent(store),
        store=store,
        index=index,
        connector=Connector(config.upstream),
        forgotten=Forgotten(store),
        frontier=frontier,
    )


def _refuse_shadowed_egg() -> None:
    """scrapyd puts a deployed egg behind the installed packages, and says nothing of it."""
    eggs = [path for path in sys.path if path.endswith(".egg") and Path(path).is_file()]
    if "SCRAPY_PROJECT" in os.environ and eggs and not __file__.startswith(tuple(eggs)):
        raise InputError(
            f"The copy of Pagetruth at {Path(__file__).parents[1]} hides the deployed egg. "
            "Run `pip uninstall pagetruth` in scrapyd's environment; its dependencies stay."
        )
