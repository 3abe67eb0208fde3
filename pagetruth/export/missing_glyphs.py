"""Keeping out words that the screenshot shows as empty boxes, for want of a font."""

from msgspec.structs import replace

from pagetruth.records.labels import Category, Doubt, Flag
from pagetruth.records.record import Box, Element, Record

_UNREADABLE = "\ufffd"
_WORDED = {Category.LINK, Category.BUTTON, Category.HEADING}
_SHOWN = ("value", "placeholder")


def unreadable_boxes(record: Record) -> list[Box]:
    """The whole screenshot, if it is flagged and no element says where."""
    marked = (e for e in record.elements if e.uncertain is Doubt.MISSING_GLYPHS)
    boxes = [box for e in marked if e.visible_box for box in e.lines or [e.visible_box]]
    if Flag.MISSING_GLYPHS in record.flags and not boxes:
        return [(0, 0, record.screenshot.width, record.screenshot.height)]
    return boxes


def without_unreadable(record: Record) -> Record:
    """Removes unreadable text and names made of it, and marks its containers uncertain."""
    marked = [e for e in record.elements if e.uncertain is Doubt.MISSING_GLYPHS]
    if not marked:
        return record
    words, holders = {e.text for e in marked if e.text}, set[int]()
    for element in marked:
        while element.parent is not None:
            element = record.elements[element.parent]
            if element.category in _WORDED:
                holders.add(element.id)

    def cleaned(element: Element) -> Element:
        if element.uncertain is Doubt.MISSING_GLYPHS:
            return replace(
                element,
                text=element.text and _UNREADABLE,
                line_texts=[_UNREADABLE] * len(element.lines),
                name=None,
                attributes={n: v for n, v in element.attributes.items() if n not in _SHOWN},
                state=element.state and replace(element.state, value=""),
            )
        if element.id in holders:
            return replace(element, uncertain=Doubt.MISSING_GLYPHS, name=None)
        is_named_so = element.name and any(word in element.name for word in words)
        return replace(element, name=None) if is_named_so else element

    return replace(record, elements=list(map(cleaned, record.elements)))
