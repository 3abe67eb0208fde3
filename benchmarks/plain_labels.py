"""Remake the training split of a `basic` COCO export from a plain DOM walk of the same pages.

The tiles, the joining of text into lines and the classes are the same. The screenshots and the
boxes are those of plain_walk.py.
"""

import argparse
import itertools
import json
from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks.plain_walk import file_stem
from pagetruth.export.boxes import Target, cut_targets
from pagetruth.records.geometry import joined_lines


def _targets(elements: list[dict[str, Any]]) -> list[Target]:
    shown = [element for element in elements if element["is_visible"]]
    lines = (tuple(line) for element in shown for line in element["lines"] if min(line[2:]) > 0)
    pictures = dict.fromkeys(tuple(e["box"]) for e in shown if e["has_picture"])
    return [Target("text", line) for line in joined_lines(lines)] + [
        Target("image", box) for box in pictures
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path)
    parser.add_argument("walked", type=Path, help="the STORE_URI that plain_walk.py was given")
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    coco = json.loads((args.export / "annotations" / "train.json").read_text())
    ids = {category["name"]: category["id"] for category in coco["categories"]}
    for folder in ("annotations", "images/train"):
        (args.output / folder).mkdir(parents=True)
    annotations: list[dict[str, Any]] = []
    for url, tiles in itertools.groupby(coco["images"], lambda image: image["url"]):
        stem = args.walked / "data" / "plain" / file_stem(url)
        targets = _targets(json.loads(stem.with_suffix(".json").read_text())["elements"])
        with Image.open(stem.with_suffix(".png")) as page:
            for tile in tiles:
                top, width, height = tile["top"], tile["width"], tile["height"]
                file = args.output / "images" / "train" / tile["file_name"]
                page.crop((0, top, width, top + height)).save(file, compress_level=1)
                annotations += [
                    {
                        "image_id": tile["id"],
                        "category_id": ids[name],
                        "bbox": box,
                        "iscrowd": int(is_cut),
                    }
                    for name, box, is_cut in cut_targets(targets, (0, top, width, height))
                ]
    numbered = [found | {"id": number} for number, found in enumerate(annotations, 1)]
    (args.output / "annotations" / "train.json").write_text(
        json.dumps(coco | {"annotations": numbered})
    )


if __name__ == "__main__":
    main()
