"""Signs of a modal: a layer that dims the first screen, and a dialog in the middle of it."""

import re

from classifier.features.page import Page
from pagetruth.records.labels import Category, Flag
from pagetruth.records.record import Element

_ALPHA = re.compile(r"(?:rgba\(.*,|/) ?([\d.]+)\)$")


def _opacity(element: Element) -> float:
    alpha = _ALPHA.search(element.style.background_color)
    return float(alpha[1] if alpha else 1) * float(element.style.opacity)


def _screen_share(element: Element, page: Page) -> float:
    _, y, width, height = element.visible_box or (0, 0, 0, 0)
    height = max(0, min(y + height, page.screen_height) - y)
    return width * height / (page.record.screenshot.width * page.screen_height)


def backdrop_opacity(page: Page) -> float:
    """The opacity of a fixed layer that fills the screen, above the page."""
    layers = (
        element
        for element in page.visible
        if element.style.position == "fixed"
        and element.style.z_index.isdigit()
        and int(element.style.z_index) > 1
        and element.visible_fraction > 0.3
        and _screen_share(element, page) > 0.9
    )
    return max(map(_opacity, layers), default=0)


def dialog_share(page: Page) -> float:
    """The share of the first screen under a dialog that lies across its middle."""
    dialogs = (
        element
        for element in page.visible
        if element.category is Category.DIALOG
        and (box := element.visible_box)
        and box[1] < page.screen_height / 2 < box[1] + box[3]
    )
    return max((_screen_share(element, page) for element in dialogs), default=0)


def has_modal(page: Page) -> float:
    """The overlay flag plus a backdrop or dialog, since a fixed picture also sets the flag."""
    return Flag.OVERLAY in page.record.flags and bool(backdrop_opacity(page) or dialog_share(page))
