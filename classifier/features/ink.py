"""Measuring which parts of the full screenshot have content, and which are blank."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pagetruth.records.record import Box, Record

_LEAST_CONTRAST = 10
_CELLS_ACROSS = 16
_LEAST_STRETCH = 0.6
"""In screen heights. Designs leave gaps up to about this size on purpose."""
_ONE_SCREEN = 1.1


def _difference(a: NDArray[np.uint8], b: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.maximum(a, b) - np.minimum(a, b)


class Ink:
    """A map of detail: contrast in both directions, which rules, borders and gradients lack."""

    def __init__(self, record: Record, overview: Image.Image) -> None:
        grey = np.asarray(overview)
        corner = grey[:-1, :-1]
        across, down = _difference(grey[:-1, 1:], corner), _difference(grey[1:, :-1], corner)
        self._detail: NDArray[np.bool_] = np.minimum(across, down) > _LEAST_CONTRAST
        self._grey = grey
        self._zoom = overview.width / record.screenshot.width
        # Without a viewport tag, a phone's screen still has the shape of the phone.
        self._screen = overview.width * record.viewport.height / record.viewport.width
        busy = np.flatnonzero(self._detail.view(np.uint8).sum(axis=1, dtype=np.uint16) > 1)
        self._gaps = (np.diff(busy, prepend=-1, append=len(grey)) - 1) / self._screen
        if len(grey) <= self._screen * _ONE_SCREEN:
            self._gaps[:] = 0  # a short page is not blank just for leaving its screen part empty
        self._cells = self._filled_cells()

    @property
    def longest_blank(self) -> float:
        """The longest blank stretch, in screen heights."""
        return float(self._gaps.max())

    @property
    def blank_share(self) -> float:
        """The share of the page's height that lies in long blank stretches."""
        return float(self._gaps[self._gaps > _LEAST_STRETCH].sum() * self._screen / len(self._grey))

    @property
    def filled_share(self) -> float:
        return float(self._cells.mean()) if self._cells.size else 0

    @property
    def filled_screens(self) -> float:
        return self.filled_share * len(self._grey) / self._screen

    def is_flat(self, box: Box) -> bool:
        """Whether the box is nearly all one shade, allowing for a caption or a broken icon."""
        x, y, width, height = (round(side * self._zoom) for side in box)
        shades = self._grey[max(0, y) : y + height : 3, max(0, x) : x + width : 3]
        return bool(shades.size and np.bincount(shades.ravel()).max() > shades.size * 0.93)

    def _filled_cells(self) -> NDArray[np.bool_]:
        side = max(1, self._grey.shape[1] // _CELLS_ACROSS)
        if not self._detail.size:
            return self._detail
        rows, columns = (np.arange(0, length, side) for length in self._detail.shape)
        bands = np.array([self._detail[row : row + side].any(axis=0) for row in rows])
        return np.asarray(np.logical_or.reduceat(bands, columns, axis=1))
