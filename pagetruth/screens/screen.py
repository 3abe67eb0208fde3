"""One image's components and text, and the controls that can be asked about."""

from pagetruth.records.geometry import share_within
from pagetruth.records.record import Box
from pagetruth.screens.controls import Control, controls_on
from pagetruth.screens.text import ScreenText, plain
from pagetruth.screens.visual import Component, RenderedPage

__all__ = ["Control", "Screen", "plain"]


class Screen(ScreenText):
    """One image: the `window` of a screenshot."""

    def __init__(self, rendered: RenderedPage, components: list[Component], window: Box) -> None:
        super().__init__(rendered, window)
        self.components = [
            component for component in components if share_within(component.box, window) > 0
        ]
        self.controls = controls_on(self, self.components)
