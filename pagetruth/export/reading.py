"""Reading a capture and its states from the store, as the samples of an export."""

import dataclasses
import functools
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from pagetruth.export.drawings import outlined
from pagetruth.export.formats.design2code.sections import sections_of
from pagetruth.export.loaded import LoadedCapture
from pagetruth.export.masking.masker import Masker
from pagetruth.export.masking.phones import regions_of
from pagetruth.export.masking.redaction import redacted
from pagetruth.export.masking.trajectories import masker_for
from pagetruth.export.missing_glyphs import without_unreadable
from pagetruth.export.options import Options
from pagetruth.export.samples import Needs, Sample, has_screens, samples_of
from pagetruth.export.trajectories import Task, tasks_of
from pagetruth.records.errors import DamagedCaptureError, StorageError
from pagetruth.records.rows import IndexedPage
from pagetruth.records.trajectories import screens_of
from pagetruth.store.batch import in_threads
from pagetruth.store.captures import (
    Capture,
    checked_pixels,
    load_capture,
    load_html,
    screen_keys,
    state_keys,
)
from pagetruth.store.files import FileStore, FolderStore, MissingFileError
from pagetruth.store.png import Pixels

DAMAGE = (DamagedCaptureError, MissingFileError)
Fetched = dict[str, tuple[Capture, str]]
"""A page and then its states or screens, by the record's key, each with its HTML."""


@dataclass(frozen=True)
class Reader:
    store: FileStore
    options: Options
    needs: Needs

    def fetch_all(self, pages: Iterable[IndexedPage]) -> Iterator[Fetched | StorageError]:
        """A remote store is read ahead, so that a worker does not wait for it."""
        mapped: Callable[..., Iterator[Fetched | StorageError]]
        mapped = map if isinstance(self.store, FolderStore) else in_threads
        return mapped(self._fetch, pages)

    def _fetch(self, page: IndexedPage) -> Fetched | StorageError:
        def files(key: str) -> tuple[Capture, str]:
            capture = load_capture(self.store, key)
            return capture, load_html(self.store, key, capture.record) if self.needs.html else ""

        try:
            found = {(key := page.row.record or ""): files(key)}
            others = screen_keys if self.options.format == "tasks" else state_keys
            if self.options.states or others is screen_keys:
                found |= {own: files(own) for own in others(key, found[key][0].record)}
        except DAMAGE as error:
            return error
        return found

    def samples(
        self, page: IndexedPage, split: str, fetched: Fetched, checksum: int | None = None
    ) -> tuple[Callable[[], Pixels], list[Sample]]:
        """The page's screenshot, and its tiles or sections followed by its states.

        `checksum` is that of the screenshot's file, if it has been decoded before.
        """
        options, record = self.options, next(iter(fetched.values()))[0].record
        masker, samples = Masker(regions_of(record)) if options.masks_text else None, []
        for key, (capture, html) in fetched.items():
            loaded = self._cleaned(page, _decoded(capture, html, checksum), masker)
            own = list(samples_of(page, split, loaded, options, masker, key, self.needs))
            samples += outlined(own, options) if options.style else own
        whole, rendered = samples[0].screenshot, samples[0].rendered
        page_record = rendered.record if rendered else None
        if options.chat and has_screens(record):  # real screens take the place of tiles
            del samples[0]
        elif options.pairs and options.sections and not options.style and record.archive:
            samples = sections_of(samples[0]) or samples
        return whole, [
            dataclasses.replace(sample, page=page_record, images_left=len(samples) - number)
            for number, sample in enumerate(samples)
        ]

    def tasks(self, page: IndexedPage, split: str, fetched: Fetched) -> list[Task]:
        (_, (start, _)), *shown = fetched.items()
        named = dict(zip(screens_of(start.record.trajectories), shown, strict=True))
        records = {name: capture.record for name, (_, (capture, _)) in named.items()}
        masker = masker_for(start.record, records) if self.options.masks_text else None
        screens = {}
        for name, (key, (capture, _)) in named.items():
            screen = self._cleaned(page, _decoded(capture), masker)
            (screens[name],) = samples_of(
                page, split, screen, self.options, masker, key, self.needs
            )
        return list(tasks_of(page.row.id, start.record, screens, masker))

    def _cleaned(
        self, page: IndexedPage, loaded: LoadedCapture, masker: Masker | None
    ) -> LoadedCapture:
        if masker and self.options.masks_pictures(page.row.profile):
            loaded = redacted(loaded, masker)
        return loaded._replace(record=without_unreadable(loaded.record))


def _decoded(capture: Capture, html: str = "", checksum: int | None = None) -> LoadedCapture:
    """A screenshot that is known to be whole is decoded only if its pixels are needed."""
    screenshot = functools.cache(lambda: checked_pixels(capture))
    if checksum != zlib.crc32(capture.screenshot):
        screenshot()
    return LoadedCapture(capture.record, screenshot, capture.screenshot, html)
