"""Telling the frontier that this worker is alive, and how fast it goes."""

import asyncio
import contextlib
import os
import socket
from collections import deque
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from crawler.frontier import Worker
from crawler.run import run_of
from pagestore.errors import PagetruthError
from pagestore.outcomes import Outcome

_INTERVAL = 3
_WINDOW = 60


class Presence:
    def __init__(self, crawler: Crawler) -> None:
        self._run = run_of(crawler)
        self._name = f"{socket.gethostname()}/{os.getpid()}"
        self._task: asyncio.Future[None] | None = None
        if not self._run.arguments.only_requested:  # that one leaves the queue to others
            crawler.signals.connect(self._start, signals.spider_opened)
            crawler.signals.connect(self._leave, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start(self) -> None:
        self._task = self._run.in_background(self._check_in_for_ever())

    async def _check_in_for_ever(self) -> None:
        tally = self._run.tally
        earlier = deque([(0.0, 0, 0)], _WINDOW // _INTERVAL)
        while True:
            now = (tally.seconds, tally.done, tally.outcomes[Outcome.CAPTURED])
            seconds, done, captured = (a - b for a, b in zip(now, earlier[0], strict=True))
            earlier.append(now)
            worker = Worker(self._name, done * 60 / seconds, captured * 60 / seconds)
            await self._run.call(self._run.frontier.check_in, worker)
            await asyncio.sleep(_INTERVAL)

    async def _leave(self) -> None:
        if self._task:
            self._task.cancel()
        with contextlib.suppress(PagetruthError):
            await asyncio.to_thread(self._run.frontier.check_in, Worker(self._name), 0)
