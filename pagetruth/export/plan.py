"""What is decided before anything is written: the caps, the order and the splits."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagetruth.export.adult import is_adult
from pagetruth.export.candidates import Candidate, Candidates
from pagetruth.export.near_duplicates import (
    ExportedImage,
    Signature,
    SignatureIndex,
    controls_digest,
    layout_signature,
    picture_signature,
)
from pagetruth.export.options import Options
from pagetruth.export.samples import tiles_of
from pagetruth.export.splits import Splits
from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.rows import IndexedPage
from pagetruth.store.batch import in_threads, with_progress
from pagetruth.store.captures import checked_image, load_capture, load_html
from pagetruth.store.files import FileStore, MissingFileError


class _Surveyed(NamedTuple):
    candidate: Candidate
    controls: str = ""
    signatures: tuple[Signature, ...] = ()
    first_screen: Signature | None = None


class Plan:
    def __init__(
        self,
        database: sqlite3.Connection,
        store: FileStore,
        pages: Iterable[IndexedPage],
        options: Options,
    ) -> None:
        self._database, self._store = database, store
        if options.format == "tasks":
            pages = (page for page in pages if page.row.trajectories)
        if options.missed and options.missed.split:
            named = options.missed.sources()
            pages = (page for page in pages if page.row.id in named)
        self.candidates = Candidates(database, pages, options.selection())
        self.options = options = options.for_sites(self.candidates.sites)
        self.splits = Splits(database, options)
        database.execute("CREATE TABLE expected (site, number, id, PRIMARY KEY (site, number))")
        database.execute("CREATE INDEX expected_by_id ON expected (id)")
        if options.per_site:
            self.candidates.spread(options.per_site)
        # A cap on rows is shared among the captures that will be written, so they must be known.
        joins = options.split_by != "site" and sum(map(bool, options.shares)) > 1
        if joins or (options.chat and options.chat.rows_per_site):
            self._survey()
        else:
            for candidate in self._within_cap(self.candidates):
                self.splits.add(candidate)
                self._expect(candidate)
        self.splits.settle()

    def captures_after(self, page: IndexedPage) -> int:
        """How many more of its site are expected to be written."""
        found = self._database.execute("SELECT number FROM expected WHERE id = ?", (page.row.id,))
        total = self._expected(page.row.site)
        if own := found.fetchone():
            return total - int(own[0])
        return total

    def _survey(self) -> None:
        """Finds the captures that are damaged, adult or alike, by reading them."""
        seen, splits = SignatureIndex(self._database, self.options.keep_duplicates), self.splits
        pending = with_progress(self.candidates, "Planning", self.candidates.size)
        for found in in_threads(self._read, self._within_cap(pending)):
            if not (found and self._has_room(found.candidate)):
                continue
            unit, row = splits.unit_of(found.candidate), found.candidate.page.row
            profile, template = row.capture_id.profile, found.candidate.template
            own = ExportedImage(unit, "", profile, row.site, template, found.controls, row.is_added)
            signatures = [*found.signatures, *filter(None, [found.first_screen])]
            splits.add(found.candidate)
            if self.options.split_by != "site":
                for other in {twin.id for each in signatures for twin in seen.twins(each)}:
                    splits.join(unit, other)
            if not any(seen.original(each, own) for each in found.signatures):
                self._expect(found.candidate)
                for each in signatures:
                    seen.add(each, own)

    def _read(self, candidate: Candidate) -> _Surveyed | None:
        """Runs in a thread."""
        key = candidate.page.row.record or ""
        try:
            capture = load_capture(self._store, key)
            record, image = capture.record, checked_image(capture)
            if self.options.adult_filter and is_adult(record, load_html(self._store, key, record)):
                return None
        except (DamagedCaptureError, MissingFileError):
            return None  # it is reported when its turn comes to be written
        signatures = tuple(filter(None, [picture_signature(image), layout_signature(record)]))
        height = tiles_of(record)[0][1]
        is_long = height < image.height
        first = picture_signature(image.crop((0, 0, image.width, height))) if is_long else None
        return _Surveyed(candidate, controls_digest(record), signatures, first)

    def _within_cap(self, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        return (each for each in candidates if not each.refusal and self._has_room(each))

    def _has_room(self, candidate: Candidate) -> bool:
        cap = self.options.per_site
        return not cap or self._expected(candidate.page.row.site) < cap

    def _expect(self, candidate: Candidate) -> None:
        row = candidate.page.row
        number = self._expected(row.site) + 1
        self._database.execute("INSERT INTO expected VALUES (?, ?, ?)", (row.site, number, row.id))

    def _expected(self, site: str) -> int:
        found = self._database.execute("SELECT max(number) FROM expected WHERE site = ?", (site,))
        return int(found.fetchone()[0] or 0)
