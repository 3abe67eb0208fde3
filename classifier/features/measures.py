"""The features that take more than a line."""

import re
import statistics

import numpy as np

from classifier.features.page import Page
from classifier.features.words import STATUS_CODE
from pagestore.labels import Category, Doubt, Hidden
from pagestore.records import Element

DEFAULT_FONTS = {'"Times New Roman"', "Times", "serif"}
DEFAULT_LINK_COLOUR = "rgb(0, 0, 238)"
TRANSPARENT = "rgba(0, 0, 0, 0)"
_LAYOUT_CLASS = re.compile(
    r"\b(row|col|btn|button|navbar|nav|card|container|grid|flex|dropdown|sidebar|menu|wrapper)\b"
)
_PICTURES = {Category.IMAGE, Category.ICON}


def area(element: Element) -> float:
    return element.visible_box[2] * element.visible_box[3] if element.visible_box else 0


def share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0


def says(words: re.Pattern[str], page: Page) -> float:
    """How prominently: in the title, in the largest texts, at the start of the content."""
    return sum(bool(words.search(text)) for text in (page.title, page.heading, page.opening))


def says_little_else(words: re.Pattern[str], page: Page) -> float:
    """An article about errors says much more."""
    return says(words, page) * 100 / (100 + page.length(page.prose))


def status_code_size(page: Page) -> float:
    codes = [e for e in page.prominent if len(e.text) < 40 and STATUS_CODE.search(e.text)]
    return max((e.lines[0][3] / page.scale for e in codes), default=0)


def content_height(page: Page) -> float:
    """The height of the bands that hold content, in screens."""
    bands: set[int] = set()
    step = page.screen_height / 20
    for element in page.content:
        if element.visible_box and (element.lines or element.tag in {"img", "svg", "canvas"}):
            _, y, _, height = element.visible_box
            bands.update(range(int(y / step), int((y + height) / step) + 1))
    return len(bands) / 20


def typical_text_height(page: Page) -> float:
    return statistics.median([e.lines[0][3] for e in page.texts] or [0]) / page.scale


def idle_class_share(page: Page) -> float:
    """Of the elements whose class promises a design, those that show none."""
    promised = [e for e in page.visible if _LAYOUT_CLASS.search(e.attributes.get("class", ""))]
    idle = [
        e.style.display in {"block", "inline", "list-item"}
        and e.style.position == "static"
        and e.style.background_color == TRANSPARENT
        and e.style.border_style == "none"
        and e.style.font_family in DEFAULT_FONTS
        for e in promised
    ]
    return sum(idle) / (len(idle) + 2)


def bulleted_menu_share(page: Page) -> float:
    """Menus lose their bullets by style. Lists in the content keep them."""
    content = {element.id for element in page.content}
    items = {e.parent for e in page.visible if e.tag == "::marker"}
    links = [e for e in page.visible if e.category is Category.LINK]
    return share([e.parent in items and e.id not in content for e in links])


def broken_picture_share(page: Page) -> float:
    pictures = [e for e in page.visible if e.category in _PICTURES]
    return sum(e.uncertain is Doubt.NOT_LOADED for e in pictures) / (len(pictures) + 3)


def hidden_text_share(page: Page, *reasons: Hidden) -> float:
    hidden = sum(bool(e.text) and e.hidden in reasons for e in page.record.elements)
    return hidden / (hidden + len(page.texts) + 1)


def covered_first_screen_share(page: Page) -> float:
    placed = (e for e in page.record.elements if e.text and e.box and e.box[1] < page.screen_height)
    reasons = [e.hidden for e in placed if e.hidden in {None, Hidden.COVERED, Hidden.NO_INK}]
    return sum(reason is not None for reason in reasons) / (len(reasons) + 1)


def main_colour_share(page: Page) -> float:
    counts = np.bincount(((page.colours >> 4) @ [256, 16, 1]).ravel())
    return float(counts.max() / counts.sum())


def busy_share(page: Page, axis: int) -> float:
    """The share of the first screen's rows (axis 1) or columns (axis 0) with anything in them."""
    edges = np.abs(np.diff(page.grey, axis=axis)) > 10
    return float((edges.sum(axis=axis) > 2).mean())


def edge_share(page: Page) -> float:
    return float((np.abs(np.diff(page.grey, axis=1)) > 6).mean())
