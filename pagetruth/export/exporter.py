"""An export from start to end: signatures, a plan, independent shards, and a merge."""

import contextlib
import dataclasses
import sqlite3
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from pagetruth.export.candidates import Candidates
from pagetruth.export.drawing.handwriting import require_fonts
from pagetruth.export.formats import LaunchOptions, writer_for
from pagetruth.export.jobs import Jobs
from pagetruth.export.merge import Merge, results_of
from pagetruth.export.options import Options
from pagetruth.export.output import Output, opened_output
from pagetruth.export.plan import Plan
from pagetruth.export.report import ExportReport, Filter, Summary
from pagetruth.export.shard_writing import ShardWriting, packed_shard
from pagetruth.export.sharding import shards_of
from pagetruth.export.signatures import Signatures
from pagetruth.records.errors import StorageError
from pagetruth.records.rows import IndexedPage
from pagetruth.records.version import __version__
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.pool import Pool, ProcessPool

_WORK_FORMAT = 1
_MOST_REASSIGNMENTS = 2


def export(
    store: FileStore,
    index: Index,
    target: str | Path,
    options: Options,
    launch_options: LaunchOptions | None = None,
    pool: Pool | None = None,
) -> Summary:
    """Write a training set to a folder or to S3, or finish one that was interrupted there.

    It closes the pool.
    """
    options = options.resolved()
    if options.style == "sketch":
        require_fonts()
    writing = ShardWriting(store, options, writer_for(options, store, launch_options))
    with (
        opened_output(target) as output,
        output.scratch() as scratch,
        contextlib.closing(pool or ProcessPool()) as workers,  # before their folders are removed
    ):
        try:
            with contextlib.closing(sqlite3.connect(Path(scratch, "plan.sqlite"))) as database:
                database.execute("PRAGMA journal_mode = OFF")
                run = _Export(database, _pages(index, options), writing, output, workers)
                return run.into(Path(scratch, "merged"))
        except (sqlite3.Error, OSError) as error:
            raise StorageError(f"Cannot write to {target}: {error}") from error


def _pages(index: Index, options: Options) -> Iterable[IndexedPage]:
    pages = index.pages()
    if options.format == "tasks":
        pages = (page for page in pages if page.row.trajectories)
    if options.missed and options.missed.split:
        named = options.missed.sources()
        pages = (page for page in pages if page.row.id in named)
    return pages


class _Export:
    def __init__(
        self,
        database: sqlite3.Connection,
        pages: Iterable[IndexedPage],
        writing: ShardWriting,
        output: Output,
        pool: Pool,
    ) -> None:
        self._database, self._output, self._pool = database, output, pool
        self._candidates = Candidates(database, pages, writing.options.selection())
        self._options = options = writing.options.for_sites(self._candidates.sites)
        self._writing = dataclasses.replace(writing, options=options)
        if options.per_site:
            self._candidates.spread(options.per_site)
        # Without the default caps, which change as a store grows and reach a shard in its content.
        context = (_WORK_FORMAT, __version__, list(options.classes), writing.options)
        self._jobs = Jobs(database, output, pool, msgspec.json.encode(context, order="sorted"))

    def into(self, folder: Path) -> Summary:
        """`folder` is for the merged files, until they are moved to the output."""
        options = self._options
        # Made first, since it refuses the options that its format cannot take.
        with contextlib.closing(self._writing.make_writer(folder, options)) as writer:
            plan, shards = self._write_shards()
            report = ExportReport(writer.write, options)
            summary = report.summary
            summary.options, summary.captures = dataclasses.asdict(options), self._candidates.size
            summary.groups = plan.splits.exported_groups()
            for name, url, why, detail in plan.left_out():
                if why is Filter.DAMAGED:
                    print(f"Skipped {url}: {detail}", file=sys.stderr)
                report.leave_out(name, url, why, detail)
            Merge(self._database, self._output, self._jobs, writer, report).run(shards)
        self._jobs.publish(folder)
        self._output.finish(msgspec.json.format(msgspec.json.encode(summary)), writer.folders)
        return summary

    def _write_shards(self) -> tuple[Plan, list[str]]:
        """Plans again if a capture turns out to be damaged, or if a split gets no image."""
        database, candidates, options = self._database, self._candidates, self._options
        signatures = Signatures(database, self._writing.store, candidates, options, self._pool)
        with contextlib.closing(signatures):
            signatures.read_ahead()
            # A split with no missed rows stays empty, or held-out rows would be moved to `train`.
            most = 0 if options.missed else _MOST_REASSIGNMENTS
            plan, reassigned = Plan(database, candidates, signatures, options), 0
            while True:
                shards, damaged = self._carry_out(plan)
                for name, detail in damaged.items():
                    signatures.note_damaged(name, detail)
                if damaged:
                    plan, reassigned = Plan(database, candidates, signatures, options), 0
                elif reassigned < most and plan.splits.reassign():
                    reassigned += 1
                else:
                    return plan, shards

    def _carry_out(self, plan: Plan) -> tuple[list[str], dict[str, str]]:
        """Returns the shards' names, and what is wrong with each damaged capture."""
        plan.decide()
        contents = map(packed_shard, shards_of(plan, self._options))
        shards = self._jobs.run("shard", self._writing, contents, "Exporting")
        damaged: dict[str, str] = {}
        for _, result in results_of(self._jobs, shards):
            damaged |= result.damaged
            for site, unit, _ in result.written:
                plan.splits.note_exported(unit, site)
        return shards, damaged
