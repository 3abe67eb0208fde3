"""One pass over the captures, each of which is written or left out for a named reason."""

import contextlib
import sqlite3
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pagetruth.export.adult import is_adult
from pagetruth.export.candidates import Candidates
from pagetruth.export.formats import LaunchOptions, Writer, writer_for
from pagetruth.export.loaded import LoadedCapture
from pagetruth.export.masking.masker import Masker
from pagetruth.export.masking.phones import regions_of
from pagetruth.export.masking.redaction import redacted
from pagetruth.export.missing_glyphs import without_unreadable
from pagetruth.export.near_duplicates import (
    ExportedImage,
    Signature,
    SignatureIndex,
    layout_signature,
    picture_signature,
)
from pagetruth.export.options import Options
from pagetruth.export.report import LIFTED_BY, ExportReport, Filter, Summary
from pagetruth.export.samples import Sample, samples_of
from pagetruth.export.staging import staged
from pagetruth.records.errors import DamagedCaptureError, InputError, StorageError
from pagetruth.records.labels import Flag
from pagetruth.records.rows import IndexedPage
from pagetruth.store.batch import in_threads, with_progress
from pagetruth.store.captures import checked_image, load_capture, load_html, state_keys
from pagetruth.store.files import FileStore, MissingFileError
from pagetruth.store.index import Index


class _PreparedPage(NamedTuple):
    page: IndexedPage
    refusal: Filter | None = None
    detail: str | None = None
    signatures: tuple[Signature, ...] = ()
    samples: tuple[Sample, ...] = ()
    states: tuple[Sample, ...] = ()


def export(
    store: FileStore,
    index: Index,
    target: Path,
    options: Options,
    launch_options: LaunchOptions | None = None,
) -> Summary:
    """Write a training set to `target`."""
    options = options.resolved()
    kind = writer_for(options, store, launch_options)
    with staged(target) as folder, contextlib.ExitStack() as stack:
        notes = folder / "notes.sqlite"
        stack.callback(notes.unlink)
        database = stack.enter_context(contextlib.closing(sqlite3.connect(notes)))
        try:
            database.execute("PRAGMA journal_mode = OFF")
            candidates = Candidates(database, index.pages(), options.selection())
            report = stack.enter_context(
                contextlib.closing(ExportReport(folder, options, candidates.size))
            )
            writer = stack.enter_context(contextlib.closing(kind(folder, options)))
            _Exporter(store, database, options, report, writer).run(candidates)
        except sqlite3.Error as error:
            raise StorageError(f"Cannot write to {target}: {error}") from error
        _refuse_if_empty(report.summary)
        writer.finish(report.summary)
        report.finish(writer.contact_sheet())
    return report.summary


