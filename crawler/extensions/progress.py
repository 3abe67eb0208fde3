"""Live progress in a terminal, plain lines anywhere else, and the closing summary."""

import asyncio
import io
import logging
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TextIO

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from scrapy import signals
from scrapy.signalmanager import SignalManager
from scrapy.utils.log import get_scrapy_root_handler

from crawler.command import in_own_words
from crawler.component import Component
from crawler.run.control import RunControl
from crawler.run.exit_status import ExitStatus
from crawler.run.stats import RunStats
from crawler.run.summary import status_line

_LIVE_INTERVAL = 0.5
_WRITES_HELD_BACK = 400


@dataclass(eq=False, repr=False)
class Progress(Component):
    """`summarise` is given the reason why the run has ended."""

    stats: RunStats
    control: RunControl
    summarise: Callable[[str], list[str]]
    interval: float
    log_file: str | None
    quiet: bool

    def __post_init__(self) -> None:
        self._spinner = Spinner("dots", "Starting")
        self._live: Live | None = None
        self._ticker: asyncio.Future[None] | None = None
        self._reason = "finished"
        self._held_back = _LastLines() if self.quiet else None

    def connect(self, manager: SignalManager) -> None:
        manager.connect(self._open, signals.spider_opened)
        manager.connect(self._stop, signals.spider_closed)
        manager.connect(self._summarise, signals.engine_stopped)

    def _open(self) -> None:
        if self._held_back:
            _send_log_to(self._held_back)
        elif sys.stderr.isatty():
            console = Console(stderr=True)
            self._live = Live(self._spinner, console=console, transient=True, redirect_stdout=False)
            self._live.start()
            _send_log_to(sys.stderr)  # now the display's stand-in, which prints above the live line
        self._ticker = asyncio.ensure_future(self._tick())

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(_LIVE_INTERVAL if self._live else self.interval)
            if self._live:
                self._spinner.update(text=status_line(self.stats))
            else:
                self._say(f"{datetime.now():%Y-%m-%d %H:%M:%S} {status_line(self.stats)}")

    def _stop(self, reason: str) -> None:
        self._reason = reason
        if self._ticker:
            self._ticker.cancel()
        if self._live:
            self._live.stop()
            _send_log_to(sys.stderr)

    def _summarise(self) -> None:
        self._say(in_own_words("\n".join(self.summarise(self._reason))))
        if self._held_back:
            _send_log_to(sys.stderr)
            has_failed = self.stats.exit_status(self._reason) is ExitStatus.FAILED
            if has_failed or self.control.error or self.stats.faults:
                sys.stderr.writelines(self._held_back.lines)

    def _say(self, text: str) -> None:
        if self.log_file:
            with open(self.log_file, "a", encoding="utf-8") as log:  # noqa: PTH123
                print(text, file=log)
        if self._live or not self.log_file:
            print(text, file=self._held_back or sys.stderr, flush=True)


class _LastLines(io.StringIO):
    def __init__(self) -> None:
        super().__init__()
        self.lines: deque[str] = deque(maxlen=_WRITES_HELD_BACK)

    def write(self, text: str) -> int:
        self.lines.append(text)
        return len(text)


def is_quiet(setting: bool | str, refreshes: bool) -> bool:
    """cron mails whatever a job prints."""
    return refreshes and not sys.stderr.isatty() if setting == "auto" else bool(setting)


def _send_log_to(stream: TextIO) -> None:
    handler = get_scrapy_root_handler()
    if type(handler) is logging.StreamHandler:
        handler.setStream(stream)
