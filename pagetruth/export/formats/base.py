import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from PIL import Image

from pagetruth.export.options import Options
from pagetruth.export.report import Filter, Summary
from pagetruth.export.samples import Sample

LaunchOptions = Callable[[], dict[str, Any]]
"""Returns Playwright's launch options. Only a format that needs a browser calls it."""


class Writer(ABC):
    needs_html = False
    needs_rendered = False

    def __init__(self, folder: Path, options: Options) -> None:
        self.folder = folder
        self.options = options
        self.cleanup = contextlib.ExitStack()

    def prepare(self, samples: list[Sample]) -> list[Sample]:
        """Process the samples of one page and its states, in order. Runs in a thread."""
        return samples

    def refusal(self, sample: Sample) -> tuple[Filter, str | None] | None:
        """Why the sample is left out, if it is. Called last before `add`, as it may be costly."""
        return None if self.has_labels(sample) else (Filter.NO_LABELS, None)

    def would_teach_missing_glyphs(self, sample: Sample) -> bool:
        """False for formats that can mark them as ignored, or never ask about them."""
        return False

    def has_labels(self, sample: Sample) -> bool:
        return not all(target.is_ignored for target in sample.targets)

    @abstractmethod
    def add(self, sample: Sample) -> str:
        """Write a sample. Returns the path, within the export, of the file with its image."""

    def finish(self, summary: Summary) -> None:  # noqa: B027
        """Write what can be known only at the end."""

    def contact_sheet(self) -> Image.Image | None:
        """A custom contact sheet, for formats that boxes by class do not describe."""
        return None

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


def image_path(sample: Sample) -> str:
    return f"images/{sample.source.split}/{sample.file_name}"
