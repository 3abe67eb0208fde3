"""Escaping CSV cells against formula injection, and unescaping them.

A spreadsheet set to semicolons or tabs starts a new cell after each one, and after a line break,
even inside quotes. So all those places are escaped, and not only the start.
"""

import re

_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
# Existing apostrophes count as padding, so that unescaping restores them.
_FORMULA = r"""(?=[ "']*[-=+@＝＋－＠])"""
_TO_MARK = re.compile(rf"{_CELL_START}{_FORMULA}|^(?='*[\t\r])")
_MARK = re.compile(rf"{_CELL_START}'{_FORMULA}|^'(?='*[\t\r])")
_SEMICOLON_BEFORE_FORMULA = re.compile(f";{_FORMULA}")


def as_text(cell: str) -> str:
    """Insert `'` wherever a spreadsheet would see a formula."""
    return _TO_MARK.sub("'", cell)


def without_marks(cell: str) -> str:
    """Undoes `as_text`."""
    return _MARK.sub("", cell) if "'" in cell else cell


def json_as_text(encoded: str) -> str:
    """Escape JSON without changing its value. Tabs and line breaks are already escaped."""
    return _SEMICOLON_BEFORE_FORMULA.sub(r"\\u003b", encoded)
