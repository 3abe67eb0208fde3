import contextlib
from abc import ABC, abstractmethod
from pathlib import Path
from typing import IO

from pagestore.export.ledger import Summary
from pagestore.export.options import Options
from pagestore.export.samples import Sample


class Writer(ABC):
    needs_html = False

    def __init__(self, folder: Path, options: Options) -> None:
        self.folder = folder
        self.options = options
        self.cleanup = contextlib.ExitStack()

    def has_labels(self, sample: Sample) -> bool:
        return not all(target.is_ignored for target in sample.targets)

    @abstractmethod
    def add(self, sample: Sample) -> str:
        """Gives the file, within the export, that holds its image."""

    def finish(self, summary: Summary) -> None:  # noqa: B027
        """Write what can be known only at the end."""

    def close(self) -> None:
        self.cleanup.close()

    def path(self, name: str) -> Path:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def open(self, name: str) -> IO[bytes]:
        return self.cleanup.enter_context(self.path(name).open("wb"))

    def save_image(self, sample: Sample) -> str:
        name = f"images/{sample.source.split}/{sample.file_name}"
        self.path(name).write_bytes(sample.image)
        return name
