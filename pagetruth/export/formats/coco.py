import itertools
import shutil
import tempfile
from pathlib import Path

import msgspec

from pagetruth.export.formats.base import Writer
from pagetruth.export.options import SPLITS, Options
from pagetruth.export.report import Summary
from pagetruth.export.samples import Sample

_LISTS = ("images", "annotations")


class CocoWriter(Writer):
    """Each list grows in a file of its own, and they are joined at the end."""

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(folder, options)
        self._class_ids = {name: number for number, name in enumerate(options.classes, 1)}
        self._ids = {kind: itertools.count(1) for kind in _LISTS}
        self._parts = {
            key: self.cleanup.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
            for key in itertools.product(SPLITS, _LISTS)
        }

    def add(self, sample: Sample) -> str:
        source = sample.source
        image_id = self._append(
            source.split,
            "images",
            file_name=sample.file_name,
            width=source.width,
            height=source.height,
            date_captured=source.captured_at,
            url=source.url,
            site=source.site,
            top=source.top,
            scale=source.scale,
            **sample.provenance(),
        )
        for name, box, is_ignored in sample.targets:
            self._append(
                source.split,
                "annotations",
                image_id=image_id,
                category_id=self._class_ids[name],
                bbox=box,
                area=round(box[2] * box[3], 2),
                segmentation=[],
                iscrowd=int(is_ignored),  # not also `ignore`, which detectron2 refuses
            )
        return self.save_image(sample)

    def finish(self, summary: Summary) -> None:
        head = {
            "info": {"description": "Exported by Pagetruth", "version": summary.pagetruth},
            "licenses": [],
            "categories": [{"id": n, "name": name} for name, n in self._class_ids.items()],
        }
        for split in SPLITS:
            file = self.open(f"annotations/{split}.json")
            file.write(msgspec.json.encode(head).removesuffix(b"}"))
            for kind in _LISTS:
                file.write(f',"{kind}":['.encode())
                self._parts[split, kind].seek(0)
                shutil.copyfileobj(self._parts[split, kind], file)
                file.write(b"]")
            file.write(b"}")

    def _append(self, split: str, kind: str, **fields: object) -> int:
        part, number = self._parts[split, kind], next(self._ids[kind])
        part.write(b",\n" * bool(part.tell()) + msgspec.json.encode({"id": number, **fields}))
        return number
