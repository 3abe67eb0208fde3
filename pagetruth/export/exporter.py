"""An export from its plan to its finished folder."""

import contextlib
import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path

from pagetruth.export.drawing.handwriting import require_fonts
from pagetruth.export.formats import LaunchOptions, Writer, writer_for
from pagetruth.export.formats.chat import ChatWriter
from pagetruth.export.formats.tasks import TaskWriter
from pagetruth.export.notes import unfound_rows
from pagetruth.export.options import Options
from pagetruth.export.passes import ExportPass, TaskPass
from pagetruth.export.plan import Plan
from pagetruth.export.report import LIFTED_BY, ExportReport, Filter, Summary
from pagetruth.export.seen_in_train import INSTRUCTION_KEYS, mark_seen_in_train
from pagetruth.export.staging import staged
from pagetruth.records.errors import InputError, StorageError
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index

_NOTES = "notes.sqlite"
_MOST_PASSES = 3


def export(
    store: FileStore,
    index: Index,
    target: Path,
    options: Options,
    launch_options: LaunchOptions | None = None,
) -> Summary:
    """Write a training set to `target`."""
    options = options.resolved()
    if options.style == "sketch":
        require_fonts()
    kind = writer_for(options, store, launch_options)
    with staged(target) as folder, contextlib.ExitStack() as stack:
        notes = folder / _NOTES
        stack.callback(notes.unlink)
        database = stack.enter_context(contextlib.closing(sqlite3.connect(notes)))
        try:
            database.execute("PRAGMA journal_mode = OFF")
            plan = Plan(database, store, index.pages(), options)
            return _carry_out(plan, kind, store, database, folder)
        except sqlite3.Error as error:
            raise StorageError(f"Cannot write to {target}: {error}") from error


def _carry_out(
    plan: Plan,
    kind: Callable[[Path, Options], Writer],
    store: FileStore,
    database: sqlite3.Connection,
    folder: Path,
    passes: int = _MOST_PASSES,
) -> Summary:
    """Starts again if all that a split was given is left out, and another has a group to spare."""
    options = plan.options
    with (
        contextlib.closing(ExportReport(folder, options, plan.candidates.size)) as report,
        contextlib.closing(kind(folder, options)) as writer,
    ):
        one_pass = TaskPass if isinstance(writer, TaskWriter) else ExportPass
        one_pass(store, database, plan, report, writer).run()
        if isinstance(writer, ChatWriter):
            report.count_missed(kept=writer.questions)
        _refuse_if_empty(summary := report.summary)
        # A split with no missed rows stays empty, or held-out rows would be moved to `train`.
        if passes == 1 or options.missed or not plan.splits.reassign():
            summary.groups = plan.splits.exported_groups()
            if key := INSTRUCTION_KEYS.get(options.format):
                writer.close()
                summary.seen_in_train = mark_seen_in_train(folder, key, database)
            writer.finish(summary)
            report.finish(writer.contact_sheet())
            return summary
    for entry in set(folder.iterdir()) - {folder / _NOTES}:
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    return _carry_out(plan, kind, store, database, folder, passes - 1)


def _refuse_if_empty(summary: Summary) -> None:
    if any(split.images for split in summary.splits.values()):
        return
    if summary.missed:
        raise InputError(f"Nothing to export. {unfound_rows(summary)}")
    if not summary.captures and summary.options["format"] == "tasks":
        raise InputError(
            "Nothing to export: the store has no trajectories. Crawl with -a tasks=5, or record "
            "your own scripts with pagetruth.record."
        )
    if not summary.captures:
        raise InputError("Nothing to export: the store has no captures.")
    applied = [name for name in Filter if name in summary.filtered]
    counts = ", ".join(f"{name} {summary.filtered[name]:,}" for name in applied)
    remedy = f" See {LIFTED_BY[applied[-1]]}." if applied[-1] in LIFTED_BY else ""
    raise InputError(
        f"Nothing to export: the filter {applied[-1]} took the last of {summary.captures:,} "
        f"captures ({counts}).{remedy}"
    )
