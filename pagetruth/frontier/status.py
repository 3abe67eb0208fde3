"""The status of the whole crawl, from the frontier's counters. It never reads the index."""

from datetime import timedelta

import msgspec

from pagetruth.frontier import Frontier, Worker
from pagetruth.frontier.base import CAPTURED_RESULTS
from pagetruth.records.outcomes import Outcome, Reason
from pagetruth.records.rows import PageRow, Score

_FIT, _UNFIT, _UNSCORED = CAPTURED_RESULTS


class Status(msgspec.Struct):
    waiting: int
    leased: int
    done: int
    postponed: int
    captured: int
    fit: int
    fit_share: float | None
    failed: dict[str, int]
    skipped: dict[str, int]
    workers: list[Worker]
    pages_per_minute: float
    seconds_left: int | None
    """An estimate for the URLs queued so far. Their links will add more."""

    def figures(self) -> dict[str, str]:
        left = self.seconds_left
        return {
            "Waiting": f"{self.waiting:,}",
            "Leased": f"{self.leased:,}",
            "Done": f"{self.done:,}",
            **({"Awaiting a score": f"{self.postponed:,}"} if self.postponed else {}),
            "Captured": f"{self.captured:,}",
            "Fit": "-" if self.fit_share is None else f"{self.fit_share:.0%}",
            "Failed": f"{sum(self.failed.values()):,}",
            "Skipped": f"{sum(self.skipped.values()):,}",
            "Workers": f"{len(self.workers):,}",
            "Pages a minute": f"{self.pages_per_minute:,.0f}",
            "Time left": "-" if left is None else str(timedelta(seconds=left)),
        }


def result_of(row: PageRow, score: Score | None) -> str:
    if row.reason:
        return row.reason.value
    return _UNSCORED if not score else _FIT if score.fit else _UNFIT


def read_status(frontier: Frontier) -> Status:
    counts, results, workers = frontier.counts(), frontier.results(), frontier.workers()
    scored, rate = results[_FIT] + results[_UNFIT], sum(w.done_per_minute for w in workers)

    def reasons(outcome: Outcome) -> dict[str, int]:
        own = {reason.value for reason in Reason if reason.outcome is outcome}
        return {result: count for result, count in results.most_common() if result in own}

    left = counts.waiting + counts.leased
    return Status(
        waiting=counts.waiting,
        leased=counts.leased,
        done=counts.done,
        postponed=counts.postponed,
        captured=scored + results[_UNSCORED],
        fit=results[_FIT],
        fit_share=round(results[_FIT] / scored, 4) if scored else None,
        failed=reasons(Outcome.FAILED),
        skipped=reasons(Outcome.SKIPPED),
        workers=workers,
        pages_per_minute=round(sum(worker.captured_per_minute for worker in workers), 1),
        seconds_left=round(left * 60 / rate) if rate else None if left else 0,
    )
