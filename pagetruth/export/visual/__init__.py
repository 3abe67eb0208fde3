"""What a page shows, classed by look and not by markup, with one tight box for each thing."""

from pagetruth.export.visual.scene import Look, Scene, Thing
from pagetruth.export.visual.things import things_of

__all__ = ["Look", "Scene", "Thing", "things_of"]
