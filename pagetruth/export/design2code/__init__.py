"""Pictures beside HTML that stands alone. docs/export.md is the manual."""

from pagetruth.export.design2code.writer import export_pairs

__all__ = ["export_pairs"]
