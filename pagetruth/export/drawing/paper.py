"""Strokes as a photograph or a scan of the sheet that they are on."""

import functools
import math
from collections.abc import Callable
from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from pagetruth.export.drawing.pen import Ink, box_around, corners

_FINENESS = 2
"""Ink is drawn this much larger and then reduced, since Pillow does not smooth lines."""
_INKS = [(15, 15, 20), (15, 15, 20), (40, 40, 48), (25, 35, 125), (55, 55, 160), (85, 85, 90)]
_LONG_SIDES = (800, 1200)
_LEAST_SPAN = 20
"""The least length of a sheet, in heights of a capital."""
_LIGHT_CELLS, _DARKEST = 48, 0.3


def photograph(
    strokes: list[Ink], size: float, page: tuple[int, int] | None, random: Random
) -> tuple[Image.Image, Callable[[Ink], Ink]]:
    """The picture, and where a point lies in it. `size` is the usual height of a capital."""
    drawn = np.concatenate([*strokes, corners((0, 0, *page))] if page else strokes)
    seen = _camera(drawn, random)
    origin, sheet = _framing(seen(drawn), size, bool(page), random)
    zoom = 1 if page else random.uniform(*_LONG_SIDES) / float(sheet.max())
    width, height = (sheet * zoom).round().astype(int).tolist()

    def placed(ink: Ink) -> Ink:
        return (seen(ink) - origin) * zoom

    is_scan = random.random() < 0.35
    ink = _inked([placed(each) for each in strokes], (width, height), size * zoom, is_scan, random)
    image = Image.new("RGB", ink.size, "white")
    if random.random() < 0.1:
        _rule(image, size * zoom * random.uniform(1.3, 2.2), placed, drawn, random)
    image.paste(random.choice(_INKS), mask=ink)
    if random.random() < 0.25:
        _show_desk(image, box_around(placed(drawn), 0.7 * size * zoom), random)
    return (image if is_scan else _lit(image, random)), placed


def _camera(drawn: Ink, random: Random) -> Callable[[Ink], Ink]:
    """Slightly turned and tilted. A long strip is turned less, as it would leave the frame."""
    extent = np.ptp(drawn, axis=0) + 1
    middle, squareness = drawn.min(axis=0) + extent / 2, min(1, 2 * extent.min() / extent.max())
    angle = random.triangular(-0.06, 0.06) * squareness
    turn = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
    tilt = np.array([random.triangular(-0.12, 0.12), random.triangular(-0.2, 0.2)]) / extent.max()
    return lambda ink: (ink - middle) @ turn / (1 + (ink - middle) @ tilt)[:, None]


def _framing(drawn: Ink, size: float, is_page: bool, random: Random) -> tuple[Ink, Ink]:
    """The picture's origin and size: cropped to the drawing, or as a camera's frame."""
    x, y, width, height = box_around(drawn, size * random.uniform(0.8, 2))
    sheet = extent = np.array([width, height])
    if not is_page:
        if random.random() < 0.55 and width < 3 * height:
            shape = np.array([4, 3] if width > height * random.uniform(0.6, 1) else [3, 4])
            sheet = shape * (extent / shape).max() * random.uniform(1, 1.2)
        sheet = sheet * max(1, _LEAST_SPAN * size / sheet.max())
    spare = (sheet - extent) * (random.betavariate(1.5, 2), random.betavariate(1, 2))
    return np.array([x, y]) - spare, sheet


