"""The keyword options of the capturing functions."""

from typing import Any

from pagetruth.records.options.library import Options, PageOptions

__all__ = ["DEFAULTS", "Options", "PageOptions"]

DEFAULTS: dict[str, Any] = {}
