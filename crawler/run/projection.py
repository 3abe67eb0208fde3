"""What a whole list would cost, from the part of it that a run with a budget has done."""

from crawler.config.arguments import Arguments
from crawler.run.stats import RunStats
from pagetruth.browser.machine import own_cores
from pagetruth.records.outcomes import Outcome


def projection(stats: RunStats, arguments: Arguments) -> str:
    """Empty unless `max_pages` has left work. Failures count, as the rest will have them too."""
    if not (arguments.max_pages and stats.waiting and stats.outcomes[Outcome.CAPTURED]):
        return ""

    def cost(pages: int) -> str:
        hours = stats.working_seconds * own_cores() / 3600 * pages / stats.done
        gigabytes = stats.stored_bytes / 1e9 * pages / stats.done
        return f"{_rounded(hours)} core-hours and {_rounded(gigabytes)} GB"

    plan, known = arguments.plan, stats.frontier.done + stats.waiting
    most = stats.listed * (1 + plan.pages_per_site) * len(plan.viewports) if plan.max_depth else 0
    text = f"{cost(known)} for the {known:,} pages known"
    return text + (f"; at most {cost(most)} with all links followed" if most > known else "")


def _rounded(amount: float) -> str:
    """To two figures, which is all that a sample can give."""
    near = float(f"{amount:.2g}")
    return f"{near:,.0f}" if near >= 10 else f"{near:.6f}".rstrip("0").rstrip(".")
