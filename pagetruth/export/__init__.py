"""Turning a store's captures into a training set. docs/export.md is the manual."""

from pagetruth.export.exporter import export
from pagetruth.export.options import Options

__all__ = ["Options", "export"]
