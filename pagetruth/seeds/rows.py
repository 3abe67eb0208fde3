"""Splitting lines into numbered rows of cells."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from pagetruth.seeds import limits
from pagetruth.seeds.limits import MAX_CELLS, MAX_LINE_LENGTH, too_much

MAX_LINES_PER_ROW = 100
WHITESPACE = " "
# A first column called "#", or a spreadsheet's error value such as #N/A or #DIV/0!.
_NO_COMMENT = re.compile(r"#[,;]|#N/A|#[A-Z/0]+[!?][,;\t\w]")
_SAMPLE_ROWS, _LEAST_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 5, 400_000
_CELL_COST = 20  # in characters: each cell of a sample is tried as an address
Item = TypeVar("Item")


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_lines(lines: Iterable[str], delimiter: str | None) -> Iterator[Row]:
    """Rows, without blank lines and comments. With no delimiter a line is one cell.

    Splitting stops one cell past the limit, which `within_width` enforces.
    """
    source = enumerate(lines, 1)
    ahead: deque[tuple[int, str]] = deque()
    while numbered := (ahead.popleft() if ahead else next(source, None)):
        number, line = numbered
        if is_ignorable(line):
            continue
        if delimiter is None:
            yield Row(number, [line])
        elif delimiter == WHITESPACE:
            yield Row(number, line.split(None, MAX_CELLS))
        elif '"' not in line:
            yield Row(number, line.split(delimiter, MAX_CELLS))
        else:
            yield Row(number, _quoted_cells(line, ahead, source, delimiter))


def number_rows(rows: Iterable[list[str]]) -> Iterator[Row]:
    for number, cells in enumerate(rows, 1):
        if not is_ignorable("".join(cells)):
            yield Row(number, cells)


def within_width(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if len(row.cells) > MAX_CELLS:
            raise too_much(f"line {row.line}", MAX_CELLS, "cells")
        yield row


def first_lines(lines: Iterable[str]) -> list[str]:
    """A sample of the first lines, for detecting the delimiter."""

    def filled() -> Iterator[str]:
        for number, line in enumerate(lines):
            if number > limits.MAX_LINES_BEFORE_ROWS:
                raise too_much("its start", limits.MAX_LINES_BEFORE_ROWS, "blank or comment lines")
            if not is_ignorable(line):
                yield line

    return _sample(filled(), lambda line: len(line) + sum(map(line.count, ",;\t| ")) * _CELL_COST)


def first_rows(rows: Iterator[Row]) -> list[Row]:
    """A sample of the first rows, for detecting the layout."""
    return _sample(rows, lambda row: len(row.cells) * _CELL_COST + sum(map(len, row.cells)))


def is_ignorable(line: str) -> bool:
    start = line.lstrip(" \t,;\0\x1a")
    return not start or (start[0] == "#" and not _NO_COMMENT.match(start))


def _sample(items: Iterator[Item], length: Callable[[Item], int]) -> list[Item]:
    sample, total = [], 0
    for item in itertools.islice(items, _SAMPLE_ROWS):
        sample.append(item)
        total += length(item)
        if total > _SAMPLE_CHARACTERS and len(sample) >= _LEAST_SAMPLE_ROWS:
            break
    return sample


def _quoted_cells(
    line: str, ahead: deque[tuple[int, str]], source: Iterator[tuple[int, str]], delimiter: str
) -> list[str]:
    """Parse a row whose quoted cells may span lines. A stray quote swallows no later rows."""

    def lines() -> Iterator[str]:
        yield line + "\n"
        length = len(line)
        for n in range(MAX_LINES_PER_ROW):
            if n == len(ahead):
                ahead.extend(itertools.islice(source, 1))
            if n == len(ahead) or (length := length + len(ahead[n][1])) > MAX_LINE_LENGTH:
                return
            yield ahead[n][1] + "\n"

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return line.split(delimiter, MAX_CELLS)
    for _ in range(reader.line_num - 1):
        ahead.popleft()
    return cells[: MAX_CELLS + 1]
