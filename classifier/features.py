"""Named numbers that describe a capture. They depend on nothing but the capture."""

import io
import re
from collections.abc import Callable

import numpy as np
from PIL import Image

from pagestore.captures import Capture
from pagestore.records import Element

_DEFAULT_FONTS = {'"Times New Roman"', "Times", "serif"}
_DEFAULT_LINK_COLOUR = "rgb(0, 0, 238)"
_TRANSPARENT = "rgba(0, 0, 0, 0)"
_ERROR_CODE = re.compile(r"\b(40[0-4]|410|429|50[0-4])\b")


class _Page:
    """What several features need, worked out once."""

    def __init__(self, capture: Capture) -> None:
        self.record = capture.record
        self.visible = [e for e in self.record.elements if e.visible_box]
        self.texts = [e for e in self.record.elements if e.lines]
        self.links = [e for e in self.texts if e.tag == "a"]
        self.characters = sum(len(e.text) for e in self.texts)
        image = Image.open(io.BytesIO(capture.screenshot))
        small = image.reduce(round(8 * self.record.viewport.scale)).convert("RGB")
        self.pixels = np.asarray(small, dtype=np.int16)
        self.colour_counts = np.bincount(((self.pixels >> 4) @ [256, 16, 1]).ravel())

    def text_share(self, test: Callable[[Element], bool]) -> float:
        return sum(len(e.text) for e in self.texts if test(e)) / max(1, self.characters)

    def busy_rows(self) -> float:
        return float((np.ptp(self.pixels.sum(axis=2), axis=1) > 30).mean())

    def largest_text_is_error_code(self) -> bool:
        largest = max(self.texts, key=lambda e: e.lines[0][3], default=None)
        return bool(largest and _ERROR_CODE.search(largest.text))


_FEATURES: dict[str, Callable[[_Page], float]] = {
    "visible_elements": lambda p: len(p.visible),
    "visible_share": lambda p: len(p.visible) / max(1, len(p.record.elements)),
    "characters": lambda p: p.characters,
    "text_blocks": lambda p: len(p.texts),
    "font_sizes": lambda p: len({e.style.font_size for e in p.texts}),
    "text_colours": lambda p: len({e.style.color for e in p.texts}),
    "backgrounds": lambda p: len({e.style.background_color for e in p.visible} - {_TRANSPARENT}),
    "default_font_share": lambda p: p.text_share(lambda e: e.style.font_family in _DEFAULT_FONTS),
    "default_link_share": lambda p: (
        sum(e.style.color == _DEFAULT_LINK_COLOUR for e in p.links) / max(1, len(p.links))
    ),
    "flush_left_share": lambda p: p.text_share(
        lambda e: e.lines[0][0] <= 50 * p.record.viewport.scale
    ),
    "error_code_in_title": lambda p: bool(_ERROR_CODE.search(p.record.title)),
    "error_code_in_heading": _Page.largest_text_is_error_code,
    "main_colour_share": lambda p: p.colour_counts.max() / p.colour_counts.sum(),
    "busy_row_share": _Page.busy_rows,
}
FEATURE_NAMES = tuple(_FEATURES)


def extract_features(capture: Capture) -> dict[str, float]:
    page = _Page(capture)
    return {name: float(feature(page)) for name, feature in _FEATURES.items()}
