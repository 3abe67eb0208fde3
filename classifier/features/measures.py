"""Features of a page's words, text and pixels that need more than a lambda."""

import re

import numpy as np

from classifier.features.page import Page
from classifier.features.words import (
    BLOCKED,
    ERROR,
    FOR_SALE,
    GARBLED,
    NOTICE,
    PLACEHOLDER,
    SERVER_SET_UP,
    STATUS_CODE,
)
from pagetruth.records.labels import Hidden


def share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0


def says(words: re.Pattern[str], page: Page) -> float:
    """In how many places the words appear: title, largest texts, start of the content."""
    return sum(page.places_saying(words))


def says_little_else(words: re.Pattern[str], page: Page) -> float:
    """`says`, discounted by the page's length: an article about errors says much more."""
    return says(words, page) * 100 / (100 + page.length(page.prose))


def junk_word_places(page: Page) -> list[bool]:
    """Whether the title, the largest texts and the opening each have junk words of any kind."""
    found = map(page.places_saying, (ERROR, STATUS_CODE, BLOCKED, PLACEHOLDER, NOTICE, FOR_SALE))
    return [any(place) for place in zip(*found, strict=True)]


def junk_words_alone(page: Page) -> float:
    return sum(junk_word_places(page)) * 20 / (20 + len(page.content))


def garbled_share(page: Page) -> float:
    """The share of texts that were decoded in the wrong encoding."""
    return share([bool(GARBLED.search(e.text[:60])) for e in page.texts[:40]])


def server_set_up_words(page: Page) -> float:
    """Default-server-page words, discounted by links: a server's manual has both."""
    found = {match[0] for match in SERVER_SET_UP.finditer(f"{page.title} {page.start}")}
    return len(found) * 3 / (3 + len(page.record.links))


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


def painted_parts(page: Page) -> float:
    """The number of cards, bars and fields, which an app has in place of text."""
    return sum(
        e.id not in page.framed and (e.style.border_radius != "0px" or e.style.box_shadow != "none")
        for e in page.visible
    )


def hidden_text_share(page: Page, *reasons: Hidden) -> float:
    """The share of texts that are hidden. Links are left out: good pages hide them in menus."""
    unseen = (e for e in page.record.elements if e.text and e.hidden in reasons)
    hidden = sum(e.id not in page.framed and e.id not in page.linked for e in unseen)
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
