"""The contact sheet of a chat export: each question's prompt, and its target on the image."""

from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from pagetruth.export.chat.presets import Notation
from pagetruth.export.chat.rows import TOLD_IN_WORDS, Turn

_COLUMNS, _WIDTH, _HEIGHT, _LINE, _GAP = 3, 640, 400, 17, 10
_MOST_LINES = 16
_COLOUR = "#e5007d"


class Cell(NamedTuple):
    turns: list[Turn]
    """All about one image."""
    notation: Notation


def draw_cells(folder: Path, cells: list[Cell]) -> Image.Image:
    cells = [cell._replace(turns=cell.turns[:_MOST_LINES]) for cell in cells]
    down = _HEIGHT + _LINE * max(len(cell.turns) for cell in cells) + _GAP * 2
    size = _COLUMNS * (_WIDTH + _GAP) + _GAP, -(-len(cells) // _COLUMNS) * down + _GAP
    sheet = Image.new("RGB", size, "#eee")
    for number, cell in enumerate(cells):
        corner = _GAP + number % _COLUMNS * (_WIDTH + _GAP), _GAP + number // _COLUMNS * down
        sheet.paste(_drawn(folder, *cell), corner)
    return sheet


def _drawn(folder: Path, turns: list[Turn], notation: Notation) -> Image.Image:
    cell = Image.new("RGB", (_WIDTH, _HEIGHT + _LINE * len(turns) + _GAP), "#eee")
    with Image.open(folder / turns[0].images[0]) as image:
        zoom = min(_WIDTH / image.width, _HEIGHT / image.height)
        cell.paste(image.resize((round(image.width * zoom), round(image.height * zoom))))
    pen, font = ImageDraw.Draw(cell), ImageFont.load_default(13)
    for number, asked in enumerate((turn.question for turn in turns), 1):
        words = asked.prompt + (f" - {asked.answer}" if asked.task in TOLD_IN_WORDS else "")
        line = f"{number}. {' '.join(words.split())[:200]}"
        pen.text((0, _HEIGHT + 4 + _LINE * (number - 1)), line, "#222", font)
        if asked.box:
            x, y, width, height = (value * zoom for value in notation.in_image(asked.box))
            pen.rectangle((x - 2, y - 2, x + width + 2, y + height + 2), outline=_COLOUR, width=2)
            place = (max(0, x - 13), max(0, y - 14))
            pen.text(place, str(number), "white", font, stroke_width=2, stroke_fill=_COLOUR)
    return cell
