"""Whether a screenshot shows nothing, in the whole or over a long stretch."""

import numpy as np
from numpy.typing import NDArray

_UNSEEN = 8
"""In levels of 255, between neighbouring rows."""
_ROW_STEP = 4
_LONG_STRETCH = 2
"""In screens."""


def is_blank(screenshot: NDArray[np.uint8], screen_height: int) -> bool:
    """Rows are compared with their neighbours, so gradients and upright rules count as empty.

    The screenshot is in grey.
    """
    grey = screenshot[_ROW_STEP // 2 :: _ROW_STEP]
    steps = np.maximum(grey[1:], grey[:-1]) - np.minimum(grey[1:], grey[:-1])
    marked = np.flatnonzero(steps.max(axis=1) > _UNSEEN)
    longest = np.diff(marked, prepend=0, append=len(steps)).max() * _ROW_STEP
    return bool(not marked.size or longest >= screen_height * _LONG_STRETCH)
