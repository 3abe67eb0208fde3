"""The letters of handwriting fonts as strokes, so that one pen draws words and shapes alike."""

import functools
from importlib.resources import as_file, files
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from pagetruth.export.drawing.pen import Ink
from pagetruth.records.errors import InputError

FONTS = {
    "fontpkg_caveat": "Caveat[wght].ttf",
    "fontpkg_dancing_script": "DancingScript[wght].ttf",
    "fontpkg_delius": "Delius-Regular.ttf",
    "fontpkg_indie_flower": "IndieFlower-Regular.ttf",
    "fontpkg_kalam": "Kalam-Light.ttf",
    "fontpkg_shadows_into_light": "ShadowsIntoLight.ttf",
    "fontpkg_zeyada": "Zeyada.ttf",
}
"""By package. All have the SIL Open Font License."""
_PIXELS = 72
_AROUND = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]
"""A pixel's neighbours as (down, across), clockwise from the one above."""


class Letter(NamedTuple):
    """In heights of a capital, from the start of its baseline."""

    strokes: list[Ink]
    advance: float


def require_fonts() -> None:
    if missing := [package for package in FONTS if not find_spec(package)]:
        names = " ".join(missing).replace("_", "-")
        raise InputError(
            f"--style sketch needs the extra `sketch` for its fonts: pip install {names}"
        )


@functools.cache
def _font(package: str) -> tuple[ImageFont.FreeTypeFont, float]:
    """Also returns the height of its capitals."""
    with as_file(files(package) / "files" / FONTS[package]) as path:
        font = ImageFont.truetype(path, _PIXELS, layout_engine=ImageFont.Layout.BASIC)
    return font, float(np.median([-font.getbbox(each, anchor="ls")[1] for each in "EHMNTb"]))


@functools.cache
def letter_of(package: str, character: str) -> Letter:
    font, capital = _font(package)
    left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
    image = Image.new("L", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(image).text((1 - left, 1 - top), character, 255, font, "ls")
    paths = _traced(_thinned(np.asarray(image) > 80))
    strokes = [(_smoothed(path)[:, ::-1] + (left, top)) / capital for path in paths]
    return Letter(strokes, font.getlength(character) / capital)


def _thinned(ink: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Guo and Hall's thinning, which leaves lines one pixel wide and keeps dots."""
    while True:
        before = ink
        for turn in (0, 4):
            padded, (height, width) = np.pad(ink, 1), ink.shape
            ring = _AROUND[turn:] + _AROUND[:turn]
            near = np.array([padded[1 + y :, 1 + x :][:height, :width] for y, x in ring])
            sides, diagonals = near[::2], near[1::2]
            following = np.roll(sides, -1, axis=0)
            crossings = (~sides & (diagonals | following)).sum(axis=0)
            count = np.minimum((sides | diagonals).sum(axis=0), (diagonals | following).sum(axis=0))
            is_held = (near[4] | near[5] | ~near[7]) & near[6]
            ink = ink & ~((crossings == 1) & (count >= 2) & (count <= 3) & ~is_held)
        if (ink == before).all():
            return ink


def _traced(lines: NDArray[np.bool_]) -> list[Ink]:
    """Follows thin lines from their ends. A path that meets an earlier one joins it."""
    pixels = {(y, x) for y, x in np.argwhere(lines).tolist()}
    steps = _AROUND[::2] + _AROUND[1::2]
    near = {(y, x): [p for a, b in steps if (p := (y + a, x + b)) in pixels] for y, x in pixels}
    paths = []
    while pixels:
        path = [min(pixels, key=lambda p: (sum(each in pixels for each in near[p]), p))]
        pixels.remove(path[0])
        while step := next((each for each in near[path[-1]] if each in pixels), None):
            pixels.remove(step)
            path.append(step)
        start = [each for each in near[path[0]] if each not in path[:3]][:1]
        end = [each for each in near[path[-1]] if each not in path[-3:]][:1]
        paths.append(np.array(start + path + end, float))
    return paths


def _smoothed(path: Ink) -> Ink:
    if len(path) < 5:
        return np.array([path[0] - 0.7, path[-1] + 0.7])  # so that a dot has a length
    middle = (path[:-2] + path[1:-1] + path[2:]) / 3
    return np.concatenate([path[:1], middle[1:-1:3], path[-1:]])
