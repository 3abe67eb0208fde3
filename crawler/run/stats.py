"""A run's counts."""

import logging
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Self

import msgspec

from crawler.run.exit_status import ExitStatus
from crawler.run.retries import Retry
from pagetruth.frontier import Counts
from pagetruth.records.labels import Flag
from pagetruth.records.outcomes import Outcome
from pagetruth.records.rows import PageRow, Score
from pagetruth.seeds import Rejection

logger = logging.getLogger("pagetruth.seeds")

REJECTIONS_LOGGED = 50
REJECTIONS_KEPT = 100_000


class HelperCounts(msgspec.Struct):
    """The fields of RunStats that the first process of PROCESSES adds to its own."""

    outcomes: dict[Outcome, int]
    reasons: dict[str, int]
    dropped_tasks: dict[str, int]
    fit: int
    incomplete: int
    reused: int
    listed_failures: int
    faults: int
    kept_tasks: int
    without_credentials: set[str]
    signed_out: set[str]


@dataclass
class RunStats:
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    listed: int = 0
    rejected: int = 0
    rejections: list[Rejection] = field(default_factory=list)
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    fit: int = 0
    incomplete: int = 0
    reused: int = 0
    listed_failures: int = 0
    frontier: Counts = field(default_factory=Counts)
    _started: float = field(default_factory=time.monotonic)
    had_work: bool = False
    retries: int = 0
    faults: int = 0
    """Pages on which a component raised."""
    without_credentials: set[str] = field(default_factory=set)
    """Entries that were set aside, as they were listed with another run's login or headers."""
    signed_out: set[str] = field(default_factory=set)
    """Entries that were set aside until their login is renewed."""
    step_seconds: dict[str, float] = field(default_factory=dict)
    stored_bytes: int = 0
    kept_tasks: int = 0
    dropped_tasks: Counter[str] = field(default_factory=Counter)
    helpers: list[HelperCounts] = field(default_factory=list)
    _work_began: float | None = None

    def as_helper(self) -> HelperCounts:
        return HelperCounts(*(getattr(self, name) for name in HelperCounts.__struct_fields__))

    def of_all_processes(self) -> Self:
        whole = replace(self, helpers=[])
        for counts in self.helpers:
            for name, more in msgspec.structs.asdict(counts).items():
                own = getattr(whole, name)
                setattr(whole, name, own | more if isinstance(own, set) else own + type(own)(more))
        return whole

    def note_work_begun(self) -> None:
        self._work_began = self._work_began or time.monotonic()

    def count_seeds(self, listed: int, rejections: list[Rejection]) -> None:
        self.listed += listed
        for rejection in rejections:
            self.rejected += 1
            if self.rejected <= REJECTIONS_KEPT:
                self.rejections.append(rejection)
            if self.rejected <= REJECTIONS_LOGGED:
                shown = f" {rejection.text!r}" if rejection.text else ""
                logger.warning(
                    "Skipped line %d: the address%s %s", rejection.line, shown, rejection.reason
                )

    def count_frontier(self, counts: Counts) -> None:
        self.frontier = counts
        self.had_work |= not counts.finished

    def count_attempt(
        self, retry: Retry | None, fault: str | None, seconds: dict[str, float]
    ) -> None:
        self.had_work = True
        self.retries += bool(retry and retry.counts_as)
        self.faults += bool(fault)
        for step, spent in seconds.items():
            self.step_seconds[step] = self.step_seconds.get(step, 0) + spent

    def count_page(self, row: PageRow, score: Score | None, reused: bool) -> None:
        if reused:
            self.reused += 1
            return
        self.outcomes[row.outcome] += 1
        self.fit += bool(score and score.fit)
        self.incomplete += Flag.INCOMPLETE in (row.flags or ())
        self.listed_failures += row.outcome is Outcome.FAILED and row.depth == 0
        if row.reason:
            self.reasons[row.reason.value] += 1

    def figures(self) -> dict[str, float]:
        """For Scrapy's stats."""
        return {
            **{f"outcome/{outcome}": count for outcome, count in self.outcomes.items()},
            **{f"reason/{reason}": count for reason, count in self.reasons.items()},
            **{f"seconds/{step}": round(spent, 3) for step, spent in self.step_seconds.items()},
            **{f"tasks/dropped/{reason}": count for reason, count in self.dropped_tasks.items()},
            **({"tasks/kept": self.kept_tasks} if self.kept_tasks or self.dropped_tasks else {}),
            "fit": self.fit,
            "reused": self.reused,
            "retries": self.retries,
            "component_errors": self.faults,
        }

    def exit_status(self, finish_reason: str | None) -> ExitStatus:
        """Of a run that no error has ended."""
        if finish_reason == "shutdown":
            return ExitStatus.INTERRUPTED
        whole = self.of_all_processes()
        return ExitStatus.FAILED if whole.all_failed or whole.unscored else ExitStatus.DONE

    @property
    def done(self) -> int:
        return self.outcomes.total()

    @property
    def waiting(self) -> int:
        return self.frontier.waiting + self.frontier.leased

    @property
    def unscored(self) -> int:
        return max(0, self.frontier.postponed - len(self.without_credentials | self.signed_out))

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def working_seconds(self) -> float:
        """Since the first page was begun, so without start-up."""
        return time.monotonic() - (self._work_began or time.monotonic())

    @property
    def pages_per_minute(self) -> float:
        return self.outcomes[Outcome.CAPTURED] * 60 / self.seconds

    @property
    def all_failed(self) -> bool:
        """Listed URLs failed and nothing was captured. A broken link alone is no failed run."""
        return bool(self.listed_failures) and not (self.outcomes[Outcome.CAPTURED] or self.reused)
