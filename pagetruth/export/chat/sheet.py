"""The contact sheet of a chat export: each row's instruction, and its target on the image."""

from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

Row = dict[str, Any]
_COLUMNS, _WIDTH, _HEIGHT, _LINE, _GAP = 3, 640, 400, 17, 10
_COLOUR = "#e5007d"


def draw_rows(folder: Path, groups: list[list[Row]]) -> Image.Image:
    """Each group has the rows of one image."""
    down = _HEIGHT + _LINE * max(map(len, groups)) + _GAP * 2
    size = _COLUMNS * (_WIDTH + _GAP) + _GAP, -(-len(groups) // _COLUMNS) * down + _GAP
    sheet = Image.new("RGB", size, "#eee")
    for number, rows in enumerate(groups):
        corner = _GAP + number % _COLUMNS * (_WIDTH + _GAP), _GAP + number // _COLUMNS * down
        sheet.paste(_cell(folder, rows), corner)
    return sheet


def _cell(folder: Path, rows: list[Row]) -> Image.Image:
    cell = Image.new("RGB", (_WIDTH, _HEIGHT + _LINE * len(rows) + _GAP), "#eee")
    with Image.open(folder / rows[0]["images"][0]) as image:
        zoom = min(_WIDTH / image.width, _HEIGHT / image.height)
        cell.paste(image.resize((round(image.width * zoom), round(image.height * zoom))))
    pen, font = ImageDraw.Draw(cell), ImageFont.load_default(13)
    for number, row in enumerate(rows, 1):
        asked, answer = (" ".join(message["content"].split()) for message in row["messages"])
        words = asked.replace("<image>", "")
        words += f" - {answer}" if row["task"] in {"name", "read", "absent"} else ""
        pen.text((0, _HEIGHT + 4 + _LINE * (number - 1)), f"{number}. {words[:200]}", "#222", font)
        if "box" in row:
            x, y, width, height = (value * zoom for value in row["box"])
            pen.rectangle((x - 2, y - 2, x + width + 2, y + height + 2), outline=_COLOUR, width=2)
            place = (max(0, x - 13), max(0, y - 14))
            pen.text(place, str(number), "white", font, stroke_width=2, stroke_fill=_COLOUR)
    return cell
