"""Taking in the drop folder's lists, in a run that was given no list of its own."""

import asyncio
import contextlib
import functools
import logging
from datetime import UTC, datetime
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler.frontier.base import LEASE_SECONDS
from crawler.reporting.tally import Tally
from crawler.run import Run, run_of
from crawler.seeding import queue_batches
from crawler.seeds import SeedList
from crawler.seeds.drop_folder import DropFolder, Dropped, Report
from pagestore.errors import InputError, PagetruthError
from pagestore.files import MissingFileError

logger = logging.getLogger("pagetruth.seeds")

_DUTY = "drop folder"
_POLL_SECONDS = 2


class Intake:
    """One worker at a time has the duty, so a fleet lists the folder no more often than one."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._folder = DropFolder(run.store)
        self._has_duty = False
        self._tasks: list[asyncio.Future[None]] = []
        run.has_lists_to_come = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = run_of(crawler)
        if (
            run.seeds
            or run.arguments.url
            or run.arguments.only_requested
            or run.arguments.is_helper
        ):
            raise NotConfigured
        intake = cls(run)
        crawler.signals.connect(intake._start, signals.engine_started)
        crawler.signals.connect(intake._stop, signals.spider_closed)
        return intake

    def _start(self) -> None:
        self._tasks = [self._run.in_background(job()) for job in (self._keep_duty, self._watch)]

    async def _stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        with contextlib.suppress(PagetruthError):
            if self._has_duty:
                await asyncio.to_thread(self._run.frontier.hold, _DUTY, self._run.id, 0)

    async def _keep_duty(self) -> None:
        while True:
            self._has_duty = await self._run.call(self._run.frontier.hold, _DUTY, self._run.id)
            await asyncio.sleep(LEASE_SECONDS / 5)

    async def _watch(self) -> None:
        run = self._run
        while True:
            if self._has_duty or run.has_lists_to_come:
                pending = await run.call(self._folder.pending)
                run.has_lists_to_come = bool(pending)
                for dropped in filter(self._folder.is_still, pending):
                    if self._has_duty:
                        await run.patiently(functools.partial(self._take_in, dropped))
            await asyncio.sleep(_POLL_SECONDS)

    async def _take_in(self, dropped: Dropped) -> None:
        run, tally, error = self._run, Tally(), None
        try:
            uri = self._folder.uri_of(dropped)
            seeds = await asyncio.to_thread(SeedList, uri, run.arguments.seed_options)
            if not await queue_batches(run, seeds.batches(), run.arguments.plan, tally):
                return
            if not tally.listed:
                raise InputError(f"The seed list {uri} has no address to crawl.")
        except (InputError, MissingFileError) as problem:
            error = str(problem).encode(errors="replace").decode()
            logger.warning("%s", error)
        report = Report(
            list_name=dropped.name.encode(errors="replace").decode(),
            state="refused" if error else "queued",
            error=error,
            time=datetime.now(UTC),
            run=run.id,
            listed=tally.listed,
            rejected=tally.rejected,
            rejected_lines=[rejection._asdict() for rejection in tally.rejections],
        )
        await asyncio.to_thread(self._folder.report, dropped, report)
