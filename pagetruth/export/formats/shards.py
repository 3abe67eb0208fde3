from collections import Counter
from pathlib import Path
from typing import Protocol

from pagetruth.export.formats.base import Writer
from pagetruth.export.options import Options
from pagetruth.export.samples import Sample


class Shard(Protocol):
    def __init__(self, path: Path) -> None: ...

    def add(self, sample: Sample) -> None: ...

    def close(self) -> None: ...


class ShardedWriter(Writer):
    """Starts a split's next shard when the images in one reach the size limit."""

    needs_html = True
    ending: str
    shard: type[Shard]

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        self._open: dict[str, Shard] = {}
        self._sizes = Counter[str]()
        self._numbers = Counter[str]()
        self.cleanup.callback(self._close_all)

    def would_teach_missing_glyphs(self, sample: Sample) -> bool:
        """Every tile has the HTML of the whole page."""
        return bool(sample.unreadable)

    def has_labels(self, sample: Sample) -> bool:
        return bool(sample.elements or sample.targets)

    def add(self, sample: Sample) -> str:
        split = sample.source.split
        name = f"data/{split}-{self._numbers[split]:05}.{self.ending}"
        if split not in self._open:
            self._open[split] = self.shard(self.path(name))
        self._open[split].add(sample)
        self._sizes[split] += len(sample.image)
        if self._sizes[split] >= self.options.shard_megabytes * 1e6:
            self._open.pop(split).close()
            self._sizes[split] = 0
            self._numbers[split] += 1
        return name

    def _close_all(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
