"""Finding the elements in a screenshot of any size."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from PIL import Image, ImageDraw, ImageFont
from torch.nn import functional

from detector.coco import Box
from detector.cores import boxes_in
from detector.network import STRIDE, ZOOM, Network, as_batch

_MULTIPLE = 32
_BAND, _OVERLAP = 1024, 128
_COLOURS = ["#1f77d0", "#1a9c3e", "#e5322d", "#7b3fe4", "#f07c00", "#00a0a8", "#d63aa5", "#795548"]
_COLOURS += ["#6b9e00", "#b8860b", "#00695c", "#78909c", "#c2571a", "#9e5e9e", "#37474f", "#8a6d00"]
_LEGEND_ROW = 24


class Detection(NamedTuple):
    kind: int
    box: Box
    score: float


@torch.inference_mode()
def detect(network: Network, image: Image.Image, scale: float = 1) -> list[Detection]:
    """`scale` is the image's pixels to a CSS pixel. Best first."""
    zoom = ZOOM / scale
    width, height = (max(1, round(side * zoom)) for side in image.size)
    padded = Image.new("RGB", (width + -width % _MULTIPLE, height + -height % _MULTIPLE), "white")
    padded.paste(image.resize((width, height), Image.Resampling.BILINEAR))
    pixels, bands = as_batch([padded], network.eval().device), []
    for top in range(0, padded.height, _BAND):  # in bands, so that a long page fits in memory
        start = max(0, top - _OVERLAP)
        logits = network(pixels[:, :, start : top + _BAND + _OVERLAP])
        bands.append(logits[:, :, (top - start) // STRIDE :][:, :, : _BAND // STRIDE].cpu())

    found = []
    for kind, coarse in enumerate(torch.cat(bands, 2).sigmoid().split(1, 1)):  # type: ignore[no-untyped-call]
        chances = functional.interpolate(coarse, scale_factor=STRIDE, mode="bilinear")
        for (x, y, w, h), score in boxes_in(chances[0, 0, :height, :width].numpy()):
            left, top_edge = max(0, x / zoom), max(0, y / zoom)
            right, bottom = min(image.width, (x + w) / zoom), min(image.height, (y + h) / zoom)
            box = (
                round(left, 1),
                round(top_edge, 1),
                round(right - left, 1),
                round(bottom - top_edge, 1),
            )
            found.append(Detection(kind, box, round(score, 4)))
    return sorted(found, key=lambda detection: -detection.score)


def draw(
    image: Image.Image, boxes: Iterable[tuple[int, Box]], names: list[str], title: str
) -> Image.Image:
    """With a legend below, so that coordinates stay as they are."""
    sheet = Image.new("RGB", (image.width, image.height + _LEGEND_ROW), "white")
    sheet.paste(image)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    colours = dict(enumerate(_COLOURS * (len(names) // len(_COLOURS) + 1)))
    used = set()
    for kind, (x, y, width, height) in boxes:
        pen.rectangle((x, y, x + width, y + height), outline=colours[kind], width=2)
        used.add(kind)
    left = 8.0
    for text, colour in [(title, "black"), *((names[k], colours[k]) for k in sorted(used))]:
        pen.text((left, image.height + 4), text, colour, font)
        left += font.getlength(text) + 14
    return sheet