def _inked(
    strokes: list[Ink], sheet: tuple[int, int], size: float, is_scan: bool, random: Random
) -> Image.Image:
    """How much ink covers each pixel, from a faint ballpoint to a felt pen."""
    thickness = max(1.3, size * 0.05 * 2.6 ** random.random()) * _FINENESS
    strength = random.uniform(0.85 if is_scan else 0.75, 1)
    mask = Image.new("L", (sheet[0] * _FINENESS, sheet[1] * _FINENESS))
    on = ImageDraw.Draw(mask)
    for stroke in strokes:
        points = (stroke * _FINENESS).ravel().tolist()
        width = max(2, round(thickness * random.uniform(0.85, 1.15)))
        cover = round(255 * strength * random.uniform(0.82, 1))
        on.line(points, cover, width)
        if width > 4:  # Pillow's own round joints are several times slower
            for point in zip(points[::2], points[1::2], strict=True):
                on.circle(point, width / 2 - 0.8, cover)
    mask = mask.reduce(_FINENESS).filter(ImageFilter.BoxBlur(random.uniform(0.1, 0.14 * thickness)))
    pressure = _clouds(max(sheet) // 14, random) * random.uniform(0, 0.25)
    return ImageChops.multiply(mask, _spread(1 - pressure, sheet))


def _rule(
    image: Image.Image, step: float, placed: Callable[[Ink], Ink], drawn: Ink, random: Random
) -> None:
    """Makes it lined or squared paper."""
    x, y, width, height = box_around(drawn, float(np.ptp(drawn, axis=0).max()) / 2)
    count = round(np.ptp(placed(corners((x, y, width, height)))[:, 1]) / step)
    levels = np.arange(0, max(width, height), height / count)
    lines = [[(x, y + level), (x + width, y + level)] for level in levels]
    if random.random() < 0.5:
        lines += [[(x + level, y), (x + level, y + height)] for level in levels]
    grey = random.randint(205, 230)
    for line in lines:
        ImageDraw.Draw(image).line(placed(np.array(line)).ravel().tolist(), (grey, grey + 6, 240))


def _show_desk(image: Image.Image, clear: tuple[float, ...], random: Random) -> None:
    """An edge of the sheet, somewhere outside the box that must stay clear."""
    (width, height), (x, y, across, down) = image.size, clear
    outer = corners((0, 0, width, height))
    side = random.randrange(4)
    room = [(0, y), (x + across - width, 0), (0, y + down - height), (x, 0)][side]
    ends = [outer[side], outer[(side + 1) % 4]]
    inner = [end + np.array(room) * random.uniform(0.1, 0.6) for end in reversed(ends)]
    shade = random.uniform(20, 170)
    colour = (round(shade), round(shade * random.uniform(0.75, 1)), round(shade * 0.75))
    ImageDraw.Draw(image).polygon(np.ravel(ends + inner).tolist(), colour)


def _lit(image: Image.Image, random: Random) -> Image.Image:
    """Under a lamp: dim, tinted and uneven, often with the camera's shadow, and grainy."""
    y, x = np.mgrid[-1 : 1 : _LIGHT_CELLS * 1j, -1 : 1 : _LIGHT_CELLS * 1j]
    light = 1 + random.gauss(0, 0.07) * x + random.gauss(0, 0.07) * y
    light -= random.uniform(0, 0.1) * (x**2 + y**2)
    if random.random() < 0.6:
        angle = random.uniform(0, math.tau)
        distance = np.hypot(x - 1.5 * math.cos(angle), y - 1.5 * math.sin(angle))
        depth = (random.uniform(0.7, 1.4) - distance) / random.uniform(0.05, 0.4)
        light *= 1 - random.uniform(0.1, 0.5) * (1 + np.tanh(depth)) / 2
    light *= max(random.uniform(0.52, 0.97) / light.max(), _DARKEST / light.min())
    warmth, green = random.gauss(0.02, 0.035), random.gauss(-0.005, 0.015)
    tinted = light[..., None] * (1 + warmth, 1 + green, 1 - warmth)
    grain = Image.new("RGB", image.size)
    tile = _grain(random.randint(2, 9))
    for top in range(-random.randrange(tile.height), image.height, tile.height):
        for left in range(-random.randrange(tile.width), image.width, tile.width):
            grain.paste(tile, (left, top))
    return ImageChops.subtract(ImageChops.multiply(image, _spread(tinted, image.size)), grain)


@functools.cache
def _grain(depth: int) -> Image.Image:
    levels = np.frombuffer(Random(depth).randbytes(256 * 256), np.uint8) % depth
    return Image.fromarray(levels.reshape(256, 256)).convert("RGB")


def _clouds(cells: int, random: Random) -> Ink:
    return np.frombuffer(random.randbytes((cells + 1) ** 2), np.uint8).reshape(cells + 1, -1) / 255


def _spread(levels: Ink, size: tuple[int, int]) -> Image.Image:
    """A small array of levels from 0 to 1, as a smooth image."""
    small = Image.fromarray((levels.clip(0, 1) * 255).astype(np.uint8))
    return small.resize(size, Image.Resampling.BILINEAR)
