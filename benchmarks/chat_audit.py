"""Random rows of a chat export, drawn on sheets so that each can be judged from its picture."""

import random
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from pagetruth.export.chat.strips import caption_font

Json = dict[str, Any]

WIDTH, HEIGHT, LINE, COLUMNS, CELLS = 900, 562, 22, 2, 4
COLOUR = "#e5007d"


def draw_sheets(questions: list[Json], count: int, seed: int, folder: Path) -> None:
    """Each row is shown on its whole screen, since a rival may lie anywhere on it."""
    by_image: dict[Path, list[tuple[int, Json]]] = defaultdict(list)
    chosen = random.Random(seed).sample(questions, min(count, len(questions)))
    for number, question in enumerate(sorted(chosen, key=lambda q: q["image"]), 1):
        by_image[question["image"]].append((number, question))
    folder.mkdir(parents=True, exist_ok=True)
    listed = (f"{n}\t{q['id']}\t{claim_of(q)}\n" for rows in by_image.values() for n, q in rows)
    (folder / "rows.tsv").write_text("".join(listed), "utf-8")
    cells, sheets = (cell_of(image, rows) for image, rows in by_image.items()), 0
    while some := list(islice(cells, CELLS)):
        down, sheets = max(cell.height for cell in some), sheets + 1
        sheet = Image.new("RGB", (COLUMNS * (WIDTH + 10), down * CELLS // COLUMNS), "#ddd")
        for place, cell in enumerate(some):
            sheet.paste(cell, (place % COLUMNS * (WIDTH + 10), place // COLUMNS * down))
        sheet.save(folder / f"{sheets:02}.png", compress_level=1)
    print(f"\n{len(chosen)} rows on {sheets} sheets in {folder}")


def claim_of(question: Json) -> str:
    """What the row says about its box, or about the screen if it has none."""
    if question["task"] in {"point", "box"}:
        return str(question["instruction"])
    if question["task"] == "name":  # the point is given, so the name need not be unique
        return f"name it: {question['instruction']}"
    return f"{question['task']} {question['instruction']}".strip() + f": {question['answer']!r}"


def cell_of(file: Path, rows: list[tuple[int, Json]]) -> Image.Image:
    cell = Image.new("RGB", (WIDTH, HEIGHT + LINE * len(rows) + 12), "#ddd")
    with Image.open(file) as image:
        zoom = min(WIDTH / image.width, HEIGHT / image.height)
        size = round(image.width * zoom), round(image.height * zoom)
        cell.paste(image.convert("RGB").resize(size, Image.Resampling.LANCZOS))
    pen, font = ImageDraw.Draw(cell), caption_font()
    for line, (number, question) in enumerate(rows):
        words = f"{number}. {claim_of(question)}"
        pen.text((4, HEIGHT + 4 + LINE * line), words, "black", font)
        if not question.get("box"):
            continue
        x, y, width, height = (value * zoom for value in question["box"])
        pen.rectangle((x - 3, y - 3, x + width + 3, y + height + 3), outline=COLOUR, width=2)
        place = max(0, x - 12), y - 22 if y > 22 else y + height + 4
        pen.text(place, str(number), "white", font, stroke_width=2, stroke_fill=COLOUR)
    return cell
