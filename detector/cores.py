"""Boxes as maps, and back.

The network paints the core of each box: the box less a margin, which keeps neighbours apart. Each
connected patch, grown by that margin, is a detection. A line of text can so be of any length, and
there are no anchors to tune and no overlaps to suppress. Lengths are in the network's input pixels.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from detector.coco import Box, Labelled

Map = NDArray[np.float32]

_MARGIN_SHARE, _WIDEST_MARGIN = 0.25, 4
_FAINTEST = 0.06
_CUT_IF_FAINT, _CUT_IF_SURE = 0.25, 0.45
_USUAL_SIDE = 36
"""Smaller boxes weigh more for each pixel and larger ones less, since each counts once in AP."""


def paint(boxes: list[Labelled], classes: int, side: int, stride: int) -> tuple[Map, Map]:
    """The share of each cell that a core covers, and the cell's weight in the loss."""
    cores = np.zeros((classes, side // stride, side // stride), np.float32)
    weights = np.ones_like(cores)

    def cover(x: float, y: float, width: float, height: float) -> Map:
        starts = np.arange(0, side, stride, dtype=np.float32)
        across, down = (
            (np.minimum(starts + stride, start + length) - np.maximum(starts, start)).clip(0)
            for start, length in [(x, width), (y, height)]
        )
        return np.asarray(np.outer(down, across) / stride**2, np.float32)

    for kind, box, is_ignored in sorted(
        boxes, key=lambda b: (not b.is_ignored, -b.box[2] * b.box[3])
    ):
        x, y, width, height = box
        if x > side or y > side or x + width < 0 or y + height < 0:
            continue
        whole, margin = cover(*box), min(_MARGIN_SHARE * min(width, height), _WIDEST_MARGIN)
        weight = min(4, max(0.3, _USUAL_SIDE / math.sqrt(width * height)))
        weights[kind][whole > 0] = 0 if is_ignored else weight
        if not is_ignored:  # it cuts a moat in any larger core beneath it
            cores[kind] *= 1 - whole
            cores[kind] += cover(x + margin, y + margin, width - 2 * margin, height - 2 * margin)
    return cores, weights


def boxes_in(chances: Map) -> Iterator[tuple[Box, float]]:
    """With a score for each. The map has a value for every input pixel."""
    for rows, columns, patch in _patches(chances):
        (top, height), (left, width) = _extent(patch.sum(axis=1)), _extent(patch.sum(axis=0))
        margin = min(_MARGIN_SHARE * min(width, height) / (1 - 2 * _MARGIN_SHARE), _WIDEST_MARGIN)
        x, y = columns.start + left - margin, rows.start + top - margin
        # A true core is sure of itself, and fills its rectangle.
        score = float(chances[rows, columns][patch].mean()) * min(1, patch.sum() / (width * height))
        yield (x, y, width + 2 * margin, height + 2 * margin), float(score)


def _patches(chances: Map) -> Iterator[tuple[slice, slice, NDArray[np.bool_]]]:
    """Each is cut at a share of its own peak, or a doubtful one would come out too small."""
    hills, _ = ndimage.label(chances > _FAINTEST)
    levels = np.ones_like(chances)
    for number, place in enumerate(ndimage.find_objects(hills), 1):
        hill = hills[place] == number
        peak = chances[place][hill].max()
        levels[place][hill] = peak * (_CUT_IF_FAINT + peak * (_CUT_IF_SURE - _CUT_IF_FAINT))
    patches, _ = ndimage.label(chances > levels)
    for number, (rows, columns) in enumerate(ndimage.find_objects(patches), 1):
        yield rows, columns, patches[rows, columns] == number


def _extent(counts: NDArray[np.int64]) -> tuple[float, float]:
    """A patch's start and length along one axis. Its ragged ends count in part."""
    shares = np.minimum(1, counts / np.median(counts))
    first, last = np.flatnonzero(shares >= 0.5)[[0, -1]]
    start = first + 1 - shares[: first + 1].sum()
    return float(start), float(max(1, last + shares[last:].sum() - start))
