"""A few of an export's images, with their labels as exported."""

import hashlib
import itertools

from PIL import Image, ImageDraw, ImageFont

from pagetruth.export.boxes import Target
from pagetruth.export.options import Options
from pagetruth.export.samples import Sample
from pagetruth.records.labels import Category
from pagetruth.store.captures import decode_image
from pagetruth.store.overlay import COLOURS

PLACES = 12
_COLUMNS = 3
_WIDTH, _HEIGHT, _CAPTION, _GAP = 640, 400, 22, 10
_IGNORED = "#999999"
_MORE_COLOURS = ["#c2185b", "#3949ab", "#00838f", "#827717", "#000000"]


def lot_of(name: str) -> bytes:
    """A random rank that is the same in every run, and stays as a set grows."""
    return hashlib.sha256(name.encode()).digest()


def draw_contact_sheet(samples: list[Sample], options: Options) -> Image.Image:
    is_grounding = options.format == "grounding"
    colours = (
        {"control": COLOURS[Category.BUTTON]} if is_grounding else _colours(list(options.classes))
    )
    across, down = _WIDTH + _GAP, _HEIGHT + _CAPTION + _GAP
    rows = -(-len(samples) // _COLUMNS)
    sheet = Image.new("RGB", (_COLUMNS * across + _GAP, rows * down + _CAPTION + _GAP * 2), "#eee")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for number, sample in enumerate(samples):
        x, y = _GAP + number % _COLUMNS * across, _GAP + number // _COLUMNS * down
        named = [Target("control", e.visible_box) for e in sample.named_controls() if e.visible_box]
        sheet.paste(_overlay(sample, named if is_grounding else sample.targets, colours), (x, y))
        caption = f"{sample.source.split}: {sample.source.url}"[:80]
        pen.text((x, y + _HEIGHT + 3), caption, "#222", font)
    left: float = _GAP
    for name, colour in (colours | {"ignored": _IGNORED}).items():
        pen.text((left, sheet.height - _CAPTION), name, colour, font)
        left += font.getlength(name) + _GAP * 2
    return sheet


def _colours(names: list[str]) -> dict[str, str]:
    own = {category.value: colour for category, colour in COLOURS.items()}
    spare = itertools.cycle([c for name, c in own.items() if name not in names] + _MORE_COLOURS)
    return {name: own.get(name) or next(spare) for name in names}


def _overlay(sample: Sample, targets: list[Target], colours: dict[str, str]) -> Image.Image:
    image = decode_image(sample.image)
    zoom = min(1, _WIDTH / image.width)
    top = image.crop((0, 0, image.width, min(image.height, round(_HEIGHT / zoom))))
    small = top.resize((round(top.width * zoom), round(top.height * zoom)))
    pen = ImageDraw.Draw(small)
    for name, (x, y, width, height), is_ignored in targets:
        edges = [edge * zoom for edge in (x, y, x + width, y + height)]
        pen.rectangle(edges, outline=_IGNORED if is_ignored else colours[name])
    return small
