import itertools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import msgspec

from pagetruth.export.formats.base import Writer
from pagetruth.export.options import SPLITS, Options
from pagetruth.export.output import Output
from pagetruth.export.report import Summary
from pagetruth.export.samples import Needs, Sample

_Line = tuple[msgspec.Raw, list[msgspec.Raw]]
"""An image and its annotations, without the ids that only the merge can give."""


class CocoWriter(Writer):
    needs = Needs(elements=False)

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        self._class_ids = {name: number for number, name in enumerate(options.classes, 1)}

    def add(self, sample: Sample) -> str:
        source = sample.source
        image = {
            "file_name": sample.file_name,
            "width": source.width,
            "height": source.height,
            "date_captured": source.captured_at,
            "url": source.url,
            "site": source.site,
            "top": source.top,
            "scale": source.scale,
        }
        annotations = [
            {
                "category_id": self._class_ids[name],
                "bbox": box,
                "area": round(box[2] * box[3], 2),
                "segmentation": [],
                "iscrowd": int(is_ignored),  # not also `ignore`, which detectron2 refuses
            }
            for name, box, is_ignored in sample.targets
        ]
        self.write(f"{source.split}.jsonl", (image | sample.provenance(), annotations))
        return self.save_image(sample)

    def finish(self, summary: Summary, output: Output) -> None:
        head = {
            "info": {"description": "Exported by Pagetruth", "version": summary.pagetruth},
            "licenses": [],
            "categories": [{"id": n, "name": name} for name, n in self._class_ids.items()],
        }
        ids = itertools.count(1), itertools.count(1)
        for split in SPLITS:
            path, file = self.folder / f"{split}.jsonl", self.open(f"annotations/{split}.json")
            file.write(msgspec.json.encode(head).removesuffix(b"}"))
            with path.open("rb") as lines, tempfile.TemporaryFile(dir=self.folder) as boxes:
                file.write(b',"images":[')
                _number(lines, file, boxes, *ids)
                file.write(b'],"annotations":[')
                boxes.seek(0)
                shutil.copyfileobj(boxes, file)
                file.write(b"]}")
            path.unlink()


def _number(
    lines: IO[bytes],
    images: IO[bytes],
    boxes: IO[bytes],
    image_ids: Iterator[int],
    box_ids: Iterator[int],
) -> None:
    decode = msgspec.json.Decoder(_Line).decode
    for count, (image, annotations) in enumerate(map(decode, lines)):
        own = next(image_ids)
        images.write(b",\n" * bool(count) + b'{"id":%d,%s' % (own, bytes(image)[1:]))
        numbered = (
            b'{"id":%d,"image_id":%d,%s' % (next(box_ids), own, bytes(each)[1:])
            for each in annotations
        )
        boxes.write(b",\n" * bool(count) + b",\n".join(numbered))
