"""Finding the elements in a screenshot of any size."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import torch
from PIL import Image, ImageDraw, ImageFont
from scipy.special import softmax
from torch import Tensor
from torch.nn import functional

from pagetruth.detector.coco import Box
from pagetruth.detector.cores import Core, cores_in
from pagetruth.detector.ink import ink_of
from pagetruth.detector.network import STRIDE, Network, as_batch

LEAST_SCORE = 0.35
_LEAST_SHARE = 0.02
_MULTIPLE = 32
_BAND, _OVERLAP = 1024, 128
_COLOURS = ["#1f77d0", "#1a9c3e", "#e5322d", "#7b3fe4", "#f07c00", "#00a0a8", "#d63aa5", "#795548"]
_COLOURS += ["#6b9e00", "#b8860b", "#00695c", "#78909c", "#c2571a", "#9e5e9e", "#37474f", "#8a6d00"]
_COLOURS += ["#c2185b", "#3949ab", "#00838f", "#827717", "#bf360c"]
_LEGEND_ROW = 24


class Detection(NamedTuple):
    kind: int
    box: Box
    score: float


@torch.inference_mode()
def detect(network: Network, image: Image.Image, scale: float = 1) -> list[Detection]:
    """The detections, best first. `scale` is image pixels per CSS pixel."""
    zoom = network.zoom / scale
    width, height = (max(1, round(side * zoom)) for side in image.size)
    padded = Image.new("RGB", (width + -width % _MULTIPLE, height + -height % _MULTIPLE), "white")
    seen = ink_of(image) if network.reads_ink else image
    padded.paste(seen.resize((width, height), Image.Resampling.BILINEAR))
    pixels, bands = as_batch([padded], network.eval().device), []
    for top in range(0, padded.height, _BAND):  # in bands, so that a long page fits in memory
        start = max(0, top - _OVERLAP)
        logits = network(pixels[:, :, start : top + _BAND + _OVERLAP])
        first, rows = (top - start) // network.stride, _BAND // network.stride
        bands.append(logits[:, :, first : first + rows].cpu())

    found = []
    for kind, (x, y, w, h), score in _boxes(network, torch.cat(bands, 2), width, height):
        left, top_edge = max(0, x / zoom), max(0, y / zoom)
        right, bottom = min(image.width, (x + w) / zoom), min(image.height, (y + h) / zoom)
        box = (
            round(left, 1),
            round(top_edge, 1),
            round(right - left, 1),
            round(bottom - top_edge, 1),
        )
        # Penalise boxes that are too small for their class.
        for side, least in zip((w, h), network.least_sides[kind], strict=True):
            score *= min(1, side / network.zoom / least)
        found.append(Detection(kind, box, round(score, 4)))
    return sorted(found, key=lambda detection: -detection.score)


def best_of(found: list[Detection]) -> list[Detection]:
    """Only the likeliest class of each box."""
    best: dict[Box, Detection] = {}
    for detection in found:
        best.setdefault(detection.box, detection)
    return list(best.values())


def _boxes(network: Network, logits: Tensor, width: int, height: int) -> Iterator[Detection]:
    """Detections in input pixels. A shared core gives one for each plausible class."""

    def cores(coarse: Tensor, stride: int) -> Iterator[Core]:
        probs = functional.interpolate(coarse.sigmoid(), scale_factor=stride, mode="bilinear")
        return cores_in(probs[0, 0, :height, :width].numpy())

    stride = network.stride
    for kind in network.alone:
        yield from (Detection(kind, *core[:2]) for core in cores(logits[:, [kind]], stride))
    if shared := network.shared:
        kinds = logits[0, shared].numpy()
        for box, score, (rows, columns), patch in cores(network.shared_cores(logits), STRIDE):
            down, across = patch.nonzero()
            votes = kinds[:, (down + rows.start) // stride, (across + columns.start) // stride]
            for kind, share in zip(shared, softmax(votes.mean(axis=1)).tolist(), strict=True):
                if share >= _LEAST_SHARE:
                    yield Detection(kind, box, score * share)


def draw(
    image: Image.Image, boxes: Iterable[tuple[int, Box]], names: list[str], title: str
) -> Image.Image:
    """Draw the boxes. The legend goes below the image, so coordinates are unchanged."""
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
