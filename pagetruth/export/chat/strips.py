"""Lines of `tasks.jsonl` as a picture: each goal above its screens, with the actions marked."""

import textwrap

from PIL import Image, ImageDraw, ImageFont

from pagetruth.export.chat.rows import Row
from pagetruth.store.captures import decode_image
from pagetruth.store.files import FileStore

_COLOUR, _GROUND = "#e5007d", "#ddd"
_LINE, _GAP, _RING = 22, 8, 9
_TALLEST = 0.7
"""Of a screen, as a share of its cell's width."""
_LETTER = 9
"""About how wide one is."""
_MOST_SCREENS = 16


def draw_strips(files: FileStore, tasks: list[Row], columns: int, width: int) -> Image.Image:
    """`width` is that of one screen."""
    strips = [_strip(files, task, columns, width) for task in tasks]
    sheet = Image.new("RGB", (strips[0].width, sum(strip.height for strip in strips)))
    top = 0
    for strip in strips:
        sheet.paste(strip, (0, top))
        top += strip.height
    return sheet


def caption_font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own has no accents."""
    try:
        return ImageFont.truetype("DejaVuSans.ttf", 16)
    except OSError:
        return ImageFont.load_default(17)


def _strip(files: FileStore, task: Row, columns: int, width: int) -> Image.Image:
    steps = [*task["steps"], {"image": task["end_image"]}][:_MOST_SCREENS]
    cells = [_cell(files, task["viewport"], n, step, width) for n, step in enumerate(steps, 1)]
    across, down = width + _GAP, cells[0].height + _GAP
    lines = textwrap.wrap(task["goal"], columns * width // _LETTER, max_lines=5)
    top = _LINE * len(lines) + _GAP * 2
    strip = Image.new(
        "RGB", (columns * across + _GAP, top + -(-len(cells) // columns) * down), _GROUND
    )
    pen = ImageDraw.Draw(strip)
    pen.rectangle((0, 0, strip.width, top - _GAP), "#222")
    for number, line in enumerate(lines):
        pen.text((_GAP, 4 + _LINE * number), line, "white", caption_font())
    for number, cell in enumerate(cells):
        strip.paste(cell, (_GAP + number % columns * across, top + number // columns * down))
    return strip


def _cell(files: FileStore, viewport: Row, number: int, step: Row, width: int) -> Image.Image:
    zoom = min(width / viewport["width"], width * _TALLEST / viewport["height"])
    size = round(viewport["width"] * zoom), round(viewport["height"] * zoom)
    cell = Image.new("RGB", (width, size[1] + _LINE), _GROUND)
    cell.paste(decode_image(files.get(step["image"])).resize(size, Image.Resampling.LANCZOS))
    pen, action = ImageDraw.Draw(cell), step.get("action") or {"type": "done"}
    if step.get("box"):
        x, y, across, down = (value * zoom for value in step["box"])
        pen.rectangle((x - 2, y - 2, x + across + 2, y + down + 2), outline=_COLOUR, width=2)
    if "point" in action:
        pen.circle([value * zoom for value in action["point"]], _RING, outline=_COLOUR, width=1)
    said = [repr(action[name]) for name in ("text", "key", "delta") if name in action]
    pen.text(
        (0, size[1] + 2), " ".join([f"{number}.", action["type"], *said]), "#111", caption_font()
    )
    return cell
