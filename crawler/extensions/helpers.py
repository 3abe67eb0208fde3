"""Runs the other processes of PROCESSES, which only draw on the frontier that this one fills."""

import asyncio
import contextlib
import json
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import msgspec
from scrapy import Spider, signals
from scrapy.settings import BaseSettings
from scrapy.signalmanager import SignalManager

from crawler.component import Component
from crawler.run.stats import HelperCounts, RunStats
from crawler.run.workers import helper_count, start_worker, stop_workers
from pagetruth.browser.machine import free_bytes
from pagetruth.records.options.settings import SETTINGS

_INTERVAL = 2
_PAGES_PER_PROCESS, _PROCESS_BYTES = 20, 2 << 30
"""What `auto` wants to be waiting for each process, and to be free, before it starts another."""


class Helpers(Component):
    """Each helper writes its counts to a file, which `-a _helper` names."""

    def __init__(
        self,
        settings: BaseSettings,
        arguments: Mapping[str, object],
        spider: type[Spider],
        stats: RunStats,
    ) -> None:
        self._most = helper_count(settings, arguments, spider)
        self._settings = settings
        self._arguments = arguments
        self._spider = spider
        self._stats = stats
        self._running: list[subprocess.Popen[bytes]] = []
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._ticker: asyncio.Future[None] | None = None

    def connect(self, manager: SignalManager) -> None:
        if self._most or "_helper" in self._arguments:
            manager.connect(self._open, signals.spider_opened)
            manager.connect(self._stop, signals.spider_closed)

    def _open(self) -> None:
        self._ticker = asyncio.ensure_future(self._tick())

    async def _tick(self) -> None:
        while True:
            self.start_wanted()
            self._exchange_counts()
            await asyncio.sleep(_INTERVAL)

    def start_wanted(self) -> None:
        while len(self._running) < self._most and self._is_another_wanted():
            self._start()

    def _is_another_wanted(self) -> bool:
        if SETTINGS["PROCESSES"].read(self._settings) != "auto":
            return True
        running = len(self._running) + 1
        starting = running - 1 - len(self._stats.helpers)  # they have not taken their memory yet
        has_work = self._stats.frontier.waiting >= running * _PAGES_PER_PROCESS
        return has_work and free_bytes() >= (starting + 1) * _PROCESS_BYTES

    def _start(self) -> None:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="pagetruth-counts-")
        own = {**self._arguments, "_helper": Path(self._folder.name, f"{len(self._running)}.json")}
        words = [
            f"{name}={json.dumps(value) if isinstance(value, dict) else value}"
            for name, value in own.items()
        ]
        self._running.append(start_worker(self._settings, *words, spider=self._spider))

    def _exchange_counts(self) -> None:
        with contextlib.suppress(OSError):  # no count is worth the crawl
            if name := self._arguments.get("_helper"):
                written = Path(f"{name}.new")
                written.write_bytes(msgspec.json.encode(self._stats.as_helper()))
                written.replace(str(name))
            elif self._folder:
                contents = map(Path.read_bytes, Path(self._folder.name).glob("*.json"))
                self._stats.helpers = [msgspec.json.decode(c, type=HelperCounts) for c in contents]

    async def _stop(self) -> None:
        if self._ticker:
            self._ticker.cancel()
        await asyncio.to_thread(stop_workers, self._running)
        self._exchange_counts()
        if self._folder:
            self._folder.cleanup()
