"""Checks on the pixels of a line of text."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_LEAST_BOX = (4, 7)


def ink_in(pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """The pixels that clearly differ from the most common colour."""
    # By plane, since numpy is slow along an axis of three, and doubled, so that medians are whole.
    planes = np.moveaxis(pixels, 2, 0).astype(np.int16, order="C")
    ordered = np.sort(planes.reshape(3, -1))
    medians = ordered[:, (ordered.shape[1] - 1) // 2] + ordered[:, ordered.shape[1] // 2]
    distance = np.abs(2 * planes - medians[:, None, None]).max(axis=0)
    return np.asarray(distance > max(40, distance.max() // 4))


def _runs(ink: NDArray[np.bool_], across: int) -> list[list[int]]:
    """The start and the end of each run of columns (0) or rows (1) that have ink."""
    padded = np.zeros(ink.shape[1 - across] + 2, np.bool_)
    padded[1:-1] = ink.any(axis=across)
    return list(np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).tolist())


def has_missing_glyph(pixels: NDArray[np.uint8]) -> bool:
    """A character that no font has is drawn as an upright, hollow rectangle."""
    if not pixels.size:
        return False
    ink = ink_in(pixels)
    bands = _runs(ink, 1)
    if len(bands) > 1 and bands[-1][1] - bands[-1][0] < len(ink) / 6:  # an underline
        ink = ink[: bands[-1][0]]
    heights = ink.sum(axis=0).tolist()
    for start, end in _runs(ink, 0):
        stems = max(heights[start : start + 2]), max(heights[max(start, end - 2) : end])
        if stems[0] != stems[1] or stems[0] < _LEAST_BOX[1]:
            continue  # as for most letters
        rows = np.flatnonzero(ink[:, start:end].any(axis=1))
        glyph = ink[rows[0] : rows[-1] + 1, start:end]
        height, width = glyph.shape
        if width >= _LEAST_BOX[0] and height >= max(_LEAST_BOX[1], width * 1.2):
            rim = 1 + (min(width, height) > 5)
            sides = glyph[:rim], glyph[-rim:], glyph.T[:rim], glyph.T[-rim:]
            is_closed = all(side.all(axis=1).any() for side in sides)
            if is_closed and not glyph[height // 2].all():
                return True
    return False


def blank_ends(pixels: NDArray[np.uint8]) -> tuple[int, int]:
    """The numbers of empty columns before and after the letters of a line.

    It leaves out an underline, and the outer columns, which a neighbour may reach into.
    """
    inner = pixels[: round(len(pixels) * 0.78), 1:-1]
    columns = np.asarray(ink_in(inner).any(axis=0) if inner.size else [False])
    before, after = int(columns.argmax()), int(columns[::-1].argmax())
    return before + bool(before), after + bool(after)


def has_bars(pixels: NDArray[np.uint8]) -> bool:
    """Whether it shows stacked bars, as on a hamburger menu."""
    if not pixels.size:
        return False
    inked = ink_in(pixels).sum(axis=1)
    bars = np.diff(inked >= max(8, inked.max() / 3), prepend=False, append=False).sum() // 2
    return bool(2 <= bars <= 4)


def ends_in_dots(pixels: NDArray[np.uint8]) -> bool:
    """Whether a line of text ends in an ellipsis: a stretch of low ink that rises and falls."""
    if not pixels.size:
        return False
    ink = ink_in(pixels)
    ink = ink & (ink.mean(axis=1) < 0.85)[:, None]  # without an underline
    height, columns = len(ink), np.flatnonzero(ink.any(axis=0))
    tall = np.flatnonzero(ink[: round(height * 0.58)].any(axis=0))
    if not len(tall) or columns[-1] - tall[-1] < height * 0.38:
        return False
    dots = np.diff(ink[:, tall[-1] + 1 :].any(axis=0), prepend=False, append=False).sum() // 2
    return bool(dots >= 3)


def thumbnail(pixels: NDArray[np.uint8]) -> NDArray[np.int16]:
    return np.asarray(Image.fromarray(pixels).resize((16, 16)), np.int16)


def look_alike(first: NDArray[np.int16], second: NDArray[np.int16]) -> bool:
    """Compares two thumbnails."""
    return bool(np.abs(first - second).max() < 40)
