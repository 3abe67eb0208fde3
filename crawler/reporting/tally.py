"""A run's counts."""

import logging
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from crawler.frontier import Counts
from crawler.seeds import Rejection
from pagestore.outcomes import Outcome
from pagestore.rows import PageRow, Score

logger = logging.getLogger("pagetruth.seeds")

REJECTIONS_LOGGED = 50
REJECTIONS_KEPT = 100_000


@dataclass
class Tally:
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    listed: int = 0
    rejected: int = 0
    rejections: list[Rejection] = field(default_factory=list)
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    fit: int = 0
    reused: int = 0
    listed_failures: int = 0
    frontier: Counts = field(default_factory=Counts)
    _started: float = field(default_factory=time.monotonic)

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

    def count_page(self, row: PageRow, score: Score | None, reused: bool) -> None:
        if reused:
            self.reused += 1
            return
        self.outcomes[row.outcome] += 1
        self.fit += bool(score and score.fit)
        self.listed_failures += row.outcome is Outcome.FAILED and row.depth == 0
        if row.reason:
            self.reasons[row.reason.value] += 1

    @property
    def done(self) -> int:
        return self.outcomes.total()

    @property
    def waiting(self) -> int:
        return self.frontier.waiting + self.frontier.leased

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def pages_per_minute(self) -> float:
        return self.outcomes[Outcome.CAPTURED] * 60 / self.seconds

    @property
    def all_failed(self) -> bool:
        """Listed URLs failed and nothing was captured. A broken link alone is no failed run."""
        return bool(self.listed_failures) and not (self.outcomes[Outcome.CAPTURED] or self.reused)
