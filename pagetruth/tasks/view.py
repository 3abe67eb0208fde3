"""One screen, as someone who has only its picture knows it."""

import functools
from collections.abc import Iterator

from pagetruth.records.record import Box, Element
from pagetruth.screens.screen import Control, Screen
from pagetruth.screens.visual import RenderedPage, components_of
from pagetruth.store.captures import Capture, decode_image

Point = tuple[float, float]

_SAME_PLACE = 3


class View:
    """Of a viewport, or of a whole page."""

    def __init__(self, capture: Capture, scroll: float = 0) -> None:
        self.capture = capture
        self.record = capture.record
        self.scroll = scroll
        """How far down the page it is, in CSS pixels."""
        self.scale = self.record.viewport.scale

    @functools.cached_property
    def screen(self) -> Screen:
        image = decode_image(self.capture.screenshot)
        rendered = RenderedPage(self.record, image)
        return Screen(rendered, components_of(rendered), (0, 0, *image.size))

    @functools.cached_property
    def controls(self) -> list[Control]:
        """Those that are whole, enabled and take a click."""
        return [
            control
            for control in self.screen.controls
            if control.click and not (control.element.state and control.element.state.disabled)
        ]

    def point_of(self, control: Control) -> Point:
        """In CSS pixels."""
        assert control.click
        return round(control.click[0] / self.scale), round(control.click[1] / self.scale)

    def has(self, element: Element) -> bool:
        elements = self.record.elements
        return element.id < len(elements) and elements[element.id] is element

    def ancestors(self, element: Element) -> Iterator[Element]:
        while element.parent is not None:
            yield (element := self.record.elements[element.parent])

    def is_framed(self, element: Element) -> bool:
        return any(above.tag in {"iframe", "frame"} for above in self.ancestors(element))

    def first_words(self, element: Element) -> str:
        """Its own or a descendant's, as the document has them."""
        for part in self.record.elements[element.id :]:
            if not self.screen.rendered.contains(element, part):
                break
            if part.text and not part.tag.startswith("::") and part.tag != "textarea":
                return part.text
        return ""

    def control_at(self, box: Box, tag: str = "") -> Control | None:
        """The one whose element has this layout box, in CSS pixels."""
        for control in self.controls:
            own = control.element.box
            if own and tag in {"", control.element.tag}:
                gaps = (abs(a / self.scale - b) for a, b in zip(own, box, strict=True))
                if max(gaps) <= _SAME_PLACE:
                    return control
        return None
