"""One pass over the captures, each of which is written or left out for a named reason."""

import dataclasses
import sqlite3
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pagetruth.export.adult import is_adult
from pagetruth.export.candidates import Candidate
from pagetruth.export.drawings import drawings_of, outlined
from pagetruth.export.formats import Writer
from pagetruth.export.formats.tasks import TaskWriter
from pagetruth.export.loaded import LoadedCapture
from pagetruth.export.masking.masker import Masker
from pagetruth.export.masking.phones import regions_of
from pagetruth.export.masking.redaction import redacted
from pagetruth.export.masking.trajectories import masker_for
from pagetruth.export.missing_glyphs import without_unreadable
from pagetruth.export.near_duplicates import (
    ExportedImage,
    Signature,
    SignatureIndex,
    controls_digest,
    layout_signature,
    picture_signature,
)
from pagetruth.export.plan import Plan
from pagetruth.export.report import ExportReport, Filter
from pagetruth.export.samples import Sample, samples_of
from pagetruth.export.trajectories import Task, tasks_of
from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.labels import Flag
from pagetruth.records.rows import IndexedPage
from pagetruth.records.trajectories import screens_of
from pagetruth.store.batch import in_threads, with_progress
from pagetruth.store.captures import checked_image, load_capture, load_html, screen_keys, state_keys
from pagetruth.store.files import FileStore, MissingFileError


class _PreparedPage(NamedTuple):
    candidate: Candidate
    split: str
    refusal: Filter | None = None
    detail: str | None = None
    controls: str = ""
    signatures: tuple[Signature, ...] = ()
    samples: tuple[Sample, ...] = ()
    states: tuple[Sample, ...] = ()
    tasks: tuple[Task, ...] = ()


