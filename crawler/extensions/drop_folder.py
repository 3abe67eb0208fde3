"""Queues the drop folder's lists, in a run that was given no list of its own."""

import asyncio
import contextlib
import functools
import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus

from scrapy import signals
from scrapy.signalmanager import SignalManager

from crawler.component import Component
from crawler.config.arguments import Arguments
from crawler.run.control import RunControl
from crawler.run.outages import Outages
from crawler.run.seeding import Seeder
from crawler.run.stats import RunStats
from pagetruth.frontier import Coordination
from pagetruth.frontier.base import LEASE_SECONDS
from pagetruth.net.visitor import Visitor
from pagetruth.records.errors import InputError, PagetruthError, StorageError
from pagetruth.records.printable import printable
from pagetruth.seeds import SeedList, SeedOptions
from pagetruth.seeds.drop_folder import DropFolder, DroppedList, Report
from pagetruth.store.files import MissingFileError
from pagetruth.store.threads import in_own_thread

logger = logging.getLogger("pagetruth.seeds")

_DUTY = "drop folder"
_POLL_SECONDS = 2


def should_watch(folder: DropFolder, arguments: Arguments, visitor: Visitor) -> bool:
    if arguments.has_seeds or arguments.only_requested or arguments.is_helper:
        return False
    if visitor.has_secrets and (arguments.waits or folder.pending()):
        logger.warning(
            "A run with credentials leaves the drop folder alone: others may write to it."
        )
    return not visitor.has_secrets


@dataclass(eq=False, repr=False)
class DropFolderWatcher(Component):
    """One worker at a time has the duty, so a fleet lists the folder no more often than one."""

    folder: DropFolder
    seeder: Seeder
    duties: Coordination
    control: RunControl
    outages: Outages
    arguments: Arguments
    run_id: str

    def __post_init__(self) -> None:
        self._has_duty = False
        self._tasks: list[asyncio.Future[None]] = []
        self.control.has_lists_to_come = True

    def connect(self, manager: SignalManager) -> None:
        manager.connect(self._start, signals.engine_started)
        manager.connect(self._stop, signals.spider_closed)

    def _start(self) -> None:
        self._tasks = [self.control.in_background(job()) for job in (self._keep_duty, self._watch)]

    async def _stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        with contextlib.suppress(PagetruthError):
            if self._has_duty:
                await in_own_thread(self.duties.hold, _DUTY, self.run_id, 0)

    async def _keep_duty(self) -> None:
        while True:
            self._has_duty = await self.outages.call(self.duties.hold, _DUTY, self.run_id)
            await asyncio.sleep(LEASE_SECONDS / 5)

    async def _watch(self) -> None:
        while True:
            if self._has_duty or self.control.has_lists_to_come:
                pending = await self.outages.call(self.folder.pending)
                self.control.has_lists_to_come = bool(pending)
                for dropped in filter(self.folder.is_still, pending):
                    if self._has_duty:
                        await self.outages.retry_during_outage(
                            functools.partial(self._take_in, dropped)
                        )
            await asyncio.sleep(_POLL_SECONDS)

    async def _take_in(self, dropped: DroppedList) -> None:
        stats, seeds, error = RunStats(), None, None
        uri = self.folder.uri_of(dropped)
        try:
            seeds = await in_own_thread(_open, uri, self.arguments.seed_options)
            if not await self.seeder.queue_batches(seeds.batches(), self.arguments.plan, stats):
                return
            if not stats.listed:
                raise InputError(f"The seed list {uri} has no address to crawl.")
        except (InputError, MissingFileError) as problem:
            error = printable(str(problem))
        except StorageError:
            raise
        except Exception as problem:  # or every run would stop at this list
            error = printable(f"Cannot use the seed list {uri}: {problem!r:.300}.")
        report = Report(
            list_name=dropped.name.encode(errors="replace").decode(),
            state="refused" if error else "queued",
            error=error,
            warning=seeds.warning if seeds else None,
            time=datetime.now(UTC),
            run=self.run_id,
            listed=stats.listed,
            rejected=stats.rejected,
            rejected_lines=[rejection._asdict() for rejection in stats.rejections],
        )
        await in_own_thread(self.folder.report, dropped, report)
        if error:
            logger.warning("%s", error)


def _open(uri: str, options: SeedOptions) -> SeedList:
    try:
        return SeedList(uri, options)
    except StorageError as error:
        # S3 is there, but withholds this file: it is archived, say, or under another's key.
        answer = getattr(error.__cause__, "response", None) or {}
        if answer.get("ResponseMetadata", {}).get("HTTPStatusCode") == HTTPStatus.FORBIDDEN:
            raise InputError(f"Cannot read the seed list {uri}. {error}") from error
        raise
