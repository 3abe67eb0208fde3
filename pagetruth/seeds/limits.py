"""Size limits for seed lists, since a small compressed file can unpack to any size."""

from pagetruth.records.errors import InputError

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_INNER_ARCHIVE_BYTES = 100_000_000
MAX_NESTING = 3
MAX_MEMBERS = 10_000

MAX_LINES = 50_000_000
MAX_LINE_LENGTH = 1_000_000
MAX_CELLS = 16_384  # a row of Excel
MAX_LINES_BEFORE_ROWS = 2_000_000
"""Blank and comment lines among the first rows. Excel can write a million empty ones."""

MAX_WORKBOOK_BYTES = 500_000_000
MAX_SHEET_ROWS = 1_048_576  # a sheet of Excel
MAX_SHEET_CHARACTERS = 200_000_000
MAX_SHARED_STRINGS = 3_000_000
MAX_KEPT_BYTES = 150_000_000
"""For shared strings and row formats, which openpyxl holds in memory."""
MAX_PIECE_BYTES, MAX_PIECE_ELEMENTS = 4_000_000, 100_000
"""For the XML of one row or shared string."""
MAX_OTHER_BYTES, MAX_OTHER_ELEMENTS = 30_000_000, 300_000
"""For all other XML that is read: styles, links, names and so on."""


def too_much(what: str, limit: int, unit: str) -> InputError:
    return InputError(f"{what} has more than {limit:,} {unit}")
