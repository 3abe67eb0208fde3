"""Statistics of each class's training boxes: their size, and whether it can share a core map.

Links, headings and text look alike. With a map each, uncertainty between them fragments all three.
With one map, an element is found whole and then classified. But a map holds one element per pixel,
so a class that lies under others, such as tables or photographs, keeps its own.
"""

import numpy as np

from pagetruth.detector.coco import Split

_PICTURES_READ = 500
_HOLDING_SHARE, _SMALL_SHARE = 0.25, 0.08
_LARGE_SIDE, _LARGE_SHARE = 150, 0.1


def shared_classes(split: Split) -> list[int]:
    counts = np.zeros((3, len(split.names)))
    for picture in split.pictures[:: 1 + len(split.pictures) // _PICTURES_READ]:
        if not (sure := [box for box in picture.boxes if not box.is_ignored]):
            continue
        kinds, boxes = np.array([b.kind for b in sure]), np.array([b.box for b in sure])
        starts, ends = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
        inside = ((starts[:, None] <= starts + 1) & (ends[:, None] >= ends - 1)).all(axis=2)
        holds_another = (inside & (kinds[:, None] != kinds)).any(axis=1)
        is_large = boxes[:, 2:].min(axis=1) >= _LARGE_SIDE * picture.scale
        for row, found in zip(counts, [kinds, kinds[holds_another], kinds[is_large]], strict=True):
            row += np.bincount(found, minlength=len(row))
    total, holding, large = counts
    fits = (holding < total * _HOLDING_SHARE) & (large < total * _LARGE_SHARE)
    return np.flatnonzero(fits).tolist()


def least_sides(split: Split) -> list[tuple[float, float]]:
    sizes: list[list[tuple[float, float]]] = [[] for _ in split.names]
    for picture in split.pictures[:: 1 + len(split.pictures) // (10 * _PICTURES_READ)]:
        for kind, (_, _, width, height), is_ignored in picture.boxes:
            sizes[kind] += [] if is_ignored else [(width / picture.scale, height / picture.scale)]
    found = (np.quantile(own or [(1, 1)], _SMALL_SHARE, axis=0) for own in sizes)
    return [(float(width), float(height)) for width, height in found]
