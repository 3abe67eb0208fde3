"""The formats that pack many samples into files of a given size.

A worker encodes each sample into a part of its own shard. Once the merge has all their sizes, it
divides them among the files, which the workers then pack.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from pagetruth.export.formats.base import Writer
from pagetruth.export.jobs import Done, part_key
from pagetruth.export.options import Options
from pagetruth.export.report import SOURCES
from pagetruth.export.samples import Needs, Sample
from pagetruth.store.files import FileStore

_LENGTH_BYTES = 8
_Ranges = dict[str, tuple[int, int]]
"""By a part's key, where its first sample starts and how many there are."""


class ShardedWriter(Writer):
    needs = Needs(html=True)
    own_lists = ()
    ending: str

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        self._files: dict[str, _Ranges] = {}
        self._sizes = Counter[str]()
        self._numbers = Counter[str]()

    @abstractmethod
    def encoded(self, sample: Sample) -> bytes: ...

    @staticmethod
    @abstractmethod
    def write_file(path: Path, samples: Iterable[bytes]) -> None: ...

    def has_labels(self, sample: Sample) -> bool:
        return bool(sample.elements or sample.targets)

    def add(self, sample: Sample) -> str:
        """Its file is not known yet, so this returns its place in the part and its image's size."""
        if (split := sample.source.split) not in self.parts:
            self.parts[split] = self.open(split)
        part, content = self.parts[split], self.encoded(sample)
        start = part.tell()
        part.writelines([len(content).to_bytes(_LENGTH_BYTES), content])
        return f"{start} {len(sample.image)}"

    def join(self, shard: str, name: str, lines: bytes) -> None:
        if name != SOURCES:
            return super().join(shard, name, lines)
        for source in map(msgspec.json.decode, lines.splitlines()):
            split, (start, size) = source["split"], map(int, source["file"].split())
            file = f"data/{split}-{self._numbers[split]:05}.{self.ending}"
            ranges, key = self._files.setdefault(file, {}), part_key(shard, split)
            first, count = ranges.get(key, (start, 0))
            ranges[key] = first, count + 1
            self.write(SOURCES, source | {"file": file})
            self._sizes[split] += size
            if self._sizes[split] >= self.options.shard_megabytes * 1e6:
                self._sizes[split] = 0
                self._numbers[split] += 1
        return None

    def packs(self) -> Iterator[tuple[int, bytes]]:
        """The size and content of a job for each file."""
        for file, ranges in self._files.items():
            yield sum(count for _, count in ranges.values()), msgspec.json.encode((file, ranges))


def pack(kind: type[ShardedWriter], parts: FileStore, job: bytes, folder: Path) -> Done:
    file, ranges = msgspec.json.decode(job, type=tuple[str, _Ranges])

    def samples() -> Iterator[bytes]:
        for key, (start, count) in ranges.items():
            with parts.open(key) as part:
                part.seek(start)
                for _ in range(count):
                    yield part.read(int.from_bytes(part.read(_LENGTH_BYTES)))

    (folder / file).parent.mkdir()
    kind.write_file(folder / file, samples())
    return Done()
