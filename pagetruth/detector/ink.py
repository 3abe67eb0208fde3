"""Separating the ink of a photographed drawing from its paper."""

import numpy as np
from PIL import Image
from scipy import ndimage

_PAPER_CELL, _WIDEST_STROKE = 4, 5
"""In pixels, and in such cells."""
_INK_QUANTILE, _FAINTEST_INK, _GRAIN = 0.998, 0.08, 0.12


def ink_of(image: Image.Image) -> Image.Image:
    """Black on white, whatever the pen, the paper and the light."""
    grey = image.convert("L")
    paper = ndimage.grey_closing(np.asarray(grey.reduce(_PAPER_CELL)), _WIDEST_STROKE)
    light = Image.fromarray(paper).resize(grey.size, Image.Resampling.BILINEAR)
    ink = 1 - np.asarray(grey, np.float32) / np.asarray(light).clip(16)
    ink /= max(_FAINTEST_INK, np.quantile(ink[::2, ::2], _INK_QUANTILE))
    return Image.fromarray((255 * ((1 - ink) / (1 - _GRAIN)).clip(0, 1)).astype(np.uint8))
