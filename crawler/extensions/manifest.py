"""The file in `meta/` that says how a run was made and what came of it."""

import platform
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

import msgspec
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.signalmanager import SignalManager

from classifier.scorer import Scorer
from crawler import settings as project_settings
from crawler.component import Component
from crawler.config.arguments import Arguments
from crawler.run.control import RunControl
from crawler.run.stats import RunStats
from pagetruth.net.visitor import Visitor
from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Outcome
from pagetruth.records.version import __version__

MANIFEST_FORMAT = 1


@dataclass(eq=False, repr=False)
class Manifest(Component):
    """Written at the start, so that a killed run has one too, and again at the end."""

    write: Callable[[bytes], Awaitable[None]]
    description: Callable[[], dict[str, object]]
    stats: RunStats
    control: RunControl
    run_id: str

    def connect(self, manager: SignalManager) -> None:
        manager.connect(self._write, signals.spider_opened)
        manager.connect(self._write, signals.spider_closed)

    async def _write(self, reason: str | None = None) -> None:
        content = msgspec.json.format(msgspec.json.encode(self._content(reason)))
        try:
            await self.write(content)
        except PagetruthError as error:
            self.control.abort(error)

    def _content(self, reason: str | None) -> dict[str, object]:
        stats, error = self.stats, self.control.error
        return {
            "format": MANIFEST_FORMAT,
            "run": self.run_id,
            "started_at": stats.started_at,
            "ended_at": datetime.now(UTC) if reason else None,
            "end": reason,
            "error": str(error) if error else None,
            **self.description(),
            "counts": {
                "listed": stats.listed,
                "rejected": stats.rejected,
                **{outcome.value: stats.outcomes[outcome] for outcome in Outcome},
                "fit": stats.fit,
                "reused": stats.reused,
                "waiting": stats.waiting,
                "component_errors": stats.faults,
                "reasons": dict(stats.reasons),
                "tasks": {"kept": stats.kept_tasks, "dropped": dict(stats.dropped_tasks)},
            },
            "rejected_lines": [rejection._asdict() for rejection in stats.rejections],
        }


def describe_run(
    crawler: Crawler,
    arguments: Arguments,
    visitor: Visitor,
    scorer: Scorer | None,
    faults: list[str],
) -> dict[str, object]:
    """How the run was made. Of its credentials there are only names."""
    return {
        "spider": crawler.spidercls.name,
        "arguments": {
            "csv": arguments.csv,
            "url": arguments.url.url if arguments.url else None,
            "archive": visitor.archive or None,
            "depth": arguments.plan.max_depth,
            "pages_per_site": arguments.plan.pages_per_site,
            "viewports": arguments.plan.viewports,
            "tasks": arguments.plan.states.tasks if arguments.plan.states else 0,
            "refresh_seconds": arguments.refresh,
            "max_pages": arguments.max_pages,
            "max_seconds": arguments.max_time,
            "sitemap": arguments.finds_sitemaps or arguments.sitemaps,
            "allow": arguments.plan.rules.scope.allow,
            "deny": arguments.plan.rules.scope.deny,
            "profile": visitor.profiles[-1],
            **msgspec.to_builtins(arguments.seed_options),
        },
        "archive_faults": faults,
        "settings": _settings(crawler.settings),
        "versions": {
            "pagetruth": __version__,
            "python": platform.python_version(),
            "chromium": crawler.stats.get_value("pagetruth/chromium_version"),
            "model": scorer.version if scorer else None,
            **{name: version(name) for name in ("scrapy", "scrapy-playwright", "playwright")},
        },
    }


def _settings(settings: BaseSettings) -> dict[str, object]:
    """The project's plain settings. Others might hold secrets."""
    values = {name: settings[name] for name in project_settings.declared_names}
    return {
        name: re.sub(r"(?<=://).*@|password=[^&]*", "", value) if isinstance(value, str) else value
        for name, value in values.items()
        if isinstance(value, str | int | float) and not name.endswith("TOKEN")
    }
