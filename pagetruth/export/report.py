"""An export's report: what went in, what was left out and why, and the contact sheet."""

import dataclasses
from enum import StrEnum, auto
from pathlib import Path
from typing import IO

import msgspec
from PIL import Image

from pagetruth.export.contact_sheet import PLACES, draw_contact_sheet, lot_of
from pagetruth.export.masking.masker import Masker
from pagetruth.export.missed import NOT_ASKED
from pagetruth.export.options import SPLITS, Options, is_signed_in
from pagetruth.export.samples import Sample
from pagetruth.records.version import __version__

EXPORT_FORMAT = 1
SUMMARY = "export.json"


class Filter(StrEnum):
    EARLIER = auto()
    VIEWPORT = auto()
    LOGIN = auto()
    INCOMPLETE = auto()
    LABELLED_UNFIT = auto()
    UNSCORED = auto()
    UNFIT = auto()
    SITE_CAP = auto()
    DAMAGED = auto()
    ADULT = auto()
    DRIFTED = auto()
    MISSING_GLYPHS = auto()
    SAME_IMAGE = auto()
    SAME_LAYOUT = auto()
    SAME_TILE = auto()
    SAME_STATE = auto()
    NO_LABELS = auto()
    ASKED_BEFORE = auto()
    NOT_MISSED = auto()
    ROW_CAP = auto()
    NO_ARCHIVE = auto()
    UNRENDERED = auto()
    TOO_LONG = auto()
    UNLIKE = auto()
    MASKED = auto()
    TRAINER_TAGS = auto()


LIFTED_BY = {
    Filter.EARLIER: "--include-earlier",
    Filter.VIEWPORT: "--viewport",
    Filter.LOGIN: "--login",
    Filter.INCOMPLETE: "`pagetruth requeue`, or --include-incomplete",
    Filter.DRIFTED: "--include-drifted",
    Filter.MISSING_GLYPHS: "`pagetruth doctor` for the fonts to install, and capture again",
    Filter.LABELLED_UNFIT: "--include-unfit",
    Filter.UNSCORED: "`pagetruth rescore`",
    Filter.UNFIT: "--include-unfit",
    Filter.SITE_CAP: "--per-site",
    Filter.ROW_CAP: "--rows-per-site",
    Filter.NO_LABELS: "--classes",
    Filter.ADULT: "--no-adult-filter",
    Filter.NO_ARCHIVE: "the crawl's setting ARCHIVE",
    Filter.TOO_LONG: "--max-tokens",
    Filter.UNLIKE: "--min-likeness",
    Filter.MASKED: "--no-redact",
}


class Split(msgspec.Struct):
    images: int = 0
    sites: int = 0
    classes: dict[str, int] = {}
    ignored: int = 0


class Summary(msgspec.Struct, kw_only=True):
    format: int = EXPORT_FORMAT
    pagetruth: str = __version__
    options: dict[str, object]
    captures: int
    first_capture: str = ""
    last_capture: str = ""
    signed_in: int = 0
    """The images of private pages, captured with a login or credentials."""
    splits: dict[str, Split]
    groups: int = 0
    """The sites, templates or pages that were split. Those that look alike count as one."""
    seen_in_train: dict[str, int] = {}
    """The held-out questions whose instruction and place are also in `train`."""
    filtered: dict[str, int] = {}
    capped: dict[str, int] = {}
    """By a cap's option, the captures that it left out, or the images that it took rows from."""
    rows: dict[str, int] = {}
    """Of a chat export: by split, task, kind, difficulty and target. Of tasks: by split and
    action, and the trajectories by split and kind."""
    missed: dict[str, int] = {}
    """With `--missed-in`: the report's rows that were `kept`, and the others by the reason."""
    training: dict[str, int] = {}
    """The arguments that the format's trainer needs for this data."""


class ExportReport:
    def __init__(self, folder: Path, options: Options, captures: int) -> None:
        self._folder = folder
        self._options = options
        self._sources = (folder / "sources.jsonl").open("wb")
        self._filtered = (folder / "filtered.jsonl").open("wb")
        self._shown: list[Sample] = []
        self._named = options.missed.sources() if options.missed else set()
        self._fates: dict[str, str] = {}
        """Of the images and captures that missed rows name."""
        self.summary = Summary(
            options=dataclasses.asdict(options),
            captures=captures,
            splits={split: Split(classes=dict.fromkeys(options.classes, 0)) for split in SPLITS},
        )

    def keep(self, sample: Sample, file: str) -> None:
        source, summary = sample.source, self.summary
        write_line(self._sources, msgspec.structs.asdict(source) | {"file": file})
        self._note_fate(source.id, NOT_ASKED)
        split = summary.splits[source.split]
        split.images += 1
        summary.signed_in += is_signed_in(source.profile)
        for target in sample.targets:
            split.ignored += target.is_ignored
            split.classes[target.name] += not target.is_ignored
        summary.first_capture = min(summary.first_capture or "~", source.captured_at)
        summary.last_capture = max(summary.last_capture, source.captured_at)
        shown = [*self._shown, dataclasses.replace(sample, rendered=None, masker=None)]
        self._shown = sorted(shown, key=lambda each: lot_of(each.source.id))[:PLACES]

    def leave_out(self, name: str, url: str, why: Filter, detail: str | None = None) -> None:
        self._note_fate(name, NOT_ASKED if why is Filter.NOT_MISSED else why.value)
        if why is Filter.LOGIN and self._options.login == "exclude":
            url = ""  # the address of a private page may say enough
        if self._options.masks_text:
            masker = Masker()
            url, detail = masker.code(url), detail and masker.code(detail)
        write_line(self._filtered, {"id": name, "url": url, "filter": why, "detail": detail})
        self.summary.filtered[why.value] = self.summary.filtered.get(why.value, 0) + 1
        if why is Filter.SITE_CAP:
            self.summary.capped[LIFTED_BY[why]] = self.summary.filtered[why.value]

    def count_missed(self, kept: int) -> None:
        if missed := self._options.missed:
            counts = missed.by_fate(self._fates)
            counts[NOT_ASKED] -= kept
            self.summary.missed = {"kept": kept} | dict(sorted((+counts).items()))

    def _note_fate(self, name: str, fate: str) -> None:
        if name in self._named:
            self._fates[name] = fate

    def finish(self, sheet: Image.Image | None = None) -> None:
        sheet = sheet or draw_contact_sheet(self._shown, self._options)
        sheet.save(self._folder / "contact-sheet.png")
        (self._folder / SUMMARY).write_bytes(msgspec.json.format(msgspec.json.encode(self.summary)))

    def close(self) -> None:
        self._sources.close()
        self._filtered.close()


def write_line(file: IO[bytes], value: object) -> None:
    file.write(msgspec.json.encode(value) + b"\n")
