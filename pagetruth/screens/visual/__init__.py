"""A page's UI components, classed by appearance and not by markup, each with a tight box."""

from pagetruth.screens.visual.components import components_of
from pagetruth.screens.visual.page import Component, Look, RenderedPage

__all__ = ["Component", "Look", "RenderedPage", "components_of"]
