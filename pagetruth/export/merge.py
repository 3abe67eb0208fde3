"""Joining the shards' rows and counts, and writing what describes the whole export."""

import functools
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from pagetruth.export.contact_sheet import PLACES, Preview, lot_of
from pagetruth.export.formats import Writer
from pagetruth.export.formats.shards import ShardedWriter, pack
from pagetruth.export.jobs import Jobs, part_key
from pagetruth.export.notes import why_empty
from pagetruth.export.output import Output
from pagetruth.export.report import ExportReport
from pagetruth.export.seen_in_train import INSTRUCTION_KEYS, mark_seen_in_train
from pagetruth.export.shard_writing import PREVIEWS, ShardResult
from pagetruth.records.errors import InputError
from pagetruth.store.captures import encode_pixels
from pagetruth.store.progress import with_progress


def results_of(jobs: Jobs, shards: list[str]) -> Iterator[tuple[str, ShardResult]]:
    decoder = msgspec.msgpack.Decoder(ShardResult, dec_hook=lambda _, counts: Counter(counts))
    return zip(shards, map(decoder.decode, jobs.results(shards)), strict=True)


@dataclass
class Merge:
    """Completes the report, and writes the files of the writer's folder."""

    database: sqlite3.Connection
    output: Output
    jobs: Jobs
    writer: Writer
    report: ExportReport

    def run(self, shards: list[str]) -> None:
        writer, summary = self.writer, self.report.summary
        shown = self._join(shards)
        self.report.count_missed(kept=writer.tally.questions)
        if not any(split.images for split in summary.splits.values()):
            self.jobs.discard()
            raise InputError(f"Nothing to export{why_empty(summary)}")
        if key := INSTRUCTION_KEYS.get(writer.options.format):
            summary.seen_in_train = mark_seen_in_train(writer.folder, key, self.database)
        if isinstance(writer, ShardedWriter):
            work = functools.partial(pack, type(writer), self.output.work)
            self.jobs.run("pack", work, writer.packs(), "Packing")
        writer.finish(summary, self.output)
        previews = [_preview(self.output, *each) for each in shown]
        sheet = encode_pixels(writer.contact_sheet(previews, self.output.files), "png")
        writer.path("contact-sheet.png").write_bytes(sheet)

    def _join(self, shards: list[str]) -> list[tuple[str, str]]:
        """Returns the id and the shard of each image for the contact sheet."""
        shown: list[tuple[str, str]] = []
        self.database.execute("CREATE TABLE sites (site, split, PRIMARY KEY (site, split))")
        for name, result in with_progress(results_of(self.jobs, shards), "Merging", len(shards)):
            self.report.add(result.summary, result.fates)
            self.writer.tally.add(result.tally)
            for part in result.lists:
                self.writer.join(name, part, self.output.work.get(part_key(name, part)))
            sites = ((site, split) for site, _, split in result.written)
            self.database.executemany("INSERT OR IGNORE INTO sites VALUES (?, ?)", sites)
            shown += [(each, name) for each in result.shown]
            shown = sorted(shown, key=lambda each: lot_of(each[0]))[:PLACES]
        self.writer.close_lists()
        for split, count in self.database.execute("SELECT split, count(*) FROM sites GROUP BY 1"):
            self.report.summary.splits[split].sites = count
        return shown


def _preview(output: Output, name: str, shard: str) -> Preview:
    content = output.work.get(part_key(shard, PREVIEWS))
    return next(p for p in msgspec.msgpack.decode(content, type=list[Preview]) if p.id == name)
