"""The clean grey style."""

import functools
import re
from collections.abc import Callable
from typing import cast

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pagetruth.export.drawing.pen import Ink, Pen, Points, Tone, box_around, corners
from pagetruth.records.labels import MASK
from pagetruth.records.record import Box

_FINENESS = 2
"""It is drawn this much larger and then reduced, since Pillow does not smooth lines."""
_OUTLINE, _WORDS, _FILLER = 130, 60, 200
_CAPITAL_HEIGHT, _MASK_WIDTH = 0.72, 0.9
_MARGIN = 32
_RUNS = re.compile(f"{MASK}+|[^{MASK}]+")

_Paint = Callable[[ImageDraw.ImageDraw, list[float]], object]


@functools.lru_cache(256)
def _font(pixels: int) -> ImageFont.FreeTypeFont:
    return cast(ImageFont.FreeTypeFont, ImageFont.load_default(pixels))


def _font_for(size: float) -> ImageFont.FreeTypeFont:
    return _font(max(1, round(size / _CAPITAL_HEIGHT * _FINENESS)))


class WireframePen(Pen):
    def __init__(self, scale: float) -> None:
        self._width = round(1.5 * scale * _FINENESS)
        self._marks: list[tuple[Ink, _Paint]] = []
        """Painted at the end, when the picture's origin is known."""

    def prefers(self, habit: str, share: float) -> bool:
        return share > 0.5

    def width_of(self, words: str, size: float) -> float:
        masks = words.count(MASK) * _MASK_WIDTH * size
        return masks + _font_for(size).getlength(words.replace(MASK, "")) / _FINENESS

    def write(
        self, words: str, x: float, baseline: float, size: float, is_link: bool = False
    ) -> Ink:
        y = baseline + 0.25 * size
        inks = [self.line([(x, y), (x + self.width_of(words, size), y)])] if is_link else []
        for run in _RUNS.findall(words):
            width = self.width_of(run, size)
            if MASK in run:
                inks.append(self.frame((x, baseline - size, width, size), Tone.SOLID))
            else:
                inks.append(self._typeset(run, x, baseline, size))
            x += width
        return np.concatenate(inks)

    def _typeset(self, words: str, x: float, baseline: float, size: float) -> Ink:
        font, start = _font_for(size), np.array([(x, baseline)])
        self._marks.append(
            (start, lambda on, xy: on.text((xy[0], xy[1]), words, _WORDS, font, "ls"))
        )
        ink = start + np.reshape(font.getbbox(words, anchor="ls"), (2, 2)) / _FINENESS
        # As high as a line of text, even if it is only a dash.
        return self._mark(np.concatenate([ink, start, start - (0, size)]), lambda *_: None)

    def filler(self, x: float, y: float, width: float, size: float) -> Ink:
        ink = corners((x, y - size * 0.25, width, size * 0.5))[::2]
        return self._mark(ink, lambda on, xy: on.rounded_rectangle(xy, size, _FILLER))

    def line(self, points: Points) -> Ink:
        return self._mark(
            np.array(points, float), lambda on, xy: on.line(xy, _OUTLINE, self._width)
        )

    def frame(self, box: Box, tone: Tone | None = None, radius: float = 0) -> Ink:
        style = radius * _FINENESS, tone, _OUTLINE, self._width
        return self._mark(corners(box)[::2], lambda on, xy: on.rounded_rectangle(xy, *style))

    def oval(self, box: Box, tone: Tone | None = None) -> Ink:
        return self._mark(
            corners(box)[::2], lambda on, xy: on.ellipse(xy, tone, _OUTLINE, self._width)
        )

    def _mark(self, ink: Ink, paint: _Paint) -> Ink:
        self._marks.append((ink, paint))
        return ink

    def finish(self, page: tuple[int, int] | None) -> tuple[Image.Image, Callable[[Ink], Ink]]:
        inks = np.concatenate([ink for ink, _ in self._marks])
        x, y, width, height = map(round, (0, 0, *page) if page else box_around(inks, _MARGIN))
        image = Image.new("L", (width * _FINENESS, height * _FINENESS), Tone.BLANK)
        on = ImageDraw.Draw(image)
        for ink, paint in self._marks:
            paint(on, ((ink - (x, y)) * _FINENESS).round().ravel().tolist())
        return image.reduce(_FINENESS).convert("RGB"), lambda ink: ink - (x, y)
