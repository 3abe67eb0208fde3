"""The contact sheet of pairs: each picture beside its HTML as rendered."""

from PIL import Image, ImageDraw, ImageFont

from pagetruth.export.contact_sheet import Preview
from pagetruth.store.captures import decode_image, encode_pixels

_COLUMNS, _WIDTH, _HEIGHT, _CAPTION, _GAP = 2, 480, 300, 22, 12


def shown_pair(name: str, picture: Image.Image, rendering: Image.Image, caption: str) -> Preview:
    cell = Image.new("RGB", (2 * _WIDTH + 4, _HEIGHT + _CAPTION), "#eee")
    for left, image in [(0, picture), (_WIDTH + 4, rendering)]:
        top = image.crop((0, 0, image.width, min(image.height, _HEIGHT * image.width // _WIDTH)))
        top.thumbnail((_WIDTH, _HEIGHT))
        cell.paste(top, (left, 0))
    ImageDraw.Draw(cell).text((0, _HEIGHT + 3), caption[:140], "#222", ImageFont.load_default(14))
    return Preview(name, {}, encode_pixels(cell, "png"))


def draw_pairs(previews: list[Preview]) -> Image.Image:
    pairs = [decode_image(preview.image) for preview in previews]
    across, down = (side + _GAP for side in pairs[0].size)
    rows = -(-len(pairs) // _COLUMNS)
    sheet = Image.new("RGB", (_COLUMNS * across + _GAP, rows * down + _GAP), "#eee")
    for number, cell in enumerate(pairs):
        sheet.paste(cell, (_GAP + number % _COLUMNS * across, _GAP + number // _COLUMNS * down))
    return sheet
