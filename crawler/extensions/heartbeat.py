"""Telling the frontier that this worker is alive, and how fast it goes."""

import asyncio
import contextlib
from collections import deque
from dataclasses import dataclass

from scrapy import signals
from scrapy.signalmanager import SignalManager

from crawler.component import Component
from crawler.run.control import RunControl
from crawler.run.outages import Outages
from crawler.run.stats import RunStats
from pagetruth.frontier import Coordination, Worker
from pagetruth.frontier.tokens import worker_name
from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Outcome
from pagetruth.store.threads import in_own_thread

_INTERVAL = 3
_WINDOW = 60


@dataclass(eq=False, repr=False)
class Heartbeat(Component):
    workers: Coordination
    stats: RunStats
    control: RunControl
    outages: Outages

    def __post_init__(self) -> None:
        self._name = worker_name()
        self._task: asyncio.Future[None] | None = None

    def connect(self, manager: SignalManager) -> None:
        manager.connect(self._start, signals.spider_opened)
        manager.connect(self._leave, signals.spider_closed)

    def _start(self) -> None:
        self._task = self.control.in_background(self._check_in_for_ever())

    async def _check_in_for_ever(self) -> None:
        stats = self.stats
        earlier = deque([(0.0, 0, 0)], _WINDOW // _INTERVAL)
        while True:
            now = (stats.seconds, stats.done, stats.outcomes[Outcome.CAPTURED])
            seconds, done, captured = (a - b for a, b in zip(now, earlier[0], strict=True))
            earlier.append(now)
            worker = Worker(self._name, done * 60 / seconds, captured * 60 / seconds)
            await self.outages.call(self.workers.check_in, worker)
            await asyncio.sleep(_INTERVAL)

    async def _leave(self) -> None:
        if self._task:
            self._task.cancel()
        with contextlib.suppress(PagetruthError):
            await in_own_thread(self.workers.check_in, Worker(self._name), 0)
