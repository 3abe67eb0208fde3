"""The bands of a page that can stand alone."""

import dataclasses

from msgspec.structs import replace

from pagetruth.export.samples import Sample
from pagetruth.records.geometry import bottom
from pagetruth.records.record import Element
from pagetruth.screens.visual import RenderedPage

_LEAST_WIDTH, _HEIGHTS = 0.6, (0.1, 1.5)
"""In widths and heights of the viewport."""
_MOST_OF_PAGE = 0.75


def sections_of(page: Sample) -> list[Sample]:
    """One sample for each section, with that section as its only element."""
    rendered, samples = page.rendered, list[Sample]()
    assert rendered
    for element in _bands(rendered, rendered.record.elements[0]):
        assert element.box
        top, height = round(element.box[1]), round(element.box[3])
        height = min(height, page.source.height - top)
        source = replace(page.source, id=f"{page.source.id}_{len(samples)}", top=top, height=height)
        samples.append(
            dataclasses.replace(page, source=source, file=None, elements=[element], targets=[])
        )
    return samples


def _bands(rendered: RenderedPage, root: Element) -> list[Element]:
    """The outermost elements that have words, are short enough, and have nothing beside them."""
    record, found, waiting = rendered.record, [], [root]
    screen = record.viewport.height * record.screenshot.width / record.viewport.width
    lines = [(line, e) for e in rendered.shown for line in e.lines]
    while waiting:
        element = waiting.pop()
        box = element.box
        if element.tag in {"iframe", "svg"} or element.style.position == "fixed":
            continue
        if (
            box
            and element.tag not in {"html", "body"}
            and box[2] >= _LEAST_WIDTH * record.screenshot.width
            and _HEIGHTS[0] <= box[3] / screen <= _HEIGHTS[1]
            and 0 <= box[1] <= record.screenshot.height - box[3]
            and box[3] < _MOST_OF_PAGE * record.screenshot.height
        ):
            level = [e for line, e in lines if box[1] < line[1] + line[3] / 2 < bottom(box)]
            if level and all(rendered.contains(element, e) for e in level):
                found.append(element)
                continue
        waiting += reversed(rendered.children(element))
    return found
