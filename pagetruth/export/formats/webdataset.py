import io
import tarfile
from pathlib import Path

import msgspec

from pagetruth.export.formats.shards import ShardedWriter
from pagetruth.export.samples import Sample


class _Tar:
    def __init__(self, path: Path) -> None:
        self._archive = tarfile.open(path, "w", format=tarfile.USTAR_FORMAT)  # noqa: SIM115

    def add(self, sample: Sample) -> None:
        labels = {"objects": sample.objects(), "elements": sample.elements}
        for ending, content in [
            (sample.ending, sample.image),
            ("json", msgspec.json.encode(msgspec.structs.asdict(sample.source) | labels)),
            ("html", sample.html.encode()),
        ]:
            member = tarfile.TarInfo(f"{sample.source.id}.{ending}")
            member.size = len(content)
            self._archive.addfile(member, io.BytesIO(content))

    def close(self) -> None:
        self._archive.close()


class WebDatasetWriter(ShardedWriter):
    ending = "tar"
    shard = _Tar
