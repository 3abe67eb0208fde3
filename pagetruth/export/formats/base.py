import contextlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import msgspec
from PIL import Image

from pagetruth.export.boxes import Target
from pagetruth.export.contact_sheet import PLACES, Preview, draw_contact_sheet, lot_of
from pagetruth.export.options import SPLITS, Options
from pagetruth.export.output import Output
from pagetruth.export.report import FILTERED, SOURCES, Filter, Refusal, Summary
from pagetruth.export.samples import Needs, Sample
from pagetruth.store.files import FileStore

LaunchOptions = Callable[[], dict[str, Any]]
"""Returns Playwright's launch options. Only a format that needs a browser calls it."""
SPLIT_LISTS = tuple(f"{split}.jsonl" for split in SPLITS)


@dataclass
class Tally:
    """What a writer counts in a shard, and the merge adds up."""

    rows: Counter[str] = field(default_factory=Counter)
    capped: Counter[str] = field(default_factory=Counter)
    maxima: Counter[str] = field(default_factory=Counter)
    questions: int = 0

    def add(self, other: "Tally") -> None:
        self.rows.update(other.rows)
        self.capped.update(other.capped)
        self.maxima |= other.maxima
        self.questions += other.questions


class Writer(ABC):
    """One is made for each shard, and is given its samples. One more joins and finishes them all.

    What it saves in its folder goes to the output as it is, except for its lists and its `parts`.
    """

    needs = Needs()
    own_lists: tuple[str, ...] = SPLIT_LISTS
    """They exist in the end even if they are empty."""
    folders: tuple[str, ...] = ()
    """Likewise."""

    def __init__(self, folder: Path, options: Options) -> None:
        self.folder = folder
        self.options = options
        self.cleanup = contextlib.ExitStack()
        self.tally = Tally()
        self.previews: list[Preview] = []
        self.lists: dict[str, IO[bytes]] = {}
        self.parts: dict[str, IO[bytes]] = {}

    def prepare(self, samples: list[Sample]) -> list[Sample]:
        """Process the samples of one page and its states, in order."""
        return samples

    def refusal(self, sample: Sample) -> Refusal | None:
        """Why the sample is left out, if it is. Called right before `add`."""
        return None if self.has_labels(sample) else (Filter.NO_LABELS, None)

    def has_labels(self, sample: Sample) -> bool:
        return not all(target.is_ignored for target in sample.targets)

    @abstractmethod
    def add(self, sample: Sample) -> str:
        """Write a sample. Returns the path, within the export, of the file with its image."""

    def show_boxes(self, sample: Sample) -> None:
        """Offers a written sample to the contact sheet, unless the format has one of its own."""
        source = sample.source
        about = {"caption": f"{source.split}: {source.url}", "boxes": self.boxes_of(sample)}
        self.show(Preview(source.id, about, sample.image))

    def boxes_of(self, sample: Sample) -> list[Target]:
        return sample.targets

    def show(self, preview: Preview) -> None:
        self.previews = sorted([*self.previews, preview], key=lambda p: lot_of(p.id))[:PLACES]

    def write(self, name: str, row: object) -> None:
        """Adds a line to a list."""
        self._list(name).write(msgspec.json.encode(row) + b"\n")

    def join(self, shard: str, name: str, lines: bytes) -> None:
        """Adds a shard's part of a list."""
        self._list(name).write(lines)

    def close_lists(self) -> None:
        for name in (SOURCES, FILTERED, *self.own_lists):
            self._list(name).close()

    def finish(self, summary: Summary, output: Output) -> None:  # noqa: B027
        """Write what can be known only at the end."""

    def contact_sheet(self, previews: list[Preview], files: FileStore) -> Image.Image:
        return draw_contact_sheet(previews, list(self.options.classes))

    def close(self) -> None:
        self.cleanup.close()

    def path(self, name: str) -> Path:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def open(self, name: str) -> IO[bytes]:
        return self.cleanup.enter_context(self.path(name).open("wb"))

    def save_image(self, sample: Sample) -> str:
        self.path(name := image_path(sample)).write_bytes(sample.image)
        return name

    def saved_image(self, sample: Sample) -> str | None:
        """The path of a refused sample's image, if another's row has needed it."""
        name = image_path(sample)
        return name if (self.folder / name).exists() else None

    def _list(self, name: str) -> IO[bytes]:
        if name not in self.lists:
            self.lists[name] = self.open(name)
        return self.lists[name]


def image_path(sample: Sample) -> str:
    return f"images/{sample.source.split}/{sample.file_name}"
