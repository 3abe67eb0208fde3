"""Reading the image to predict on. A photograph has no scale, so it is fitted to one size."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image

from pagetruth.detector.coco import Box, open_image, opened

PHOTO_SIDE = 1000
"""A photograph's longer side as the model gets it, which is that of the exported drawings."""
_WIDEST_SCREEN = 3840
_MOST_PIXELS = 256_000_000  # phones take up to 200 million, which Pillow refuses by default
_TURNED = {5, 6, 7, 8}
_ONLY_IN_DRAWINGS = "paragraph"


class Input(NamedTuple):
    image: Image.Image
    scale: float
    size: tuple[int, int]
    """Of the file's image, upright."""

    def in_original(self, box: Box) -> Box:
        across, down = self.size[0] / self.image.width, self.size[1] / self.image.height
        x, y, width, height = (
            round(n * k, 1) for n, k in zip(box, [across, down] * 2, strict=True)
        )
        return x, y, width, height


def are_drawn(classes: Collection[str]) -> bool:
    return _ONLY_IN_DRAWINGS in classes


def read_input(path: Path, scale: float | None, classes: Collection[str]) -> Input:
    """With a `scale`, the image is taken for a screenshot. `classes` are the model's."""
    usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, _MOST_PIXELS
    try:
        with opened(path) as file:
            tags, (width, height) = file.getexif(), file.size
        if tags.get(ExifTags.Base.Orientation) in _TURNED:
            width, height = height, width
        is_photo = ExifTags.Base.Make in tags or width > _WIDEST_SCREEN
        if scale or not (is_photo or are_drawn(classes)):
            return Input(open_image(path), scale or 1, (width, height))
        image = open_image(path, PHOTO_SIDE)
    finally:
        Image.MAX_IMAGE_PIXELS = usual
    zoom = PHOTO_SIDE / max(width, height)
    fitted = image.resize((max(1, round(width * zoom)), max(1, round(height * zoom))))
    return Input(fitted, 1, (width, height))
