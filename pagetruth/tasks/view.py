"""One screen, as someone who has only its picture knows it."""

import functools

from pagetruth.screens.screen import Control, Screen
from pagetruth.screens.visual import RenderedPage, components_of
from pagetruth.store.captures import Capture, decode_image

Point = tuple[float, float]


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
