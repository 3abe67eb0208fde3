"""Finding where a probe's change to the page made no difference to the screenshot."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from pagetruth.records.record import Box
from pagetruth.store.captures import decode_image

_CHANGED = 12
_MAX_RECTANGLES = 120
_OPEN_SHARE = 0.3
_EDGE = 2


def unchanged_parts(
    screenshot: Image.Image, probed_file: bytes, probed_top: int, boxes: list[Box]
) -> list[list[list[int]]]:
    """For each box, the left, top, right and bottom of the rectangles that did not change."""
    probed = decode_image(probed_file)
    parts: list[list[list[int]]] = []
    for x, y, width, height in boxes:
        # Without the edge, whose pixels the picture shares with what lies beside it.
        left, top = math.ceil(x) + _EDGE, math.ceil(y) + _EDGE
        right, bottom = math.floor(x + width) - _EDGE, math.floor(y + height) - _EDGE
        if right <= left or bottom <= top:
            parts.append([])
            continue
        difference = ImageChops.difference(
            screenshot.crop((left, top, right, bottom)),
            probed.crop((left, top - probed_top, right, bottom - probed_top)),
        )
        changed = difference.point(([0] * (_CHANGED + 1) + [255] * (255 - _CHANGED)) * 3)
        parts.append(
            _unchanged_rectangles(changed.convert("L").point([0] + [255] * 255), left, top)
        )
    return parts


def _unchanged_rectangles(changed: Image.Image, left: int, top: int) -> list[list[int]]:
    cell = 2
    while (found := _rectangles(np.asarray(changed.reduce(cell)) < 255 * _OPEN_SHARE)) is None:
        cell *= 2

    def edge(cells: int, start: int, length: int) -> int:
        """A rectangle at the edge is extended over the margin that was left out."""
        if not cells:
            return start - _EDGE - 1
        return start + (cells * cell if cells * cell < length else length + _EDGE + 1)

    starts, lengths = (left, top) * 2, changed.size * 2
    return [list(map(edge, rectangle, starts, lengths)) for rectangle in found]


def _rectangles(mask: NDArray[np.bool_]) -> list[list[int]] | None:
    """Runs of cells, joined downwards where they match. None if there are too many."""
    found: list[list[int]] = []
    above: dict[tuple[int, int], list[int]] = {}
    new_rows = [0, *(np.flatnonzero((mask[1:] != mask[:-1]).any(axis=1)) + 1).tolist(), len(mask)]
    for top, bottom in itertools.pairwise(new_rows):
        edges = np.flatnonzero(np.diff(mask[top], prepend=False, append=False)).tolist()
        here = {}
        for run in zip(edges[::2], edges[1::2], strict=True):
            if run not in above:
                found.append([run[0], top, run[1], bottom])
            here[run] = above.get(run) or found[-1]
            here[run][3] = bottom
        above = here
        if len(found) > _MAX_RECTANGLES:
            return None
    return found
