"""A few of an export's images, with their labels as exported."""

import hashlib
import itertools
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageFont

from pagetruth.export.boxes import Target
from pagetruth.store.captures import decode_image
from pagetruth.store.overlay import COLOURS

PLACES = 12
_COLUMNS = 3
_WIDTH, _HEIGHT, _CAPTION, _GAP = 640, 400, 22, 10
_IGNORED = "#999999"
_MORE_COLOURS = ["#c2185b", "#3949ab", "#00838f", "#827717", "#000000"]


class Preview(NamedTuple):
    """What a shard keeps of an image, in case it is among the few on the contact sheet."""

    id: str
    about: dict[str, Any]
    image: bytes = b""
    """Unless `about` names a file of the export."""


def lot_of(name: str) -> bytes:
    """A random rank that is the same in every run, and stays as a set grows."""
    return hashlib.sha256(name.encode()).digest()


def draw_contact_sheet(previews: list[Preview], classes: list[str]) -> Image.Image:
    colours = _colours(classes)
    across, down = _WIDTH + _GAP, _HEIGHT + _CAPTION + _GAP
    rows = -(-len(previews) // _COLUMNS)
    sheet = Image.new("RGB", (_COLUMNS * across + _GAP, rows * down + _CAPTION + _GAP * 2), "#eee")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for number, (_, about, image) in enumerate(previews):
        x, y = _GAP + number % _COLUMNS * across, _GAP + number // _COLUMNS * down
        sheet.paste(_overlay(decode_image(image), about["boxes"], colours), (x, y))
        pen.text((x, y + _HEIGHT + 3), about["caption"][:80], "#222", font)
    left: float = _GAP
    for name, colour in (colours | {"ignored": _IGNORED}).items():
        pen.text((left, sheet.height - _CAPTION), name, colour, font)
        left += font.getlength(name) + _GAP * 2
    return sheet


def _colours(names: list[str]) -> dict[str, str]:
    own = {category.value: colour for category, colour in COLOURS.items()}
    spare = itertools.cycle([c for name, c in own.items() if name not in names] + _MORE_COLOURS)
    return {name: own.get(name) or next(spare) for name in names}


def _overlay(image: Image.Image, targets: list[Target], colours: dict[str, str]) -> Image.Image:
    zoom = min(1, _WIDTH / image.width)
    top = image.crop((0, 0, image.width, min(image.height, round(_HEIGHT / zoom))))
    small = top.resize((round(top.width * zoom), round(top.height * zoom)))
    pen = ImageDraw.Draw(small)
    for name, (x, y, width, height), is_ignored in targets:
        edges = [edge * zoom for edge in (x, y, x + width, y + height)]
        pen.rectangle(edges, outline=_IGNORED if is_ignored else colours[name])
    return small