@dataclass(eq=False)
class ExportPass:
    store: FileStore
    database: sqlite3.Connection
    plan: Plan
    report: ExportReport
    writer: Writer

    def __post_init__(self) -> None:
        self.options = self.plan.options
        self._seen = SignatureIndex(self.database, self.options.keep_duplicates)
        self._outcomes: list[tuple[Sample, str | tuple[Filter, str | None]]] = []
        """Each image of the current capture, with its file or why it was refused."""
        self.database.executescript(
            """DROP TABLE IF EXISTS written;
            CREATE TABLE written (site, split, captures, PRIMARY KEY (site, split))"""
        )

    def run(self) -> None:
        candidates, splits = self.plan.candidates, self.plan.splits

        def unread() -> Iterator[_PreparedPage]:
            for each in with_progress(candidates, "Exporting", candidates.size):
                split = splits.split_of(splits.unit_of(each))
                yield _PreparedPage(each, split, each.refusal or self._over_cap(each.page))

        for read in in_threads(self._read, unread()):
            row = read.candidate.page.row
            is_candidate = read.refusal in {None, Filter.DAMAGED, Filter.ADULT}
            refusal = (is_candidate and self._over_cap(read.candidate.page)) or read.refusal
            if refusal is Filter.DAMAGED:
                print(f"Skipped {row.url}: {read.detail}", file=sys.stderr)
            if refusal:
                detail = read.detail if refusal is Filter.DAMAGED else None
                self.report.leave_out(row.id, row.url, refusal, detail)
            else:
                self._write(read)
                self._report_outcomes(read)

    def _read(self, read: _PreparedPage) -> _PreparedPage:
        """Runs in a thread."""
        if read.refusal:
            return read
        key, filters = read.candidate.page.row.record or "", bool(self.options.adult_filter)
        try:
            loaded = self._load(key, with_html=filters)
            if filters and is_adult(loaded.record, loaded.html):
                return read._replace(refusal=Filter.ADULT)
            return self._prepared(read, key, loaded)
        except (DamagedCaptureError, MissingFileError) as error:
            return read._replace(refusal=Filter.DAMAGED, detail=str(error))

    def _prepared(self, read: _PreparedPage, key: str, loaded: LoadedCapture) -> _PreparedPage:
        page, options, split = read.candidate.page, self.options, read.split
        record, with_rendered = loaded.record, self.writer.needs_rendered
        masker = Masker(regions_of(record)) if options.masks_text else None
        loaded = self._cleaned(page, loaded, masker)
        samples = list(samples_of(page, split, loaded, options, masker, key, with_rendered))
        whole = picture_signature(loaded.image) if len(samples) > 1 else samples[0].signature
        samples = outlined(samples, options) if options.style else samples
        for own in state_keys(key, record) if options.states else []:
            state = self._cleaned(page, self._load(own), masker)
            screens = list(samples_of(page, split, state, options, masker, own, with_rendered))
            samples += outlined(screens, options) if options.style else screens
        prepared = self.writer.prepare(samples)
        samples = [
            dataclasses.replace(sample, images_left=len(prepared) - number)
            for number, sample in enumerate(prepared)
        ]
        # Most sections of a state are those of its page, so they are compared as tiles are.
        states = [sample for sample in samples if sample.source.state and not options.sections]
        return read._replace(
            controls=controls_digest(record),
            signatures=tuple(filter(None, [whole, layout_signature(record)])),
            samples=tuple(
                sample for sample in samples if options.sections or not sample.source.state
            ),
            states=tuple(states),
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
        row, seen = read.candidate.page.row, self._seen
        page = ExportedImage(
            row.id,
            read.split,
            row.capture_id.profile,
            row.site,
            read.candidate.template,
            read.controls,
            row.is_added,
        )
        for signature in read.signatures:
            if twin := seen.original(signature, page):
                self.report.leave_out(row.id, row.url, Filter(f"same_{signature.kind}"), twin)
                # It may be the one page of its site that has the menus open.
                if all(t.split == page.split for s in read.signatures for t in seen.twins(s)):
                    self._write_states(read, page, with_screens=False)
                return

        is_written = False
        is_tile = len(read.samples) > 1 or bool(self.options.style and self.options.sections)
        for sample in read.samples:
            twin = seen.original(sample.signature, page) if is_tile else None
            if self._add(read, sample, (Filter.SAME_TILE, twin) if twin else None):
                is_written = True
                if is_tile:
                    seen.add(sample.signature, page._replace(id=sample.source.id))
        if self._write_states(read, page, with_screens=True) or is_written:
            for signature in read.signatures:
                seen.add(signature, page)

    def _write_states(self, read: _PreparedPage, page: ExportedImage, with_screens: bool) -> bool:
        """An open menu looks much like its page, so only the very same picture is a duplicate."""
        wanted, is_written = set[str | None](), False
        for sample in reversed(read.states):
            state = sample.source.state
            if state and (state.widget or sample.source.id in wanted):
                wanted |= {sample.source.id, state.before}
        for sample in read.states:
            name, signature = sample.source.id, sample.signature._replace(kind="state")
            is_needed = name in wanted
            twin = (
                self._state_twin(signature, page, is_needed)
                if with_screens or is_needed
                else page.id
            )
            if self._add(read, sample, (Filter.SAME_STATE, twin) if twin else None):
                self._seen.add(signature, page._replace(id=name))
                is_written = True
        return is_written

    def _add(
        self, read: _PreparedPage, sample: Sample, refusal: tuple[Filter, str | None] | None
    ) -> bool:
        left = self.plan.captures_after(read.candidate.page) + 1
        sample = dataclasses.replace(sample, captures_left=left)
        is_drawn, is_written = self.options.style and not refusal, False
        for image in drawings_of(sample, self.options) if is_drawn else [sample]:
            why = refusal or self._refusal(image)
            self._outcomes.append((image, why or self.writer.add(image)))
            is_written |= not why
        return is_written

    def _report_outcomes(self, read: _PreparedPage) -> None:
        """Only now is it known which screens with no row of their own another's row shows."""
        row, is_written = read.candidate.page.row, False
        for sample, outcome in self._outcomes:
            if not isinstance(outcome, str):
                outcome = self.writer.saved_image(sample) or outcome
            if isinstance(outcome, str):
                self.report.keep(sample, outcome)
                is_written = True
            else:
                self.report.leave_out(sample.source.id, row.url, *outcome)
        self._outcomes.clear()
        if is_written:
            self.plan.splits.note_exported(read.candidate)
            (captures,) = self.database.execute(
                "INSERT INTO written VALUES (?, ?, 1) "
                "ON CONFLICT DO UPDATE SET captures = captures + 1 RETURNING captures",
                (row.site, read.split),
            ).fetchone()
            self.report.summary.splits[read.split].sites += captures == 1

    def _state_twin(self, signature: Signature, page: ExportedImage, is_needed: bool) -> str | None:
        """A state that shows or leads to a widget is dropped only if another split has it."""
        for twin in self._seen.twins(signature, exactly=True):
            is_another_pages = not twin.id.startswith(f"{page.id}_")
            is_spare = is_another_pages and not (is_needed or self.options.keep_duplicates)
            if twin.split != page.split or is_spare:
                return twin.id
        return None

    def _over_cap(self, page: IndexedPage) -> Filter | None:
        cap, written = self.options.per_site, "SELECT total(captures) FROM written WHERE site = ?"
        is_over = cap and self.database.execute(written, (page.row.site,)).fetchone()[0] >= cap
        return Filter.SITE_CAP if is_over else None


class TaskPass(ExportPass):
    """Writes trajectories, each whole or not at all. Nothing is left out for being alike."""

    writer: TaskWriter

    def _prepared(self, read: _PreparedPage, key: str, loaded: LoadedCapture) -> _PreparedPage:
        page, record = read.candidate.page, loaded.record
        keys = dict(zip(screens_of(record.trajectories), screen_keys(key, record), strict=True))
        captures = {name: load_capture(self.store, own) for name, own in keys.items()}
        records = {name: capture.record for name, capture in captures.items()}
        masker = masker_for(record, records) if self.options.masks_text else None
        screens = {}
        for name, capture in captures.items():
            screen = LoadedCapture(capture.record, checked_image(capture), capture.screenshot)
            screen = self._cleaned(page, screen, masker)
            (screens[name],) = samples_of(
                page, read.split, screen, self.options, masker, keys[name]
            )
        return read._replace(tasks=tuple(tasks_of(page.row.id, record, screens, masker)))

    def _write(self, read: _PreparedPage) -> None:
        written: dict[str, Sample] = {}
        for task in read.tasks:
            refusals = filter(None, [*map(self._refusal, task.screens), task.refusal()])
            if refusal := next(refusals, None):
                self.report.leave_out(task.id, read.candidate.page.row.url, *refusal)
            else:
                self.writer.add_task(task)
                written |= {screen.source.id: screen for screen in task.screens}
        self._outcomes += [(screen, self.writer.add(screen)) for screen in written.values()]
