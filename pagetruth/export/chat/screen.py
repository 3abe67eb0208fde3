"""One image's components and text, and the controls that can be asked about."""

from pagetruth.export.chat.controls import Control, controls_on
from pagetruth.export.chat.text import ScreenText, plain
from pagetruth.export.visual import Component, RenderedPage
from pagetruth.records.geometry import share_within
from pagetruth.records.record import Box

__all__ = ["Control", "Screen", "plain"]


class Screen(ScreenText):
    """One image: the `window` of a screenshot."""

    def __init__(self, rendered: RenderedPage, components: list[Component], window: Box) -> None:
        super().__init__(rendered, window)
        self.components = [
            component for component in components if share_within(component.box, window) > 0
        ]
        self.controls = controls_on(self, self.components)
