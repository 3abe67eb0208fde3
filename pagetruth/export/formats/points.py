"""What `screenspot` and `rl` share: a chat export's `point` rows, rewritten once they are final."""

import dataclasses
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pagetruth.export.chat.presets import Notation
from pagetruth.export.chat.rows import Row
from pagetruth.export.formats.chat import ChatWriter
from pagetruth.export.options import SPLITS, Options
from pagetruth.export.output import Output
from pagetruth.export.report import Summary
from pagetruth.export.samples import Sample
from pagetruth.store.files import FileStore


class PointWriter(ChatWriter):
    def __init__(self, folder: Path, options: Options) -> None:
        chat = options.chat and dataclasses.replace(options.chat, tasks=("point",), turns=1)
        super().__init__(folder, dataclasses.replace(options, chat=chat))

    def _about(self, sample: Sample, notation: Notation) -> Row:
        source = sample.source
        return {"site": source.site, "viewport": source.viewport, "size": notation.image}

    def _write_for_trainers(self, summary: Summary, output: Output) -> None:
        for split in SPLITS:
            path = self.folder / f"{split}.jsonl"
            if self._counts[split]:
                with path.open("rb") as lines:
                    self._rewrite(split, map(msgspec.json.decode, lines), output.files)
            path.unlink()

    @abstractmethod
    def _rewrite(self, split: str, rows: Iterator[Row], files: FileStore) -> None: ...
