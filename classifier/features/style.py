"""Signs of missing style sheets, fonts or pictures, as opposed to a page that is plain."""

import re

from classifier.features.measures import share
from classifier.features.page import Page
from pagetruth.records.labels import Category, Doubt
from pagetruth.records.record import Element

_DEFAULT_FONTS = {'"Times New Roman"', "Times", "serif"}
_DEFAULT_LINK_COLOUR = "rgb(0, 0, 238)"
_DEFAULT_BUTTON_COLOUR = "rgb(239, 239, 239)"
_TRANSPARENT = "rgba(0, 0, 0, 0)"
_FLOW = {"block", "inline", "list-item"}
_DESIGN_CLASS = re.compile(
    r"(?<![a-z])(row|col|btn|button|navbar|nav|navigation|card|container|grid|flex|dropdown|sidebar"
    r"|menu|wrapper|layout|margin|width)(?![a-z])"
)
_FLEX_CLASS = re.compile(r"(^|\s)(\w+-)?(flex|grid|navbar|navbar-nav|nav|btn|badge)(\s|$)")
_HIDING_CLASS = re.compile(
    r"(^|\s)(dropdown-menu|modal|sr-only|visually-hidden|screen-reader-text|submenu|sub-menu)(\s|$)"
)
_LIGATURE_CLASS = re.compile(r"material-(icons|symbols)")
_LIST_MENU_CLASS = re.compile(r"nav|menu|tabs|pagination|unstyled|breadcrumb")


def _has_default_look(element: Element) -> bool:
    style = element.style
    return (
        style.display in _FLOW
        and style.position == "static"
        and style.background_color == _TRANSPARENT
        and style.border_style == "none"
    )


def idle_class_share(page: Page) -> float:
    """The share of elements with a design class, such as `btn`, that look unstyled."""
    promised = [element for element, names in page.classed if _DESIGN_CLASS.search(names)]
    idle = sum(_has_default_look(e) and e.style.font_family in _DEFAULT_FONTS for e in promised)
    return idle / (len(promised) + 1)


def idle_layout_share(page: Page) -> float:
    """The same share for CSS frameworks' layout classes, whatever the font."""
    promised = [element for element, names in page.classed if _FLEX_CLASS.search(names)]
    return sum(map(_has_default_look, promised)) / (len(promised) + 3)


def unhidden_parts(page: Page) -> float:
    """The number of visible menus and dialogs that a style sheet would keep closed."""
    return min(10, sum(bool(_HIDING_CLASS.search(names)) for _, names in page.classed))


def native_control_share(page: Page) -> float:
    buttons = [element for element, _ in page.classed if element.tag == "button"]
    native = sum(e.style.background_color == _DEFAULT_BUTTON_COLOUR for e in buttons)
    return native / (len(buttons) + 1)


def bulleted_menu_share(page: Page) -> float:
    menus = {e.id for e, names in page.classed if e.tag == "ul" and _LIST_MENU_CLASS.search(names)}
    elements = page.record.elements
    bulleted = {elements[e.parent].parent for e in page.visible if e.tag == "::marker" and e.parent}
    return len(bulleted.intersection(menus)) / (len(menus) + 1)


def default_font_share(page: Page) -> float:
    return page.text_share(lambda element: element.style.font_family in _DEFAULT_FONTS)


def default_link_share(page: Page) -> float:
    return share([element.style.color == _DEFAULT_LINK_COLOUR for element in page.link_texts])


def default_menu_link_share(page: Page) -> float:
    links = [e for e, names in page.classed if e.tag == "a" and _DESIGN_CLASS.search(names)]
    return sum(e.style.color == _DEFAULT_LINK_COLOUR for e in links) / (len(links) + 1)


def broken_picture_share(page: Page) -> float:
    """The share of the content's pictures that failed. One or two count for little."""
    pictures = [e for e in page.content if e.tag == "img" or e.category is Category.IMAGE]
    return sum(e.uncertain is Doubt.NOT_LOADED for e in pictures) / (len(pictures) + 3)


def failed_image_share(page: Page) -> float:
    """Failed images against loaded ones. Any size counts: a failed one may shrink to an icon."""
    failed = sum(e.tag == "img" and e.uncertain is Doubt.NOT_LOADED for e in page.visible)
    return failed / (failed + 4 * len(page.pictures.shown) + 4)


def spelled_icon_share(page: Page) -> float:
    """The share of text that is icon names, shown because the icon font is missing."""
    icons = [e for e, names in page.classed if e.lines and _LIGATURE_CLASS.search(names)]
    content = {element.id for element in page.content}
    spelled = [e for e in icons if e.id in content and e.lines[0][2] > e.lines[0][3] * 1.5]
    return page.length(e for e in spelled if e.id in page.lengths) / (
        page.length(page.content_texts) + 10
    )


def text_looks(page: Page) -> float:
    """How many sizes and colours of text there are."""
    return len({(e.style.font_size, e.style.color) for e in page.texts})


def background_colours(page: Page) -> float:
    return len({element.style.background_color for element in page.visible})


def stacked_share(page: Page) -> float:
    """The share of texts that start near the left edge, as they all do without a layout."""
    edge = page.record.screenshot.width / 8
    return sum(e.lines[0][0] < edge for e in page.texts) / (len(page.texts) + 5)


def swollen_picture_area(page: Page) -> float:
    """The area in screens of SVG icons that grew page-wide for lack of a style sheet."""
    width = page.record.screenshot.width
    boxes = (
        element.visible_box
        for element in page.visible
        if element.tag == "svg" or element.attributes.get("src", "").endswith(".svg")
    )
    heights = (box[3] for box in boxes if box and box[2] > width * 0.85 and box[3] > width / 2)
    return sum(heights) / page.screen_height
