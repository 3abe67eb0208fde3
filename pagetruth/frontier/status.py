"""The status of the whole crawl: the frontier's queue and workers, and the URLs' outcomes."""

from collections import Counter
from datetime import timedelta

import msgspec

from pagetruth.frontier import Frontier, Worker
from pagetruth.records.outcomes import Outcome, Reason
from pagetruth.records.rows import CAPTURED_RESULTS, PageRow, Score

_FIT, _UNFIT, _UNSCORED = CAPTURED_RESULTS
NOTES = {"Set aside": "until a login is renewed or the scorer answers"}


class Outcomes(msgspec.Struct):
    """Each URL counts once, by its newest attempt."""

    captured: int
    fit: int
    """By their scores."""
    fit_share: float | None
    failed: dict[str, int]
    skipped: dict[str, int]

    @classmethod
    def of(cls, results: Counter[str]) -> "Outcomes":
        def reasons(outcome: Outcome) -> dict[str, int]:
            own = {reason.value for reason in Reason if reason.outcome is outcome}
            return {result: count for result, count in results.most_common() if result in own}

        scored = results[_FIT] + results[_UNFIT]
        return cls(
            captured=scored + results[_UNSCORED],
            fit=results[_FIT],
            fit_share=round(results[_FIT] / scored, 4) if scored else None,
            failed=reasons(Outcome.FAILED),
            skipped=reasons(Outcome.SKIPPED),
        )

    def figures(self) -> dict[str, str]:
        return {
            "Captured": f"{self.captured:,}",
            "Scored as fit": "-" if self.fit_share is None else f"{self.fit_share:.0%}",
            "Failed": f"{sum(self.failed.values()):,}",
            "Skipped": f"{sum(self.skipped.values()):,}",
        }


class Status(Outcomes):
    waiting: int
    leased: int
    done: int
    postponed: int
    workers: list[Worker]
    pages_per_minute: float
    seconds_left: int | None
    """An estimate for the URLs queued so far. Their links will add more."""

    def queue_figures(self) -> dict[str, str]:
        left = self.seconds_left
        return {
            "Waiting": f"{self.waiting:,}",
            "Leased": f"{self.leased:,}",
            "Done": f"{self.done:,}",
            **({"Set aside": f"{self.postponed:,}"} if self.postponed else {}),
            "Workers": f"{len(self.workers):,}",
            "Pages a minute": f"{self.pages_per_minute:,.0f}",
            "Time left": "-" if left is None else str(timedelta(seconds=left)),
        }


def result_of(row: PageRow, score: Score | None) -> str:
    if row.reason:
        return row.reason.value
    return _UNSCORED if not score else _FIT if score.fit else _UNFIT


def read_status(frontier: Frontier, results: Counter[str]) -> Status:
    """`results` counts the URLs by their `result_of`."""
    counts, workers = frontier.counts(), frontier.workers()
    left, rate = counts.waiting + counts.leased, sum(w.done_per_minute for w in workers)
    return Status(
        **msgspec.structs.asdict(Outcomes.of(results)),
        waiting=counts.waiting,
        leased=counts.leased,
        done=counts.done,
        postponed=counts.postponed,
        workers=workers,
        pages_per_minute=round(sum(worker.captured_per_minute for worker in workers), 1),
        seconds_left=round(left * 60 / rate) if rate else None if left else 0,
    )
