"""Runs the other processes of PROCESSES, which only draw on the frontier that this one fills."""

import asyncio
import json
import subprocess
from collections.abc import Mapping

from scrapy import Spider, signals
from scrapy.settings import BaseSettings
from scrapy.signalmanager import SignalManager

from crawler.component import Component
from crawler.run.workers import helper_count, start_worker, stop_workers


class Helpers(Component):
    def __init__(
        self, settings: BaseSettings, arguments: Mapping[str, object], spider: type[Spider]
    ) -> None:
        self._count = helper_count(settings, arguments, spider)
        self._settings = settings
        self._arguments = arguments
        self._spider = spider
        self._running: list[subprocess.Popen[bytes]] = []

    def connect(self, manager: SignalManager) -> None:
        manager.connect(self._start, signals.spider_opened)
        manager.connect(self._stop, signals.spider_closed)

    def _start(self) -> None:
        for _ in range(self._count):
            words = [
                f"{name}={json.dumps(value) if isinstance(value, dict) else value}"
                for name, value in self._arguments.items()
            ]
            worker = start_worker(self._settings, *words, "_helper=true", spider=self._spider)
            self._running.append(worker)

    async def _stop(self) -> None:
        await asyncio.to_thread(stop_workers, self._running)
