"""A plain, responsive page made from detections. Nothing here needs torch."""

from pagetruth.detector.page.markup import page_of
from pagetruth.detector.page.parts import Found

__all__ = ["Found", "page_of"]
