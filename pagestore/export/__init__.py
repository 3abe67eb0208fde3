"""Turning a store's captures into a training set. docs/export.md is the manual."""

from pagestore.export.exporter import export
from pagestore.export.options import Options

__all__ = ["Options", "export"]
