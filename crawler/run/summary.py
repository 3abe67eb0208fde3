"""How a run is going and how it went, in words."""

from dataclasses import dataclass
from datetime import timedelta

from crawler.config.arguments import Arguments
from crawler.run.projection import projection
from crawler.run.stats import REJECTIONS_LOGGED, RunStats
from pagetruth.records.outcomes import Outcome, Reason


@dataclass(frozen=True)
class Places:
    store: str
    index: str
    frontier: str
    manifest_key: str


def status_line(own: RunStats) -> str:
    tally = own.of_all_processes()
    return (
        f"{tally.done:,} done, {tally.waiting:,} waiting, "
        f"{tally.outcomes[Outcome.FAILED]:,} failed, {tally.fit:,} fit, "
        f"{tally.pages_per_minute:,.0f} pages per minute"
    )


def summary(own: RunStats, arguments: Arguments, places: Places, reason: str) -> list[str]:
    stats = own.of_all_processes()
    lines = [
        f"{'Finished in' if reason == 'finished' else 'Stopped after'} "
        f"{timedelta(seconds=round(stats.seconds))}: "
        f"{stats.outcomes[Outcome.CAPTURED]:,} captured ({stats.fit:,} fit), "
        f"{stats.outcomes[Outcome.FAILED]:,} failed, {stats.outcomes[Outcome.SKIPPED]:,} skipped, "
        f"{stats.pages_per_minute:,.0f} pages per minute"
        + (f" in {len(own.helpers) + 1} processes" if own.helpers else "")
    ]
    earlier, set_aside = stats.frontier.done - stats.done, len(stats.without_credentials)
    details = {
        "Reasons": ", ".join(f"{name} {n:,}" for name, n in stats.reasons.most_common()),
        "Tasks": _tasks(stats, arguments),
        "Blocked": stats.reasons[Reason.ADDRESS_BLOCKED]
        and "addresses that are not public are refused unless ALLOWED_NETWORKS has them",
        "Lacking": stats.incomplete
        and f"{stats.incomplete:,} incomplete and not exported; `scrapy requeue` queues them",
        "Errors": stats.faults and f"a component failed on {stats.faults:,}; the log has each",
        "Earlier": earlier > 0 and f"{earlier:,} already done by other runs",
        "Waiting": stats.waiting and f"{stats.waiting:,}; the same command resumes",
        "Projected": projection(stats, arguments),
        "Set aside": set_aside
        and f"{set_aside:,}, for a run with the same storage_state, headers and archive",
        "No login": stats.signed_out
        and f"{len(stats.signed_out):,} waiting; renew it, and the same command resumes",
        "Unscored": stats.unscored
        and f"{stats.unscored:,}, as the scorer was down; the same command scores them",
        "Bad rows": _bad_rows(stats),
        "Output": f"{places.store}/data",
        "Index": places.index,
        "Manifest": f"{places.store}/{places.manifest_key}",
    }
    lines += [f"  {name:<9} {text}" for name, text in details.items() if text]
    if stats.all_failed:
        lines.append("Nothing was captured. `scrapy pages` gives the reason for each URL.")
    elif reason == "finished" and not (
        stats.done or set_aside or stats.signed_out or (stats.had_work and not stats.reused)
    ):
        lines.append(f"Nothing to do: {_why_idle(stats, arguments, places)}")
    return lines


def _why_idle(stats: RunStats, arguments: Arguments, places: Places) -> str:
    if arguments.only_requested:
        return "no page has been asked for over HTTP."
    if not (stats.frontier.done or stats.reused):
        return (
            f"no -a csv, url or sitemap was given, and the frontier at {places.frontier} is empty. "
            "To resume a crawl, give its STORE_URI."
        )
    if arguments.refresh is not None:
        return "no page is older than -a refresh."
    return (
        "every URL has its outcome. Give -a refresh=7d to capture again what is older than that, "
        "or run `scrapy requeue` to try the failed ones again."
    )


def _tasks(stats: RunStats, arguments: Arguments) -> str:
    dropped, plan = stats.dropped_tasks, arguments.plan.states
    if not (stats.kept_tasks or dropped or (stats.done and plan and plan.tasks)):
        return ""
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in dropped.most_common())
    return f"{stats.kept_tasks:,} kept, {dropped.total():,} dropped" + (reasons and f" ({reasons})")


def _bad_rows(stats: RunStats) -> str:
    if not stats.rejected:
        return ""
    more = (
        f"the first {REJECTIONS_LOGGED} are above, and "
        if stats.rejected > REJECTIONS_LOGGED
        else ""
    )
    return f"{stats.rejected:,}; {more}the manifest lists them"
