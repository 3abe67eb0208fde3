"""What a page shows, classed by look and not by markup, with one tight box for each component."""

from pagetruth.export.visual.components import components_of
from pagetruth.export.visual.page import Component, Look, RenderedPage

__all__ = ["Component", "Look", "RenderedPage", "components_of"]
