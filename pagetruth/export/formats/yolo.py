import json
import math
import shlex
from collections import Counter
from pathlib import Path

from pagetruth.export.formats.base import Writer
from pagetruth.export.options import SPLITS
from pagetruth.export.output import Output
from pagetruth.export.report import Summary
from pagetruth.export.samples import Needs, Sample

_STRIDE, _USUAL_MAX_DET = 32, 300


class YoloWriter(Writer):
    """The format cannot mark a region to be ignored, so those boxes are left out."""

    needs = Needs(elements=False)
    own_lists = ()
    folders = tuple(f"{kind}/{split}" for kind in ("images", "labels") for split in SPLITS)

    def add(self, sample: Sample) -> str:
        names, source, lines = list(self.options.classes), sample.source, []
        for name, (x, y, width, height), is_ignored in sample.targets:
            if not is_ignored:
                centre = ((x + width / 2) / source.width, (y + height / 2) / source.height)
                shares = (*centre, width / source.width, height / source.height)
                lines.append(f"{names.index(name)} {' '.join(f'{v:.6f}' for v in shares)}\n")
        self.path(f"labels/{source.split}/{source.id}.txt").write_text("".join(lines))
        # In CSS pixels, at which text is legible.
        side = max(source.width, source.height) / max(1, source.scale)
        self.tally.maxima |= Counter(side=math.ceil(side), boxes=len(lines))
        return self.save_image(sample)

    def finish(self, summary: Summary, output: Output) -> None:
        summary.training = {
            "imgsz": math.ceil(self.tally.maxima["side"] / _STRIDE) * _STRIDE,
            "fliplr": 0,  # by default half of the images are mirrored, text and all
            "max_det": max(_USUAL_MAX_DET, math.ceil(self.tally.maxima["boxes"] * 1.5 / 100) * 100),
        }
        # Unless `path` is absolute, YOLOv5 looks for the images in the folder of its own code.
        root = json.dumps(output.place, ensure_ascii=False)
        lines = [f"path: {root}  # change this if the folder is moved"]
        lines += [f"{split}: images/{split}" for split in SPLITS]
        names = json.dumps(list(self.options.classes), ensure_ascii=False)
        lines += [f"nc: {len(self.options.classes)}", f"names: {names}", ""]
        # A folder's name need not be UTF-8.
        self.path("data.yaml").write_text("\n".join(lines), "utf-8", "backslashreplace")


def ultralytics_command(folder: Path, summary: Summary) -> str:
    arguments = {"data": folder.resolve() / "data.yaml", **summary.training}
    return shlex.join(["yolo", "detect", "train", *(f"{n}={v}" for n, v in arguments.items())])
