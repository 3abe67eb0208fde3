"""Random crops of the training images, with augmentation."""

import itertools
import random
from collections import Counter

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor
from torch.utils.data import Dataset

from pagetruth.detector.coco import Labelled, Picture, Split, open_image
from pagetruth.detector.cores import paint, paint_kinds
from pagetruth.detector.ink import ink_of
from pagetruth.detector.network import STRIDE, Network

SIDE, HEIGHT = 448, 288
_MOST_BOOST = 3.5


class Crops(Dataset[tuple[Tensor, ...]]):
    """Training crops. An index always gives the same crop, so a resumed run is reproducible.

    An item is the pixels, then the cores and weights of the classes with their own maps. With
    `shared`, the shared map's cores and weights follow, and then each cell's class and weight.
    """

    def __init__(self, split: Split, seed: int, network: Network) -> None:
        self._seed = seed
        self._shared, self._stride = network.shared or [], network.stride
        self._zoom, self._reads_ink = network.zoom, network.reads_ink
        classes = len(split.names)
        self._alone = [kind for kind in range(classes) if kind not in self._shared]
        # Sample classes by how many sites have them, and damp the weight of large sites.
        self._by_class: list[tuple[int, list[Picture], list[float]]] = []
        self._shares = []
        for kind in range(classes):
            pictures = [picture for picture in split.pictures if _of_kind(picture, kind)]
            sizes = Counter(picture.site for picture in pictures)
            weights = list(itertools.accumulate(sizes[p.site] ** -0.6 for p in pictures))
            if pictures:
                self._by_class.append((kind, pictures, weights))
                self._shares.append(len(sizes) ** 0.7)
        # Boost rare classes, or the shared map would learn little but text.
        counts = Counter(box.kind for picture in split.pictures for box in picture.boxes)
        boosts = [(max(counts.values()) / (counts[kind] or 1)) ** 0.35 for kind in self._shared]
        self._boosts = np.minimum(boosts, _MOST_BOOST).astype(np.float32)

    def __getitem__(self, number: int) -> tuple[Tensor, ...]:
        rng = random.Random(f"{self._seed} {number}")
        ((kind, pictures, sums),) = rng.choices(self._by_class, self._shares)
        (picture,) = rng.choices(pictures, cum_weights=sums)
        image, zoom = open_image(picture.path), self._zoom / picture.scale
        if self._reads_ink:  # a photograph may be taken from any distance
            image, zoom = ink_of(image), zoom * 2 ** rng.triangular(-0.8, 0.9)
        else:
            zoom *= rng.uniform(0.8, 1.2)
        reach, around = (SIDE / zoom, HEIGHT / zoom), rng.choice(_of_kind(picture, kind)).box
        left, top = (
            round(max(0, min(limit - far, start + rng.random() * length - rng.random() * far)))
            for start, length, limit, far in zip(
                around[:2], around[2:], image.size, reach, strict=True
            )
        )
        window = Image.new(image.mode, (int(reach[0]) + 1, int(reach[1]) + 1), "white")
        window.paste(image, (-left, -top))
        crop = window.resize((SIDE, HEIGHT), Image.Resampling.BILINEAR, (0, 0, *reach))
        boxes = [
            Labelled(own, ((x - left) * zoom, (y - top) * zoom, w * zoom, h * zoom), is_ignored)
            for own, (x, y, w, h), is_ignored in picture.boxes
        ]
        alone, shared = (
            [box._replace(kind=kinds.index(box.kind)) for box in boxes if box.kind in kinds]
            for kinds in (self._alone, self._shared)
        )
        arrays: list[np.ndarray] = [
            np.array((_reinked if self._reads_ink else _recoloured)(crop, rng))
        ]
        arrays += paint(alone, len(self._alone), SIDE, HEIGHT, self._stride)
        if self._shared:
            cores, weights = paint([b._replace(kind=0) for b in shared], 1, SIDE, HEIGHT, STRIDE)
            kinds, kind_weights = paint_kinds(shared, arrays[1].shape[1:], self._stride)
            boosts = np.where(kinds < 0, 1, self._boosts[kinds]).astype(np.float32)
            weights *= boosts.repeat(2, axis=0).repeat(2, axis=1)
            arrays += [cores, weights, kinds, kind_weights * boosts**0.5]
        return tuple(map(torch.from_numpy, arrays))


def _of_kind(picture: Picture, kind: int) -> list[Labelled]:
    return [box for box in picture.boxes if box.kind == kind and not box.is_ignored]


def _recoloured(image: Image.Image, rng: random.Random) -> Image.Image:
    if rng.random() < 0.2:  # not often, since blue does suggest a link
        image = Image.merge("RGB", rng.sample(image.split(), 3))
    if rng.random() < 0.5:  # vary the contrast of thin borders and pale backgrounds
        gamma = 2 ** rng.uniform(-0.6, 0.8)
        image = image.point([round(255 * (level / 255) ** gamma) for level in range(256)] * 3)
    return ImageOps.invert(image) if rng.random() < 0.12 else image


def _reinked(image: Image.Image, rng: random.Random) -> Image.Image:
    """Thinner or thicker, and sometimes as hard as a thresholded scan."""
    gamma, gain = 2 ** rng.uniform(-1, 1.2), rng.choice([1, 1, 1.3, 2])
    levels = [255 - round(255 * min(1, gain * (1 - (n / 255) ** gamma))) for n in range(256)]
    return image.point(levels).convert("RGB")
