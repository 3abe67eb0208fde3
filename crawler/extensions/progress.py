"""Live progress in a terminal, plain lines anywhere else, and the closing summary."""

import asyncio
import functools
import io
import logging
import sys
from collections import deque
from collections.abc import Callable
from datetime import datetime
from typing import Self, TextIO

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.log import get_scrapy_root_handler

from crawler.command import in_own_words
from crawler.run.control import RunControl
from crawler.run.exit_status import ExitStatus
from crawler.run.parts import parts_of
from crawler.run.stats import RunStats
from crawler.run.summary import status_line, summary
from pagetruth.records.values import flag

_LIVE_INTERVAL = 0.5
_WRITES_HELD_BACK = 400


class Progress:
    """`summarise` is given the reason why the run has ended."""

    def __init__(
        self,
        stats: RunStats,
        control: RunControl,
        summarise: Callable[[str], list[str]],
        interval: float,
        log_file: str | None,
        is_quiet: bool,
    ) -> None:
        self._stats = stats
        self._control = control
        self._summary = summarise
        self._interval = interval
        self._log_file = log_file
        self._spinner = Spinner("dots", "Starting")
        self._live: Live | None = None
        self._ticker: asyncio.Future[None] | None = None
        self._reason = "finished"
        self._held_back = _LastLines() if is_quiet else None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("LOG_ENABLED"):
            raise NotConfigured
        parts = parts_of(crawler)
        progress = cls(
            parts.stats,
            parts.control,
            functools.partial(summary, parts.stats, parts.arguments, parts.places),
            parts.config.progress_interval,
            crawler.settings["LOG_FILE"],
            _is_quiet(crawler.settings["QUIET"], parts.arguments.refresh is not None),
        )
        crawler.signals.connect(progress._open, signals.spider_opened)
        crawler.signals.connect(progress._stop, signals.spider_closed)
        crawler.signals.connect(progress._summarise, signals.engine_stopped)
        return progress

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
            await asyncio.sleep(_LIVE_INTERVAL if self._live else self._interval)
            if self._live:
                self._spinner.update(text=status_line(self._stats))
            else:
                self._say(f"{datetime.now():%Y-%m-%d %H:%M:%S} {status_line(self._stats)}")

    def _stop(self, reason: str) -> None:
        self._reason = reason
        if self._ticker:
            self._ticker.cancel()
        if self._live:
            self._live.stop()
            _send_log_to(sys.stderr)

    def _summarise(self) -> None:
        self._say(in_own_words("\n".join(self._summary(self._reason))))
        if self._held_back:
            _send_log_to(sys.stderr)
            status = ExitStatus.for_run(self._control.error, self._stats, self._reason)
            if status is ExitStatus.FAILED or self._control.error or self._stats.faults:
                sys.stderr.writelines(self._held_back.lines)

    def _say(self, text: str) -> None:
        if self._log_file:
            with open(self._log_file, "a", encoding="utf-8") as log:  # noqa: PTH123
                print(text, file=log)
        if self._live or not self._log_file:
            print(text, file=self._held_back or sys.stderr, flush=True)


class _LastLines(io.StringIO):
    def __init__(self) -> None:
        super().__init__()
        self.lines: deque[str] = deque(maxlen=_WRITES_HELD_BACK)

    def write(self, text: str) -> int:
        self.lines.append(text)
        return len(text)


def _is_quiet(setting: object, refreshes: bool) -> bool:
    """cron mails whatever a job prints."""
    if str(setting).lower() != "auto":
        return flag("QUIET", setting)
    return refreshes and not sys.stderr.isatty()


def _send_log_to(stream: TextIO) -> None:
    handler = get_scrapy_root_handler()
    if type(handler) is logging.StreamHandler:
        handler.setStream(stream)
