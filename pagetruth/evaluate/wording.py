"""A report in words, for the terminal and the page."""

from collections.abc import Iterator

from pagetruth.evaluate.intervals import FEWEST_PAGES, Interval
from pagetruth.evaluate.report import Report

_MANY_UNPARSED = 0.1


def percent(share: float) -> str:
    return f"{share * 100:.1f}%"


def points(share: float) -> str:
    return f"{share * 100:+.1f}"


def span(interval: Interval | None, sign: str = "") -> str:
    return " to ".join(f"{end * 100:{sign}.1f}" for end in interval or ())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summary(report: Report) -> Iterator[str]:
    yield (
        f"{report.served_model} is right on {percent(report.accuracy)}{_doubt(report.interval)} of "
        f"{counted(len(report.rows), 'row')} from {counted(report.pages, 'page')} "
        f"in {report.split}."
    )
    seen = report.by.get("seen_in_train", {})
    if "seen" in seen and (new := seen.get("new")):
        yield (
            f"Without the {counted(seen['seen'].rows, 'row')} also seen in train: "
            f"{percent(new.accuracy)}{_doubt(new.interval)}."
        )
    if other := report.against:
        yield (
            f"Against {other.served_model}: {points(other.difference)} points"
            f"{_doubt(other.interval, '+')} on {counted(other.rows, 'shared row')}, with "
            f"{other.gained:,} gained and {other.lost:,} lost."
        )


def outcomes(report: Report) -> str:
    return f"Rows: {', '.join(f'{n:,} {name}' for name, n in report.counts.items() if n)}."


def notices(report: Report, failure: str) -> Iterator[str]:
    """What to know before trusting the accuracy. `failure` is the server's last."""
    counts, rows = report.counts, len(report.rows)
    if unanswered := counts["unanswered"]:
        yield (
            f"Incomplete: the server left {counted(unanswered, 'row')} unanswered and unscored. "
            f"{failure} The same command asks only for those."
        )
    if other := report.convention:
        remedy = f"Export with --model {' or '.join(other.models)}." if other.models else ""
        yield (
            f"The answers fit other coordinates far better. Read as {other.name}, {other.hits:,} "
            f"of {other.rows:,} hit their target, against {other.hits_as_exported:,} as "
            f"{report.preset} reads them. "
            + (remedy or "Check whether the server resizes images, or name the units in --hint.")
        )
    if cut := counts["cut"]:
        yield (
            f"The limit on tokens cut off the reply to {counted(cut, 'row')}. They count as not "
            f"right, so the accuracy could be up to {percent(report.accuracy + cut / rows)}. "
            "A higher --max-tokens asks only for those again."
        )
    if counts["unparsed"] > _MANY_UNPARSED * rows:
        yield (
            f"The reply to {counted(counts['unparsed'], 'row')} could not be parsed. A model that "
            "was not trained on these prompts may need a --hint that says how to answer."
        )
    if unanswerable := counts["unanswerable"]:
        yield (
            f"Left out: {counted(unanswerable, 'row')} whose own answer misses the target. "
            "Export again to mend them."
        )
    seen = report.by.get("seen_in_train", {})
    if report.split != "train" and not seen:
        yield "This export does not mark the rows that are also in train. Export again to see them."
    if [*seen] == ["seen"]:
        yield "Every row is also in train, so a model could answer from memory."
    if report.pages < FEWEST_PAGES:
        yield f"An interval needs rows from at least {FEWEST_PAGES} pages."


def _doubt(interval: Interval | None, sign: str = "") -> str:
    return f" (95% interval {span(interval, sign)})" if interval else ""
