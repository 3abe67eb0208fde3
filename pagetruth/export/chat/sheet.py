"""The contact sheet of a chat export: each question's prompt, and its target on the image."""

from PIL import Image, ImageDraw, ImageFont

from pagetruth.export.chat.presets import Notation
from pagetruth.export.chat.rows import TOLD_IN_WORDS, Turn
from pagetruth.export.contact_sheet import Preview
from pagetruth.records.record import Box
from pagetruth.store.captures import decode_image
from pagetruth.store.files import FileStore

_COLUMNS, _WIDTH, _HEIGHT, _LINE, _GAP = 3, 640, 400, 17, 10
_MOST_LINES = 16
_COLOUR = "#e5007d"


def preview_of(turns: list[Turn], notation: Notation) -> Preview:
    """The turns are all about one image."""
    lines = []
    for asked in (turn.question for turn in turns[:_MOST_LINES]):
        words = asked.prompt + (f" - {asked.answer}" if asked.task in TOLD_IN_WORDS else "")
        lines.append((" ".join(words.split())[:200], asked.box and notation.in_image(asked.box)))
    return Preview(turns[0].id, {"image": turns[0].images[0], "lines": lines})


def draw_cells(files: FileStore, previews: list[Preview]) -> Image.Image:
    down = _HEIGHT + _LINE * max(len(each.about["lines"]) for each in previews) + _GAP * 2
    size = _COLUMNS * (_WIDTH + _GAP) + _GAP, -(-len(previews) // _COLUMNS) * down + _GAP
    sheet = Image.new("RGB", size, "#eee")
    for number, about in enumerate(each.about for each in previews):
        corner = _GAP + number % _COLUMNS * (_WIDTH + _GAP), _GAP + number // _COLUMNS * down
        sheet.paste(_drawn(decode_image(files.get(about["image"])), about["lines"]), corner)
    return sheet


def _drawn(image: Image.Image, lines: list[tuple[str, Box | None]]) -> Image.Image:
    cell = Image.new("RGB", (_WIDTH, _HEIGHT + _LINE * len(lines) + _GAP), "#eee")
    zoom = min(_WIDTH / image.width, _HEIGHT / image.height)
    cell.paste(image.resize((round(image.width * zoom), round(image.height * zoom))))
    pen, font = ImageDraw.Draw(cell), ImageFont.load_default(13)
    for number, (words, box) in enumerate(lines, 1):
        pen.text((0, _HEIGHT + 4 + _LINE * (number - 1)), f"{number}. {words}", "#222", font)
        if box:
            x, y, width, height = (value * zoom for value in box)
            pen.rectangle((x - 2, y - 2, x + width + 2, y + height + 2), outline=_COLOUR, width=2)
            place = (max(0, x - 13), max(0, y - 14))
            pen.text(place, str(number), "white", font, stroke_width=2, stroke_fill=_COLOUR)
    return cell
