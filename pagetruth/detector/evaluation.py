"""COCO average precision, and side-by-side pictures of predictions and ground truth."""

import contextlib
import io
import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from pagetruth.detector.coco import Picture, Split, open_image
from pagetruth.detector.errors import DetectorError
from pagetruth.detector.network import Network
from pagetruth.detector.photos import read_input
from pagetruth.detector.prediction import LEAST_SCORE, Detection, detect, draw
from pagetruth.detector.progress import Progress

MOST_DETECTIONS = 1000
"""Per image and class. COCO's usual 100 is fewer than many pages have."""


def evaluate(network: Network, split: Split, output: Path, pictures: int) -> dict[str, Any]:
    if set(network.names) != set(split.names):
        raise DetectorError(
            f"The model has the classes {', '.join(network.names)}, "
            f"and the export {', '.join(split.names)}."
        )
    output.mkdir(parents=True, exist_ok=True)
    shown = {n * len(split.pictures) // pictures for n in range(pictures)}
    results = []
    with Progress("Evaluating") as progress:
        for number, picture in enumerate(split.pictures):
            found = _detections(network, picture, split.names)
            results += [
                {
                    "image_id": picture.id,
                    "category_id": split.category_ids[kind],
                    "bbox": list(box),
                    "score": score,
                }
                for kind, box, score in found
            ]
            if number in shown:
                pair = _side_by_side(open_image(picture.path), found, picture, split.names)
                pair.save(output / f"{picture.path.stem}.png")
            progress.show((number + 1) / len(split.pictures))
    metrics = {
        "images": len(split.pictures),
        "sites": len({picture.site for picture in split.pictures}),
        "classes": average_precision(split, results),
    }
    (output / "metrics.json").write_text(json.dumps(metrics, indent=2))
    return metrics


def _detections(network: Network, picture: Picture, names: list[str]) -> list[Detection]:
    """As `predict` finds them, so a drawing is fitted. Classes are numbered as in `names`."""
    given = read_input(picture.path, None if network.reads_ink else picture.scale, network.names)
    return [
        Detection(names.index(network.names[kind]), given.in_original(box), score)
        for kind, box, score in detect(network, given.image, given.scale)
    ]


def average_precision(split: Split, results: list[dict[str, Any]]) -> dict[str, dict[str, float]]:
    """The box count, AP50 and AP of each class in the split."""
    precision = np.zeros((1, 1, len(split.names)))
    if results:
        with contextlib.redirect_stdout(io.StringIO()):
            truth = COCO(str(split.file))
            scoring = COCOeval(truth, truth.loadRes(results), "bbox")
            scoring.params.maxDets = [MOST_DETECTIONS]
            scoring.params.areaRng, scoring.params.areaRngLbl = [[0, 1e10]], ["all"]
            scoring.evaluate()
            scoring.accumulate()
        precision = scoring.eval["precision"][..., 0, 0]
    counts = Counter(b.kind for p in split.pictures for b in p.boxes if not b.is_ignored)
    return {
        name: {
            "boxes": counts[kind],
            "ap50": round(float(precision[0, :, kind].mean()), 4),
            "ap": round(float(precision[:, :, kind].mean()), 4),
        }
        for kind, name in enumerate(split.names)
        if counts[kind]
    }


def _side_by_side(
    image: Image.Image, found: list[Detection], picture: Picture, names: list[str]
) -> Image.Image:
    left = draw(image, [d[:2] for d in found if d.score >= LEAST_SCORE], names, "Prediction:")
    right = draw(image, [b[:2] for b in picture.boxes if not b.is_ignored], names, "Ground truth:")
    pair = Image.new("RGB", (left.width * 2 + 16, left.height), "black")
    pair.paste(left)
    pair.paste(right, (left.width + 16, 0))
    return pair
