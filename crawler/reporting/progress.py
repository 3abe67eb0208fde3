"""Live progress in a terminal, plain lines anywhere else, and the closing summary."""

import asyncio
import io
import logging
import sys
from collections import deque
from datetime import datetime, timedelta
from typing import Self, TextIO

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.log import get_scrapy_root_handler

from crawler.exit_status import ExitStatus
from crawler.reporting.tally import REJECTIONS_LOGGED, Tally
from crawler.run import Run, run_of
from crawler.values import flag
from pagestore.outcomes import Outcome, Reason

_LIVE_INTERVAL = 0.5
_WRITES_HELD_BACK = 400


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("LOG_ENABLED"):
            raise NotConfigured
        self._run = run_of(crawler)
        self._log_file: str | None = crawler.settings["LOG_FILE"]
        self._spinner = Spinner("dots", "Starting")
        self._live: Live | None = None
        self._ticker: asyncio.Future[None] | None = None
        self._reason = "finished"
        self._held_back = _LastLines() if _is_quiet(crawler) else None
        crawler.signals.connect(self._open, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.spider_closed)
        crawler.signals.connect(self._summarise, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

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
            await asyncio.sleep(
                _LIVE_INTERVAL if self._live else self._run.config.progress_interval
            )
            if self._live:
                self._spinner.update(text=status_line(self._run.tally))
            else:
                self._say(f"{datetime.now():%Y-%m-%d %H:%M:%S} {status_line(self._run.tally)}")

    def _stop(self, reason: str) -> None:
        self._reason = reason
        if self._ticker:
            self._ticker.cancel()
        if self._live:
            self._live.stop()
            _send_log_to(sys.stderr)

    def _summarise(self) -> None:
        self._say("\n".join(summary(self._run, self._reason)))
        if self._held_back:
            _send_log_to(sys.stderr)
            if self._run.exit_status(self._reason) is ExitStatus.FAILED or self._run.error:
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


def _is_quiet(crawler: Crawler) -> bool:
    """cron mails whatever a job prints."""
    if str(crawler.settings["QUIET"]).lower() != "auto":
        return flag("QUIET", crawler.settings["QUIET"])
    return run_of(crawler).arguments.refresh is not None and not sys.stderr.isatty()


def _send_log_to(stream: TextIO) -> None:
    handler = get_scrapy_root_handler()
    if type(handler) is logging.StreamHandler:
        handler.setStream(stream)


def status_line(tally: Tally) -> str:
    return (
        f"{tally.done:,} done, {tally.waiting:,} waiting, "
        f"{tally.outcomes[Outcome.FAILED]:,} failed, {tally.fit:,} fit, "
        f"{tally.pages_per_minute:,.0f} pages per minute"
    )


def summary(run: Run, reason: str) -> list[str]:
    tally = run.tally
    lines = [
        f"{'Finished in' if reason == 'finished' else 'Stopped after'} "
        f"{timedelta(seconds=round(tally.seconds))}: "
        f"{tally.outcomes[Outcome.CAPTURED]:,} captured ({tally.fit:,} fit), "
        f"{tally.outcomes[Outcome.FAILED]:,} failed, {tally.outcomes[Outcome.SKIPPED]:,} skipped, "
        f"{tally.pages_per_minute:,.0f} pages per minute"
    ]
    details = {
        "Reasons": ", ".join(f"{name} {n:,}" for name, n in tally.reasons.most_common()),
        "Blocked": tally.reasons[Reason.ADDRESS_BLOCKED]
        and "addresses that are not public are refused unless ALLOWED_NETWORKS has them",
        "Earlier": _earlier(tally),
        "Waiting": tally.waiting and f"{tally.waiting:,}; the same command resumes",
        "Unscored": tally.frontier.postponed
        and f"{tally.frontier.postponed:,}, as the scorer was down; the same command scores them",
        "Bad rows": _bad_rows(tally),
        "Output": f"{run.store.location}/data",
        "Index": run.index.location,
        "Manifest": f"{run.store.location}/{run.manifest_key}",
    }
    lines += [f"  {name:<9} {text}" for name, text in details.items() if text]
    if tally.all_failed:
        lines.append("Nothing was captured. `scrapy pages` gives the reason for each URL.")
    return lines


def _earlier(tally: Tally) -> str:
    earlier = tally.frontier.done - tally.done
    return f"{earlier:,} already done by other runs" if earlier > 0 else ""


def _bad_rows(tally: Tally) -> str:
    if not tally.rejected:
        return ""
    more = f"the first {REJECTIONS_LOGGED} are above, and " * (tally.rejected > REJECTIONS_LOGGED)
    return f"{tally.rejected:,}; {more}the manifest lists them"
