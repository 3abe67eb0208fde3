"""Finding the delimiter, the header and the column of addresses from a list's first rows."""

import functools
import re
from collections import Counter
from dataclasses import dataclass

from pagetruth.net.urls import BadUrlError, has_public_suffix, is_ip_address, parse_url
from pagetruth.records.errors import InputError
from pagetruth.seeds.options import SeedOptions
from pagetruth.seeds.rows import WHITESPACE, Row, split_lines

MAX_COLUMNS, MAX_CELL_LENGTH = 64, 1000
"""Limits on the columns copied to an index row, so that it fits in DynamoDB."""
_SEARCHED_COLUMNS = 1000
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": WHITESPACE, "none": None}
_ADDRESS_HEADER = re.compile(
    r"(seed|start|page|site|home|root|web|website|company|target|full)?"
    r"(url|uri|link|website|site|webpage|homepage|page|origin|domain|host|fqdn|webaddress)"
    r"(name|address)?s?"
)
_RESERVED_ENDINGS = ("localhost", ".test", ".example", ".invalid", ".internal", ".local")


@dataclass(frozen=True)
class Layout:
    column: int
    width: int
    header_line: int  # this line and those above it are not data
    delimiter: str | None
    header: tuple[str, ...] = ()

    def address_in(self, cells: list[str]) -> str:
        return self._address(cells)[0]

    def columns_in(self, cells: list[str]) -> dict[str, str]:
        """The row's other cells that are not empty, by their columns' names."""
        if len(cells) == 1:
            return {}
        cells = [*cells[: self.column], "", *cells[self.column + self._address(cells)[1] :]]
        named = zip(self._names, map(str.strip, cells), strict=False)
        return {name: cell[:MAX_CELL_LENGTH] for name, cell in named if cell}

    @functools.cached_property
    def _names(self) -> list[str]:
        names: list[str] = []
        for n in range(MAX_COLUMNS):
            name = self.header[n][: MAX_CELL_LENGTH // 10] if n < len(self.header) else ""
            names.append(name if name and name not in names else f"column_{n + 1}")
        return names

    def _address(self, cells: list[str]) -> tuple[str, int]:
        """The row's URL, and the number of cells that it spans."""
        if self.column >= len(cells):
            return cells[0] if len(cells) == 1 else "", 1
        surplus = len(cells) - self.width
        if surplus > 0 and self.delimiter in {",", ";"} and _has_path(cells[self.column]):
            # The URL holds the delimiter and was not quoted.
            whole = self.delimiter.join(cells[self.column : self.column + surplus + 1])
            if not re.search(r"\s", whole.strip()):
                return whole.strip().rstrip(self.delimiter), surplus + 1
        return cells[self.column], 1


def clean(cell: str) -> str:
    """Strip the spaces, quotes and trailing comment that come with pasted text."""
    text = re.split(r"\s#", cell, maxsplit=1)[0] if "#" in cell else cell
    return text.strip().strip("\"'<>“”‘’\u200b\u200e\0").strip()


def find_delimiter(lines: list[str], wanted: str | None) -> str | None:
    if wanted is not None:
        delimiter = _DELIMITER_NAMES.get(wanted.lower(), wanted)
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise InputError("-a delimiter takes one character, or tab, space or none")
        return delimiter

    def merit(delimiter: str) -> tuple[int, int]:
        rows = list(split_lines(lines, delimiter))
        useful = [row for row in rows if _has_address(row) or _names_addresses(row)]
        if delimiter == WHITESPACE:  # a last resort, since it also splits titles and bad rows
            return len(useful) // 2, 0
        widths = Counter(len(row.cells) for row in useful if len(row.cells) > 1)
        return len(useful), max(widths.values(), default=0)

    return max([",", "\t", ";", "|", WHITESPACE], key=merit)


def find_layout(rows: list[Row], delimiter: str | None, options: SeedOptions) -> Layout:
    if not rows:
        raise InputError("it is empty")
    header = _find_header(rows, options.column)
    names = [clean(cell) for cell in header.cells] if header else []
    header_line = header.line if header else 0
    data = [row for row in rows if row.line > header_line and _has_address(row)]
    column = _named_column(options.column, names, rows) if options.column else _column(names, data)
    if header and any(names):
        return Layout(column, len(names), header_line, delimiter, tuple(names))

    widths = Counter(len(row.cells) for row in data) or Counter([1])
    if column == 0 and delimiter == "," and _may_be_whole_urls(data):
        if len(widths) > 1 or 1 in widths:
            return Layout(0, 1, header_line, delimiter)
        if not options.column and (len(data) == 1 or all("?" in row.cells[0] for row in data)):
            raise InputError(
                "its commas could divide columns or belong to the URLs. Give -a column=1 for "
                "columns, or -a delimiter=none to take each line as one URL"
            )
    usual = min(widths, key=lambda width: (-widths[width], width))
    return Layout(column, usual, header_line, delimiter)


def _find_header(rows: list[Row], wanted: str | None) -> Row | None:
    first = next((n for n, row in enumerate(rows) if _has_address(row)), len(rows))
    # A title may itself hold a domain, so a named header counts even just below an address.
    named = [
        row
        for n, row in enumerate(rows[: first + 4])
        if _names_addresses(row, wanted)
        and not _has_address(row)
        and (n <= first or len(row.cells) > len(rows[first].cells))
    ]
    if named:
        return named[-1]
    above = [row for row in rows[:first] if not re.search(r"\w:/|@", "".join(row.cells))]
    if not above or first == len(rows):
        return None
    is_title = len(above[-1].cells) != len(rows[first].cells)
    return Row(above[-1].line, []) if is_title else above[-1]


def _named_column(wanted: str, names: list[str], rows: list[Row]) -> int:
    folded = [name.casefold() for name in names]
    if wanted.casefold() in folded:
        return folded.index(wanted.casefold())
    width = max(len(row.cells) for row in rows)
    if wanted.isdecimal() and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    choices = f"one of {_listed(names)}, or " if names else ""
    raise InputError(
        f"it has no column {wanted!r}. -a column takes {choices}a number from 1 to {width}"
    )


def _column(names: list[str], data: list[Row]) -> int:
    searched = (enumerate(row.cells[:_SEARCHED_COLUMNS]) for row in data)
    filled = Counter(n for cells in searched for n, cell in cells if _is_address(cell))
    named = [n for n, name in enumerate(names) if _is_address_header(name)]
    candidates = [n for n in named if filled[n]] or sorted(
        n for n in filled if filled[n] * 2 >= max(filled.values())
    )
    if not candidates and len(named) == 1:
        return named[0]
    if not candidates:
        raise InputError(
            "its first rows have no column of URLs or domains. If there is one, name it "
            "with -a column=NAME (or its number) and, if need be, -a delimiter"
        )
    if len(candidates) > 1 and not _same_sites(candidates, data):
        listed = _listed([names[n] if n < len(names) else str(n + 1) for n in candidates])
        raise InputError(
            f"several columns hold addresses ({listed}). Choose one with -a column=NAME "
            "(or its number)"
        )
    return max(candidates, key=lambda n: sum(len("".join(row.cells[n : n + 1])) for row in data))


def _listed(names: list[str]) -> str:
    return ", ".join(name[:100] for name in names[:MAX_COLUMNS])


def _same_sites(columns: list[int], data: list[Row]) -> bool:
    """Whether at most one column has paths and the others only repeat its domains."""
    with_paths = set()
    for row in data:
        cells = {n: clean(row.cells[n]) for n in columns if n < len(row.cells)}
        found = {n: parse_url(cell) for n, cell in cells.items() if _is_address(cell)}
        with_paths |= {n for n, address in found.items() if address.rest != "/"}
        if len(found) < len(columns) or len({a.site for a in found.values()}) > 1:
            return False
    return len(with_paths) <= 1


def _may_be_whole_urls(data: list[Row]) -> bool:
    split = [row.cells for row in data if len(row.cells) > 1]
    return all(_has_path(cells[0]) and not re.search(r"\s", "".join(cells)) for cells in split)


def _has_path(cell: str) -> bool:
    return not cell.rstrip().endswith("/") and bool(re.search(r"[^/:][/?].", cell.strip()))


def _is_address_header(name: str) -> bool:
    return bool(_ADDRESS_HEADER.fullmatch(re.sub(r"\(.*\)|[^a-z]", "", name[:200].lower())))


def _names_addresses(row: Row, wanted: str | None = None) -> bool:
    names = [clean(cell) for cell in row.cells]
    return any(_is_address_header(name) or name == wanted for name in names)


def _has_address(row: Row) -> bool:
    return any(map(_is_address, row.cells[:_SEARCHED_COLUMNS]))


def _is_address(cell: str) -> bool:
    """Whether a cell is clearly a URL or domain. Stricter than the reader: file names fail."""
    try:
        address = parse_url(clean(cell))
    except BadUrlError:
        return False
    name = address.hostname
    return not re.search(r"\t", clean(cell)) and (
        "://" in cell
        or is_ip_address(name)
        or name.endswith(_RESERVED_ENDINGS)
        or ("." in name and has_public_suffix(name))
    )
