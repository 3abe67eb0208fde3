"""Reading what `pagetruth export coco` wrote."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
from PIL import Image, ImageOps

from pagetruth.detector.errors import DetectorError

Box = tuple[float, float, float, float]


class Labelled(NamedTuple):
    kind: int
    """The class index."""
    box: Box
    is_ignored: bool = False


@dataclass(frozen=True)
class Picture:
    id: int
    path: Path
    site: str
    scale: float
    boxes: list[Labelled]


@dataclass(frozen=True)
class Split:
    file: Path
    names: list[str]
    category_ids: list[int]
    pictures: list[Picture]


class _Image(msgspec.Struct):
    id: int
    file_name: str
    site: str = ""
    scale: float = 1


class _Annotation(msgspec.Struct, gc=False):
    image_id: int
    category_id: int
    bbox: Box
    iscrowd: int = 0


class _Category(msgspec.Struct):
    id: int
    name: str


class _File(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_split(export: Path, name: str) -> Split:
    file = export / "annotations" / f"{name}.json"
    try:
        content = msgspec.json.decode(file.read_bytes(), type=_File)
    except (OSError, msgspec.DecodeError) as error:
        raise DetectorError(
            f"{export} is not a finished `pagetruth export coco`: {error}"
        ) from None
    if not content.annotations:
        raise DetectorError(f"The split {name} is empty. Export more sites, or change --split.")
    kinds = {category.id: kind for kind, category in enumerate(content.categories)}
    boxes = defaultdict(list)
    for found in content.annotations:
        labelled = Labelled(kinds[found.category_id], found.bbox, bool(found.iscrowd))
        boxes[found.image_id].append(labelled)
    pictures = [
        Picture(i.id, export / "images" / name / i.file_name, i.site, i.scale, boxes[i.id])
        for i in content.images
    ]
    return Split(file, [category.name for category in content.categories], list(kinds), pictures)


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as file:
            yield file
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        advice = ". Save it as JPEG first." * (path.suffix.lower() in {".heic", ".heif"})
        raise DetectorError(f"Cannot read the image {path}: {error}{advice}") from None


def open_image(path: Path, longest: int | None = None) -> Image.Image:
    """Open as RGB, with EXIF rotation applied and transparency flattened on white.

    With `longest`, a JPEG is decoded at no more than a few times that size.
    """
    with opened(path) as file:
        if longest:
            file.draft(None, (longest, longest))
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith("I"):  # 16 bits of grey
        image = image.point(lambda value: value / 256)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
