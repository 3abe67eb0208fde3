"""An export's report: what went in, and what was left out and why."""

from collections.abc import Callable
from enum import StrEnum, auto

import msgspec

from pagetruth.export.masking.masker import Masker
from pagetruth.export.missed import NOT_ASKED
from pagetruth.export.options import SPLITS, Options, is_signed_in
from pagetruth.export.samples import Sample
from pagetruth.records.version import __version__

EXPORT_FORMAT = 1
SUMMARY, SOURCES, FILTERED = "export.json", "sources.jsonl", "filtered.jsonl"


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


Refusal = tuple[Filter, str | None]
"""Why something is left out, with a detail such as the id of its original."""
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
    """Of one shard, or of the whole export once the shards' reports have been added."""

    def __init__(self, write: Callable[[str, object], None], options: Options) -> None:
        """`write` adds a line to the list of that name."""
        self._write = write
        self._options = options
        self._named = options.missed.sources() if options.missed else set()
        self.fates: dict[str, str] = {}
        """Of the images and captures that missed rows name."""
        splits = {split: Split(classes=dict.fromkeys(options.classes, 0)) for split in SPLITS}
        self.summary = Summary(options={}, captures=0, splits=splits)

    def keep(self, sample: Sample, file: str) -> None:
        source = sample.source
        self._write(SOURCES, msgspec.structs.asdict(source) | {"file": file})
        self._note_fate(source.id, NOT_ASKED)
        split = self.summary.splits[source.split]
        split.images += 1
        self.summary.signed_in += is_signed_in(source.profile)
        for target in sample.targets:
            split.ignored += target.is_ignored
            split.classes[target.name] += not target.is_ignored
        self._note_time(source.captured_at)

    def leave_out(self, name: str, url: str, why: Filter, detail: str | None = None) -> None:
        self._note_fate(name, NOT_ASKED if why is Filter.NOT_MISSED else why.value)
        if why is Filter.LOGIN and self._options.login == "exclude":
            url = ""  # the address of a private page may say enough
        if self._options.masks_text:
            masker = Masker()
            url, detail = masker.code(url), detail and masker.code(detail)
        self._write(FILTERED, {"id": name, "url": url, "filter": why, "detail": detail})
        _add_counts(self.summary.filtered, {why.value: 1})
        if why is Filter.SITE_CAP:
            _add_counts(self.summary.capped, {LIFTED_BY[why]: 1})

    def add(self, shard: Summary, fates: dict[str, str]) -> None:
        self.fates |= fates
        self.summary.signed_in += shard.signed_in
        _add_counts(self.summary.filtered, shard.filtered)
        for name, split in self.summary.splits.items():
            split.images += shard.splits[name].images
            split.ignored += shard.splits[name].ignored
            _add_counts(split.classes, shard.splits[name].classes)
        for time in filter(None, [shard.first_capture, shard.last_capture]):
            self._note_time(time)

    def count_missed(self, kept: int) -> None:
        if missed := self._options.missed:
            counts = missed.by_fate(self.fates)
            counts[NOT_ASKED] -= kept
            self.summary.missed = {"kept": kept} | dict(sorted((+counts).items()))

    def _note_fate(self, name: str, fate: str) -> None:
        if name in self._named:
            self.fates[name] = fate

    def _note_time(self, time: str) -> None:
        self.summary.first_capture = min(self.summary.first_capture or "~", time)
        self.summary.last_capture = max(self.summary.last_capture, time)


def _add_counts(counts: dict[str, int], more: dict[str, int]) -> None:
    counts |= {name: counts.get(name, 0) + count for name, count in more.items()}
