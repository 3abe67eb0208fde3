"""What report.json holds."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import msgspec

from pagetruth.evaluate.conventions import Convention
from pagetruth.evaluate.intervals import Interval, interval
from pagetruth.evaluate.questions import Question
from pagetruth.evaluate.scoring import Outcome, judge
from pagetruth.export.chat.server import Reply
from pagetruth.export.missed import REPORT_FORMAT
from pagetruth.records.errors import InputError
from pagetruth.records.version import __version__

_SIZES = {16: "under 16 px", 32: "16 to 31 px", 64: "32 to 63 px", float("inf"): "64 px or more"}


class Row(msgspec.Struct, kw_only=True):
    id: str
    page: str
    task: str
    instruction: str
    outcome: Outcome
    score: float
    reply: str

    @property
    def is_right(self) -> bool:
        return self.outcome is Outcome.RIGHT


class Tally(msgspec.Struct, kw_only=True):
    accuracy: float
    interval: Interval | None
    rows: int
    pages: int
    unparsed: int
    mean_score: float


class Difference(msgspec.Struct, kw_only=True):
    """On the rows that both reports have."""

    difference: float
    interval: Interval | None
    accuracy: float
    other_accuracy: float
    rows: int
    pages: int
    gained: int
    lost: int


class Comparison(Difference, kw_only=True):
    served_model: str
    by: dict[str, dict[str, Difference]]
    gained_ids: list[str]
    lost_ids: list[str]


class Report(msgspec.Struct, kw_only=True):
    format: int = REPORT_FORMAT
    pagetruth: str = __version__
    served_model: str
    endpoint: str
    export: str
    preset: str
    split: str
    hint: str
    accuracy: float
    interval: Interval | None
    pages: int
    counts: dict[str, int]
    """The rows by outcome, and those that are not scored: `unanswered` and `unanswerable`."""
    notices: list[str] = []
    convention: Convention | None
    by: dict[str, dict[str, Tally]]
    against: Comparison | None
    missed: list[str]
    rows: list[Row]


Scored = list[tuple[Question, Row]]


def scored_row(question: Question, reply: Reply) -> Row:
    facts, (outcome, score) = question.facts, judge(question, reply)
    return Row(
        id=facts.id,
        page=question.source.url,
        task=facts.task,
        instruction=facts.instruction,
        outcome=outcome,
        score=round(score, 4),
        reply=reply.text,
    )


def tally(scored: Scored) -> Tally:
    pages, rights = [row.page for _, row in scored], [row.is_right for _, row in scored]
    return Tally(
        accuracy=sum(rights) / len(scored),
        interval=interval(pages, rights),
        rows=len(scored),
        pages=len(set(pages)),
        unparsed=outcomes(scored)[Outcome.UNPARSED],
        mean_score=round(sum(row.score for _, row in scored) / len(scored), 4),
    )


def outcomes(scored: Scored) -> dict[str, int]:
    counts = Counter(row.outcome for _, row in scored)
    return {outcome.value: counts[outcome] for outcome in Outcome}


def _size_of(question: Question) -> str:
    """The target's shorter side."""
    if not (box := question.facts.box):
        return ""
    return next(name for below, name in _SIZES.items() if min(box[2:]) / question.zoom < below)


def _seen(question: Question) -> str:
    return {True: "seen", False: "new", None: ""}[question.facts.seen_in_train]


_GROUPS: dict[str, Callable[[Question], str]] = {
    "seen_in_train": _seen,
    "task": lambda question: question.facts.task,
    "action": lambda question: question.facts.action,
    "kind": lambda question: question.facts.kind,
    "target": lambda question: question.facts.target,
    "size": _size_of,
    "viewport": lambda question: question.source.viewport,
    "site": lambda question: question.source.site,
}


def grouped(scored: Scored, split: str) -> dict[str, dict[str, Scored]]:
    """A row is in no group of a property that it lacks. The largest groups come first."""
    by: dict[str, dict[str, Scored]] = {}
    for title, name_of in _GROUPS.items():
        groups: dict[str, Scored] = defaultdict(list)
        for each in scored:
            groups[name_of(each[0])].append(each)
        order = (
            _SIZES.values() if title == "size" else sorted(groups, key=lambda n: -len(groups[n]))
        )
        names = [name for name in order if name and name in groups]
        if names and (title, split) != ("seen_in_train", "train"):
            by[title] = {name: groups[name] for name in names}
    return by


def read_report(path: Path) -> Report:
    try:
        whole = msgspec.json.decode(path.read_bytes())
        if whole["format"] > REPORT_FORMAT:
            raise InputError(f"{path} has report format {whole['format']}. Upgrade Pagetruth.")
        return msgspec.convert(whole, Report)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path} is not a report of `scrapy evaluate`.") from None
