"""Writing one shard: each image that the plan assigns is written, or refused by its format."""

import contextlib
import dataclasses
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pagetruth.export.drawings import drawings_of
from pagetruth.export.formats import Writer
from pagetruth.export.formats.base import Tally
from pagetruth.export.formats.tasks import TaskWriter
from pagetruth.export.jobs import Done
from pagetruth.export.options import Options
from pagetruth.export.plan import Assignment
from pagetruth.export.reading import DAMAGE, Fetched, Reader
from pagetruth.export.report import ExportReport, Refusal, Summary
from pagetruth.export.samples import Sample
from pagetruth.export.verdicts import refusal_by_flags
from pagetruth.records.errors import StorageError
from pagetruth.store.files import FileStore

PREVIEWS = "previews"
_Outcome = tuple[Sample, str | Refusal]
"""An image, with its file or why it was refused."""


class ShardResult(msgspec.Struct):
    summary: Summary
    tally: Tally
    fates: dict[str, str]
    lists: list[str]
    """Its parts that the merge joins to those of the other shards."""
    shown: list[str]
    """The ids of its previews."""
    written: list[tuple[str, str, str]]
    """The site, unit and split of each capture that gave an image."""
    damaged: dict[str, str]


def packed_shard(shard: list[Assignment]) -> tuple[int, bytes]:
    return len(shard), zlib.compress(msgspec.msgpack.encode(shard))


@dataclass(frozen=True)
class ShardWriting:
    store: FileStore
    options: Options
    make_writer: Callable[[Path, Options], Writer]

    def __call__(self, content: bytes, folder: Path) -> Done:
        shard = msgspec.msgpack.decode(zlib.decompress(content), type=list[Assignment])
        written, damaged = [], {}
        with contextlib.closing(self.make_writer(folder, self.options)) as writer:
            report, reader = ExportReport(writer.write, self.options), self._reader(writer)
            for own, fetched in zip(shard, reader.fetch_all(a.page for a in shard), strict=True):
                row = own.page.row
                try:
                    if isinstance(fetched, StorageError):
                        raise fetched
                    if isinstance(writer, TaskWriter):
                        outcomes = self._write_tasks(own, fetched, writer, report)
                    else:
                        outcomes = self._write_images(own, fetched, writer)
                except DAMAGE as error:
                    damaged[row.id] = str(error)
                    continue
                if _report(outcomes, row.url, writer, report):
                    written.append((row.site, own.unit, own.split))
        (folder / PREVIEWS).write_bytes(msgspec.msgpack.encode(writer.previews))
        lists, shown = sorted(writer.lists), [preview.id for preview in writer.previews]
        result = ShardResult(
            report.summary, writer.tally, report.fates, lists, shown, written, damaged
        )
        return Done(msgspec.msgpack.encode(result), {*lists, *writer.parts, PREVIEWS})

    def _reader(self, writer: Writer) -> Reader:
        return Reader(self.store, self.options, writer.needs)

    def _write_images(self, own: Assignment, fetched: Fetched, writer: Writer) -> list[_Outcome]:
        _, samples = self._reader(writer).samples(own.page, own.split, fetched, own.checksum)
        outcomes: list[_Outcome] = []
        for sample in writer.prepare(samples):
            if sample.source.id not in own.images:
                continue
            if refusal := own.images[sample.source.id]:
                outcomes.append((sample, refusal))
                continue
            placed = dataclasses.replace(
                sample, captures_left=own.captures_left, site_rows=own.site_rows
            )
            for image in drawings_of(placed, self.options) if self.options.style else [placed]:
                outcomes.append((image, writer.refusal(image) or writer.add(image)))
        return outcomes

    def _write_tasks(
        self, own: Assignment, fetched: Fetched, writer: TaskWriter, report: ExportReport
    ) -> list[_Outcome]:
        """Each trajectory whole, or not at all."""
        screens: dict[str, Sample] = {}
        for task in self._reader(writer).tasks(own.page, own.split, fetched):
            refusals = [refusal_by_flags(screen.flags, self.options) for screen in task.screens]
            if refusal := next(filter(None, [*refusals, task.refusal()]), None):
                report.leave_out(task.id, own.page.row.url, *refusal)
            else:
                writer.add_task(task)
                screens |= {screen.source.id: screen for screen in task.screens}
        return [(screen, writer.add(screen)) for screen in screens.values()]


def _report(outcomes: list[_Outcome], url: str, writer: Writer, report: ExportReport) -> bool:
    """Only now is it known which screens with no row of their own another's row shows."""
    is_written = False
    for sample, outcome in outcomes:
        settled = outcome if isinstance(outcome, str) else writer.saved_image(sample) or outcome
        if isinstance(settled, str):
            report.keep(sample, settled)
            writer.show_boxes(sample)
            is_written = True
        else:
            report.leave_out(sample.source.id, url, *settled)
    return is_written
