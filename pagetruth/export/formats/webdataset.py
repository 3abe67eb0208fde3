import tarfile
from collections.abc import Iterable
from pathlib import Path

import msgspec

from pagetruth.export.formats.shards import ShardedWriter
from pagetruth.export.samples import Sample


class WebDatasetWriter(ShardedWriter):
    ending = "tar"

    def encoded(self, sample: Sample) -> bytes:
        labels, blocks = {"objects": sample.objects(), "elements": sample.elements}, []
        for ending, content in [
            (sample.ending, sample.image),
            ("json", msgspec.json.encode(msgspec.structs.asdict(sample.source) | labels)),
            ("html", sample.html.encode()),
        ]:
            member = tarfile.TarInfo(f"{sample.source.id}.{ending}")
            member.size = len(content)
            padding = bytes(-len(content) % tarfile.BLOCKSIZE)
            blocks += [member.tobuf(tarfile.USTAR_FORMAT), content, padding]
        return b"".join(blocks)

    @staticmethod
    def write_file(path: Path, samples: Iterable[bytes]) -> None:
        with path.open("wb") as file:
            file.writelines(samples)
            tarfile.open(fileobj=file, mode="w").close()  # the end of the archive
