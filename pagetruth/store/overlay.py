"""A capture's labels, drawn over its screenshot."""

from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

from pagetruth.records.labels import Category
from pagetruth.records.record import Box, Element
from pagetruth.store.captures import Capture, decode_image

COLOURS = {
    Category.TEXT: "#1f77d0",
    Category.HEADING: "#7b3fe4",
    Category.LINK: "#00a0a8",
    Category.BUTTON: "#e5322d",
    Category.TEXT_INPUT: "#f07c00",
    Category.CHECKBOX: "#b8860b",
    Category.RADIO: "#8a6d00",
    Category.SELECT: "#c2571a",
    Category.IMAGE: "#1a9c3e",
    Category.ICON: "#6b9e00",
    Category.VIDEO: "#00695c",
    Category.TABLE: "#795548",
    Category.LIST: "#78909c",
    Category.NAVIGATION: "#d63aa5",
    Category.FORM: "#9e5e9e",
    Category.DIALOG: "#37474f",
}
_LEGEND_ROW = 26


def draw_overlay(capture: Capture, categories: Iterable[Category] = Category) -> Image.Image:
    """Text gets a box for each line, controls a dot where to click, and doubts a cross."""
    image, wanted = decode_image(capture.screenshot), set(categories)
    pen, weight = ImageDraw.Draw(image), round(2 * capture.record.viewport.scale)
    drawn = [e for e in capture.record.elements if e.category in wanted and e.visible_box]
    for element in drawn:
        assert element.category
        colour = COLOURS[element.category]
        for x, y, width, height in _boxes(element):
            pen.rectangle((x, y, x + width, y + height), outline=colour, width=weight)
            if element.uncertain:
                pen.line([(x, y), (x + width, y + height)], colour)
                pen.line([(x + width, y), (x, y + height)], colour)
        if element.click:
            pen.circle(element.click, weight * 1.5, fill=colour, outline="white")
    used = {element.category for element in drawn}
    return _with_legend(image, [category for category in Category if category in used])


def _boxes(element: Element) -> list[Box]:
    if element.lines and element.category is Category.TEXT:
        return element.lines
    return [element.visible_box] if element.visible_box else []


def _with_legend(image: Image.Image, categories: list[Category]) -> Image.Image:
    """Below the screenshot, so that coordinates stay as they are."""
    font, places, x, y = ImageFont.load_default(14), [], 8.0, image.height + 5
    for category in categories:
        width = font.getlength(category) + 34
        if x + width > image.width:
            x, y = 8, y + _LEGEND_ROW
        places.append((category, x, y))
        x += width
    sheet = Image.new("RGB", (image.width, y + _LEGEND_ROW - 5), "white")
    sheet.paste(image)
    pen = ImageDraw.Draw(sheet)
    for category, x, y in places:
        pen.rectangle((x, y + 1, x + 14, y + 15), fill=COLOURS[category])
        pen.text((x + 19, y), category, "#222", font)
    return sheet
