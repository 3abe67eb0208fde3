"""The file in `meta/` that says how a run was made and what came of it."""

import asyncio
import platform
import re
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Self

import msgspec
from scrapy import signals
from scrapy.crawler import Crawler

import pagestore
from crawler import settings as project_settings
from crawler.run import run_of
from pagestore.errors import PagetruthError
from pagestore.outcomes import Outcome

MANIFEST_FORMAT = 1


class Manifest:
    """Written at the start, so that a killed run has one too, and again at the end."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._run = run_of(crawler)
        crawler.signals.connect(self._write, signals.spider_opened)
        crawler.signals.connect(self._write, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def _write(self, reason: str | None = None) -> None:
        content = msgspec.json.format(msgspec.json.encode(self._content(reason)))
        try:
            await asyncio.to_thread(self._run.store.put, self._run.manifest_key, content)
        except PagetruthError as error:
            self._run.abort(error)

    def _content(self, reason: str | None) -> dict[str, object]:
        run, tally = self._run, self._run.tally
        return {
            "format": MANIFEST_FORMAT,
            "run": run.id,
            "started_at": tally.started_at,
            "ended_at": datetime.now(UTC) if reason else None,
            "end": reason,
            "error": str(run.error) if run.error else None,
            "arguments": {
                "csv": run.arguments.csv,
                "url": run.arguments.url.url if run.arguments.url else None,
                "depth": run.arguments.plan.max_depth,
                "pages_per_site": run.arguments.plan.pages_per_site,
                "viewports": run.arguments.plan.viewports,
                "refresh_seconds": run.arguments.refresh,
                "max_pages": run.arguments.max_pages,
                "max_seconds": run.arguments.max_time,
                **msgspec.to_builtins(run.arguments.seed_options),
            },
            "settings": self._settings(),
            "versions": {
                "pagetruth": pagestore.__version__,
                "python": platform.python_version(),
                "chromium": self._crawler.stats.get_value("pagetruth/chromium_version"),
                "model": run.scorer.version if run.scorer else None,
                **{name: version(name) for name in ("scrapy", "scrapy-playwright", "playwright")},
            },
            "counts": {
                "listed": tally.listed,
                "rejected": tally.rejected,
                **{outcome.value: tally.outcomes[outcome] for outcome in Outcome},
                "fit": tally.fit,
                "reused": tally.reused,
                "waiting": tally.waiting,
                "reasons": dict(tally.reasons),
            },
            "rejected_lines": [rejection._asdict() for rejection in tally.rejections],
        }

    def _settings(self) -> dict[str, object]:
        """The project's plain settings. Others might hold secrets."""
        values = {name: self._crawler.settings[name] for name in project_settings.declared_names}
        return {
            name: re.sub(r"(?<=://).*@|password=[^&]*", "", value)
            if isinstance(value, str)
            else value
            for name, value in values.items()
            if isinstance(value, str | int | float) and not name.endswith("TOKEN")
        }