@dataclass(eq=False)
class _Exporter:
    store: FileStore
    database: sqlite3.Connection
    options: Options
    report: ExportReport
    writer: Writer

    def __post_init__(self) -> None:
        self._seen = SignatureIndex(self.database)
        self.database.execute("CREATE TABLE sites (site PRIMARY KEY, pages)")

    def run(self, candidates: Candidates) -> None:
        def unread() -> Iterator[_PreparedPage]:
            for page, refusal in with_progress(candidates, "Exporting", candidates.size):
                yield _PreparedPage(page, refusal or self._over_cap(page))

        for read in in_threads(self._read, unread()):
            row = read.page.row
            is_candidate = read.refusal in {None, Filter.DAMAGED}
            refusal = (is_candidate and self._over_cap(read.page)) or read.refusal
            if refusal is Filter.DAMAGED:
                print(f"Skipped {row.url}: {read.detail}", file=sys.stderr)
            if refusal:
                detail = read.detail if refusal is Filter.DAMAGED else None
                self.report.leave_out(row.id, row.url, refusal, detail)
            else:
                self._write(read)

    def _read(self, read: _PreparedPage) -> _PreparedPage:
        """Runs in a thread."""
        if read.refusal:
            return read
        page, options, key = read.page, self.options, read.page.row.record or ""
        with_rendered = self.writer.needs_rendered
        try:
            loaded = self._load(key, with_html=bool(options.adult_filter))
            record = loaded.record
            if options.adult_filter and is_adult(record, loaded.html):
                return read._replace(refusal=Filter.ADULT)
            masker = Masker(regions_of(record)) if options.masks_text else None
            loaded = self._cleaned(page, loaded, masker)
            samples = list(samples_of(page, loaded, options, masker, key, with_rendered))
            whole = picture_signature(loaded.image) if len(samples) > 1 else samples[0].signature
            for own in state_keys(key, record) if options.states else []:
                state = self._cleaned(page, self._load(own), masker)
                samples += samples_of(page, state, options, masker, own, with_rendered)
        except (DamagedCaptureError, MissingFileError) as error:
            return read._replace(refusal=Filter.DAMAGED, detail=str(error))
        samples = self.writer.prepare(samples)
        return read._replace(
            signatures=tuple(filter(None, [whole, layout_signature(record)])),
            samples=tuple(sample for sample in samples if not sample.source.state),
            states=tuple(sample for sample in samples if sample.source.state),
        )

    def _load(self, key: str, with_html: bool = False) -> LoadedCapture:
        capture, needs_html = load_capture(self.store, key), self.writer.needs_html
        html = load_html(self.store, key, capture.record) if needs_html or with_html else ""
        return LoadedCapture(capture.record, checked_image(capture), capture.screenshot, html)

    def _cleaned(
        self, page: IndexedPage, loaded: LoadedCapture, masker: Masker | None
    ) -> LoadedCapture:
        if not self.writer.needs_html:
            loaded = loaded._replace(html="")
        if masker and self.options.masks_pictures(page.row.profile):
            loaded = redacted(loaded, masker)
        return loaded._replace(record=without_unreadable(loaded.record))

    def _refusal(self, sample: Sample) -> tuple[Filter, str | None] | None:
        if Flag.INCOMPLETE in sample.flags and not self.options.include_incomplete:
            return Filter.INCOMPLETE, None
        if Flag.DRIFT in sample.flags and not self.options.include_drifted:
            return Filter.DRIFTED, None
        if self.writer.would_teach_missing_glyphs(sample):
            return Filter.MISSING_GLYPHS, None
        return self.writer.refusal(sample)

    def _write(self, read: _PreparedPage) -> None:
        row, report = read.page.row, self.report
        page = ExportedImage(row.id, self.options.split_of(row.site), row.capture_id.profile)
        for signature in read.signatures:
            if twin := self._twin(signature, page):
                report.leave_out(row.id, row.url, Filter(f"same_{signature.kind}"), twin)
                # It may be the one page of its site that has the menus open.
                if all(t.split == page.split for s in read.signatures for t in self._seen.twins(s)):
                    self._write_states(read, page, with_screens=False)
                return

        is_written = False
        for sample in read.samples:
            name, is_tile = sample.source.id, len(read.samples) > 1
            if is_tile and (twin := self._twin(sample.signature, page)):
                report.leave_out(name, row.url, Filter.SAME_TILE, twin)
            elif refusal := self._refusal(sample):
                report.leave_out(name, row.url, *refusal)
            else:
                report.keep(sample, self.writer.add(sample))
                is_written = True
                if is_tile:
                    self._seen.add(sample.signature, page._replace(id=name))
        if self._write_states(read, page, with_screens=True) or is_written:
            for signature in read.signatures:
                self._seen.add(signature, page)
            report.summary.splits[page.split].sites += not self._pages_of(row.site)
            self.database.execute(
                "INSERT INTO sites VALUES (?, 1) ON CONFLICT DO UPDATE SET pages = pages + 1",
                (row.site,),
            )

    def _write_states(self, read: _PreparedPage, page: ExportedImage, with_screens: bool) -> bool:
        """An open menu looks much like its page, so only the very same picture is a duplicate."""
        wanted, is_written = set[str | None](), False
        for sample in reversed(read.states):
            state = sample.source.state
            if state and (state.widget or sample.source.id in wanted):
                wanted |= {sample.source.id, state.before}
        for sample in read.states:
            name, signature = sample.source.id, sample.signature._replace(kind="state")
            if not (with_screens or name in wanted):
                self.report.leave_out(name, read.page.row.url, Filter.SAME_STATE, page.id)
            elif twin := self._state_twin(signature, page, is_needed=name in wanted):
                self.report.leave_out(name, read.page.row.url, Filter.SAME_STATE, twin)
            elif refusal := self._refusal(sample):
                self.report.leave_out(name, read.page.row.url, *refusal)
            else:
                self.report.keep(sample, self.writer.add(sample))
                self._seen.add(signature, page._replace(id=name))
                is_written = True
        return is_written

    def _state_twin(self, signature: Signature, page: ExportedImage, is_needed: bool) -> str | None:
        """A state that shows or leads to a widget is dropped only if another split has it."""
        for twin in self._seen.twins(signature, exactly=True):
            is_another_pages = not twin.id.startswith(f"{page.id}_")
            is_spare = is_another_pages and not (is_needed or self.options.keep_duplicates)
            if twin.split != page.split or is_spare:
                return twin.id
        return None

    def _twin(self, signature: Signature, page: ExportedImage) -> str | None:
        """Even where duplicates are kept, two splits never share one."""
        for twin in self._seen.twins(signature):
            if twin.split != page.split:
                return twin.id
            if self.options.keep_duplicates:
                continue
            # Another language or colour scheme is meant to look alike, and counts unless the same.
            if twin.profile == page.profile or (
                signature.kind == "image" and twin in self._seen.twins(signature, exactly=True)
            ):
                return twin.id
        return None

    def _over_cap(self, page: IndexedPage) -> Filter | None:
        return Filter.SITE_CAP if self._pages_of(page.row.site) >= self.options.per_site else None

    def _pages_of(self, site: str) -> int:
        found = self.database.execute("SELECT pages FROM sites WHERE site = ?", (site,))
        return int((found.fetchone() or [0])[0])


def _refuse_if_empty(summary: Summary) -> None:
    if any(split.images for split in summary.splits.values()):
        return
    if not summary.captures:
        raise InputError("Nothing to export: the store has no captures.")
    applied = [name for name in Filter if name in summary.filtered]
    counts = ", ".join(f"{name} {summary.filtered[name]:,}" for name in applied)
    remedy = f" See {LIFTED_BY[applied[-1]]}." if applied[-1] in LIFTED_BY else ""
    raise InputError(
        f"Nothing to export: the filter {applied[-1]} took the last of {summary.captures:,} "
        f"captures ({counts}).{remedy}"
    )
