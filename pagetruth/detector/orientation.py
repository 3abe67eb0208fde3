"""Which way up a drawing is. A phone that is held flat over a desk cannot tell."""

import math

import numpy as np
from PIL import Image

from pagetruth.detector.coco import Box
from pagetruth.detector.network import Network
from pagetruth.detector.prediction import LEAST_SCORE, Detection, best_of, detect

_ALIGNED = 15
"""In pixels of a fitted photograph."""
_HEAD_START = 1
"""Of the way that it was given over upside down, which looks much alike to the model."""


def upright(network: Network, image: Image.Image) -> tuple[int, list[Detection]]:
    """The degrees to turn it anticlockwise, and the detections in the turned image."""
    found = {
        turn: best_of(detect(network, image.rotate(turn, expand=True)))
        for turn in (0, 90, 180, 270)
    }
    axis = max(found, key=lambda turn: _confidence(found[turn])) % 180

    def merit(turn: int) -> float:
        return _confidence(found[turn]) + _left_alignment(found[turn]) + _HEAD_START * (turn == 0)

    turn = max(axis, axis + 180, key=merit)
    return turn, found[turn]


def turned_back(box: Box, turn: int, size: tuple[int, int]) -> Box:
    """Where a box of the turned image lies in the given one, whose size is `size`."""
    (x, y, width, height), (across, down) = box, size
    return {
        0: box,
        90: (across - y - height, x, height, width),
        180: (across - x - width, down - y - height, width, height),
        270: (y, down - x - width, height, width),
    }[turn]


def _confidence(found: list[Detection]) -> float:
    """Sideways writing gives a few narrow boxes with low scores."""
    return math.log(1 + sum(each.score**4 * each.box[2] for each in found))


def _left_alignment(found: list[Detection]) -> float:
    """People line things up on the left more than on the right."""
    boxes = np.array([each.box for each in found if each.score >= LEAST_SCORE] or [(0, 0, 0, 0)])
    left, right = (
        (abs(edges[:, None] - edges) < _ALIGNED).sum()
        for edges in (boxes[:, 0], boxes[:, 0] + boxes[:, 2])
    )
    return math.log(left / right)
