"""Splitting lines into numbered rows of cells."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAX_LINES_PER_ROW = 100
WHITESPACE = " "
# A first column called "#", or a spreadsheet's error value such as #N/A or #DIV/0!.
_NO_COMMENT = re.compile(r"#[,;]|#N/A|#[A-Z/0]+[!?][,;\t\w]")


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_lines(lines: Iterable[str], delimiter: str | None) -> Iterator[Row]:
    """Rows, without blank lines and comments. With no delimiter a line is one cell."""
    source = enumerate(lines, 1)
    ahead: deque[tuple[int, str]] = deque()
    while numbered := (ahead.popleft() if ahead else next(source, None)):
        number, line = numbered
        if is_ignorable(line):
            continue
        if delimiter is None:
            yield Row(number, [line])
        elif delimiter == WHITESPACE:
            yield Row(number, line.split())
        elif '"' not in line:
            yield Row(number, line.split(delimiter))
        else:
            ahead.extend(itertools.islice(source, MAX_LINES_PER_ROW - len(ahead)))
            yield Row(number, _quoted_cells(line, ahead, delimiter))


def number_rows(rows: Iterable[list[str]]) -> Iterator[Row]:
    for number, cells in enumerate(rows, 1):
        if not is_ignorable("".join(cells)):
            yield Row(number, cells)


def is_ignorable(line: str) -> bool:
    start = line.lstrip(" \t,;\0\x1a")
    return not start or (start[0] == "#" and not _NO_COMMENT.match(start))


def _quoted_cells(line: str, ahead: deque[tuple[int, str]], delimiter: str) -> list[str]:
    """A quoted cell may span lines, but a stray quote must not swallow the rows after it."""
    following = (text + "\n" for _, text in ahead)
    reader = csv.reader(
        itertools.chain([line + "\n"], following),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
    )
    try:
        cells = next(reader)
    except csv.Error:
        return line.split(delimiter)
    for _ in range(reader.line_num - 1):
        ahead.popleft()
    return cells
