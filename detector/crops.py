"""Random parts of the training images."""

import itertools
import random
from collections import Counter

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from torch.utils.data import Dataset

from detector.coco import Labelled, Picture, Split, open_image
from detector.cores import paint
from detector.network import STRIDE, ZOOM

SIDE = 256


class Crops(Dataset[tuple[Tensor, Tensor, Tensor]]):
    """The same number always gives the same crop, so a resumed run sees what it would have."""

    def __init__(self, split: Split, seed: int) -> None:
        self._classes = len(split.names)
        self._seed = seed
        # A rare class gets as many crops as a common one, and a large site not all of them.
        self._by_class: list[tuple[int, list[Picture], list[float]]] = []
        for kind in range(self._classes):
            pictures = [picture for picture in split.pictures if _of_kind(picture, kind)]
            sizes = Counter(picture.site for picture in pictures)
            weights = list(itertools.accumulate(sizes[p.site] ** -0.5 for p in pictures))
            if pictures:
                self._by_class.append((kind, pictures, weights))

    def __getitem__(self, number: int) -> tuple[Tensor, Tensor, Tensor]:
        rng = random.Random(f"{self._seed} {number}")
        kind, pictures, weights = rng.choice(self._by_class)
        (picture,) = rng.choices(pictures, cum_weights=weights)
        image, zoom = open_image(picture.path), ZOOM / picture.scale * rng.uniform(0.85, 1.2)
        reach, around = round(SIDE / zoom), rng.choice(_of_kind(picture, kind)).box
        left, top = (
            round(max(0, min(limit - reach, start + rng.random() * length - rng.random() * reach)))
            for start, length, limit in zip(around[:2], around[2:], image.size, strict=True)
        )
        window = Image.new("RGB", (reach, reach), "white")
        window.paste(image, (-left, -top))
        crop, zoom = (
            _recoloured(window.resize((SIDE, SIDE), Image.Resampling.BILINEAR), rng),
            SIDE / reach,
        )
        boxes = [
            Labelled(own, ((x - left) * zoom, (y - top) * zoom, w * zoom, h * zoom), is_ignored)
            for own, (x, y, w, h), is_ignored in picture.boxes
        ]
        cores, cell_weights = paint(boxes, self._classes, SIDE, STRIDE)
        return (
            torch.from_numpy(np.array(crop)),
            torch.from_numpy(cores),
            torch.from_numpy(cell_weights),
        )


def _of_kind(picture: Picture, kind: int) -> list[Labelled]:
    return [box for box in picture.boxes if box.kind == kind and not box.is_ignored]


def _recoloured(image: Image.Image, rng: random.Random) -> Image.Image:
    if rng.random() < 0.4:
        image = Image.merge("RGB", rng.sample(image.split(), 3))
    return ImageOps.invert(image) if rng.random() < 0.12 else image
