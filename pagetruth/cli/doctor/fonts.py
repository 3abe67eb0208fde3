"""Checks in a screenshot which scripts have a font.

A character without one is drawn as a box or not at all, and so looks like any other of its script.
"""

from PIL import Image

from pagetruth.browser.process.fonts import SCRIPTS, font_advice
from pagetruth.records.errors import PagetruthError

_CELL = 80

SPECIMEN = "".join(
    f'<div style="position:absolute;left:{column * _CELL}px;top:{row * _CELL}px;'
    f'font:40px/{_CELL}px sans-serif">&#{ord(character)};</div>'
    for row, script in enumerate(SCRIPTS)
    for column, character in enumerate(script.pair)
)


def try_fonts(specimen: Image.Image | None) -> str:
    """Takes the screenshot of SPECIMEN, or None if no text could be drawn at all."""
    missing = [s for row, s in enumerate(SCRIPTS) if not (specimen and _differ(specimen, row))]
    if missing:
        raise PagetruthError(font_advice(missing))
    return ", ".join(script.name for script in SCRIPTS)


def _differ(specimen: Image.Image, row: int) -> bool:
    first, second = (
        specimen.crop((left, row * _CELL, left + _CELL, (row + 1) * _CELL)) for left in (0, _CELL)
    )
    return first.tobytes() != second.tobytes()
