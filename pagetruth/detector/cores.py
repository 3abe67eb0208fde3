"""Converting boxes to segmentation maps, and back.

The network predicts each box's core: the box shrunk by a margin, which keeps neighbours apart.
Each connected component, grown by that margin, is a detection. So a line of text can have any
length, and no anchors or non-maximum suppression are needed. Lengths are in input pixels.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pagetruth.detector.coco import Box, Labelled

Map = NDArray[np.float32]
Cells = tuple[slice, slice]
Core = tuple[Box, float, Cells, NDArray[np.bool_]]

_MARGIN_SHARE, _WIDEST_MARGIN = 0.25, 4
_FAINTEST, _LEAST_PATCH = 0.06, 9
_CUT_IF_FAINT, _CUT_IF_SURE = 0.25, 0.45
_USUAL_SIDE = 36
"""Smaller boxes get more weight per pixel and larger ones less: each counts once in AP."""


def paint(
    boxes: list[Labelled], classes: int, width: int, height: int, stride: int
) -> tuple[Map, Map]:
    """Training targets: the fraction of each cell that a core covers, and its loss weight."""
    cores = np.zeros((classes, height // stride, width // stride), np.float32)
    weights = np.ones_like(cores)
    for (kind, box, is_ignored), cells, whole, core in _covers(boxes, cores.shape[1:], stride):
        weight = min(4, max(0.3, _USUAL_SIDE / math.sqrt(box[2] * box[3])))
        weights[kind][cells] = 0 if is_ignored else weight
        if not is_ignored:  # clear its margin in any larger core beneath it
            cores[kind][cells] = cores[kind][cells] * (1 - whole) + core
    return cores, weights


def paint_kinds(
    boxes: list[Labelled], shape: tuple[int, ...], stride: int
) -> tuple[NDArray[np.int64], Map]:
    """Each cell's class or -1, and a weight that makes small and large boxes count alike."""
    kinds, weights = np.full(shape, -1, np.int64), np.zeros(shape, np.float32)
    for (kind, box, is_ignored), cells, _, core in _covers(boxes, shape, stride):
        if not is_ignored:
            kinds[cells] = kind
            weights[cells] = core / (box[2] * box[3]) ** 0.75
    return kinds, weights


def _covers(
    boxes: list[Labelled], shape: tuple[int, ...], stride: int
) -> Iterator[tuple[Labelled, Cells, Map, Map]]:
    """Each box, largest first, with its cells and their coverage by the box and its core."""

    def shares(cells: slice, start: float, length: float) -> NDArray[np.float32]:
        starts = np.arange(cells.start, cells.stop, dtype=np.float32) * stride
        covered = np.minimum(starts + stride, start + length) - np.maximum(starts, start)
        return np.asarray(covered.clip(0) / stride, np.float32)

    for found in sorted(boxes, key=lambda b: (not b.is_ignored, -b.box[2] * b.box[3])):
        x, y, width, height = found.box
        rows, columns = (
            slice(max(0, int(start // stride)), min(limit, math.ceil((start + length) / stride)))
            for start, length, limit in [(y, height, shape[0]), (x, width, shape[1])]
        )
        if rows.start < rows.stop and columns.start < columns.stop:
            whole, core = (
                np.outer(shares(rows, y + m, height - 2 * m), shares(columns, x + m, width - 2 * m))
                for m in (0, min(_MARGIN_SHARE * min(width, height), _WIDEST_MARGIN))
            )
            yield found, (rows, columns), whole, core


def cores_in(probs: Map) -> Iterator[Core]:
    """Each box with its score, position and mask, from a map with a value per input pixel."""
    for rows, columns, patch in _patches(probs):
        (top, height), (left, width) = _extent(patch.sum(axis=1)), _extent(patch.sum(axis=0))
        margin = min(_MARGIN_SHARE * min(width, height) / (1 - 2 * _MARGIN_SHARE), _WIDEST_MARGIN)
        x, y = columns.start + left - margin, rows.start + top - margin
        # A true core has high probabilities, and fills its rectangle.
        score = float(probs[rows, columns][patch].mean()) * min(1, patch.sum() / (width * height))
        yield (x, y, width + 2 * margin, height + 2 * margin), float(score), (rows, columns), patch


def _patches(probs: Map) -> Iterator[tuple[slice, slice, NDArray[np.bool_]]]:
    """Connected components, each thresholded relative to its peak so weak ones keep size."""
    if probs.max() <= _FAINTEST:
        return
    hills, _ = ndimage.label(probs > _FAINTEST)
    levels = np.ones_like(probs)
    for number, place in enumerate(ndimage.find_objects(hills), 1):
        hill = hills[place] == number
        peak = probs[place][hill].max()
        levels[place][hill] = peak * (_CUT_IF_FAINT + peak * (_CUT_IF_SURE - _CUT_IF_FAINT))
    patches, _ = ndimage.label(probs > levels)
    for number, (rows, columns) in enumerate(ndimage.find_objects(patches), 1):
        if (rows.stop - rows.start) * (columns.stop - columns.start) >= _LEAST_PATCH:
            yield rows, columns, patches[rows, columns] == number


def _extent(counts: NDArray[np.int64]) -> tuple[float, float]:
    """A component's start and length along one axis. Ragged ends count fractionally."""
    shares = np.minimum(1, counts / np.median(counts))
    first, last = np.flatnonzero(shares >= 0.5)[[0, -1]]
    start = first + 1 - shares[: first + 1].sum()
    return float(start), float(max(1, last + shares[last:].sum() - start))
