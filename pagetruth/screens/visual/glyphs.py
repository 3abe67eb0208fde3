"""Checks on the pixels of a line of text."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_LEAST_BOX = (4, 7)


def ink_in(pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """The pixels that clearly differ from the most common colour."""
    distance = np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=2)
    return np.asarray(distance > max(20, distance.max() / 4))


def has_missing_glyph(pixels: NDArray[np.uint8]) -> bool:
    """A character that no font has is drawn as an upright, hollow rectangle."""
    if not pixels.size:
        return False
    ink = ink_in(pixels)
    bands = np.flatnonzero(np.diff(ink.any(axis=1), prepend=False, append=False)).reshape(-1, 2)
    if len(bands) > 1 and bands[-1, 1] - bands[-1, 0] < len(ink) / 6:  # an underline
        ink = ink[: bands[-1, 0]]
    changes = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False))
    for start, end in changes.reshape(-1, 2):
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
