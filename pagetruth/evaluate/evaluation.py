"""From an export and a server to a report."""

import contextlib
from pathlib import Path

import msgspec

from pagetruth.evaluate.asking import Asker
from pagetruth.evaluate.comparison import Baseline
from pagetruth.evaluate.conventions import better_convention
from pagetruth.evaluate.options import Options
from pagetruth.evaluate.page import render
from pagetruth.evaluate.questions import Export, Question
from pagetruth.evaluate.report import (
    Report,
    grouped,
    outcomes,
    read_report,
    scored_row,
    tally,
)
from pagetruth.evaluate.scoring import Outcome, is_answerable
from pagetruth.evaluate.wording import notices
from pagetruth.export.missed import REPORT
from pagetruth.records.errors import InputError, PagetruthError, StorageError

PAGE = "report.html"


def evaluate(options: Options) -> Report:
    """Writes the report too. All input is checked before the first request."""
    export = Export(options.export)
    chosen = export.questions(options.split, options.tasks, options.limit)
    if not (questions := list(filter(is_answerable, chosen))):
        raise InputError(f"The answers in {options.export} miss their own targets. Export again.")
    baseline = _baseline(options, questions)
    with contextlib.closing(Asker(options)) as asker:
        replies = asker.ask(questions)
    scored = [
        (q, scored_row(q, reply)) for q, reply in zip(questions, replies, strict=True) if reply
    ]
    if not scored:
        raise PagetruthError(
            f"No row was answered. Check --served-model and the server's log. {asker.failure}"
        )
    whole, rows = tally(scored), [row for _, row in scored]
    unscored = {"unanswered": replies.count(None), "unanswerable": len(chosen) - len(questions)}
    report = Report(
        served_model=options.served_model,
        endpoint=asker.server.url,
        export=options.export.resolve().name,
        preset=export.model,
        split=options.split,
        hint=options.hint,
        accuracy=whole.accuracy,
        interval=whole.interval,
        pages=whole.pages,
        counts=outcomes(scored) | unscored,
        convention=better_convention([(question, row.reply) for question, row in scored]),
        by={
            title: {name: tally(own) for name, own in groups.items()}
            for title, groups in grouped(scored, options.split).items()
        },
        against=baseline.compare(scored, options.split) if baseline else None,
        missed=[row.id for row in rows if row.outcome in {Outcome.WRONG, Outcome.UNPARSED}],
        rows=rows,
    )
    report.notices = list(notices(report, asker.failure))
    _write(options.output / REPORT, msgspec.json.format(msgspec.json.encode(report)))
    _write(options.output / PAGE, render(report, scored).encode())
    return report


def _baseline(options: Options, questions: list[Question]) -> Baseline | None:
    if not options.against:
        return None
    path = options.against / REPORT if options.against.is_dir() else options.against
    if path.resolve() == (options.output / REPORT).resolve():
        raise InputError(f"This run would replace {path}. Give another --output.")
    baseline = Baseline(read_report(path))
    if not any(map(baseline.row_for, questions)):
        raise InputError(f"{path} has none of these rows. Give the same export and --split.")
    return baseline


def _write(path: Path, content: bytes) -> None:
    try:
        (unfinished := path.with_name(f".{path.name}")).write_bytes(content)
        unfinished.replace(path)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error
