"""Keeping text in a CSV file from being run as a formula, and reading it back.

A spreadsheet set to semicolons or tabs starts a cell after each, and after a line break, even
inside quotes. So every such place is marked, and not only the start.
"""

import re

_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
# Marks count as padding, so that text which had one of its own gets it back.
_FORMULA = r"""(?=[ "']*[-=+@＝＋－＠])"""
_TO_MARK = re.compile(rf"{_CELL_START}{_FORMULA}|^(?='*[\t\r])")
_MARK = re.compile(rf"{_CELL_START}'{_FORMULA}|^'(?='*[\t\r])")
_SEMICOLON_BEFORE_FORMULA = re.compile(f";{_FORMULA}")


def as_text(cell: str) -> str:
    """Marked with `'` wherever a spreadsheet would see a formula."""
    return _TO_MARK.sub("'", cell)


def without_marks(cell: str) -> str:
    """Undoes `as_text`."""
    return _MARK.sub("", cell) if "'" in cell else cell


def json_as_text(encoded: str) -> str:
    """The same JSON value. Its tabs and line breaks are escaped already."""
    return _SEMICOLON_BEFORE_FORMULA.sub(r"\\u003b", encoded)
