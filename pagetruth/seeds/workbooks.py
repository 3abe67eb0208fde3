"""Reading the rows of an .xlsx file."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import IO, Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet

from pagetruth.records.errors import InputError
from pagetruth.seeds import limits
from pagetruth.seeds.choosing import choose
from pagetruth.seeds.limits import too_much
from pagetruth.seeds.workbook_parts import ROW, SHARED_STRING, LimitedZipFile


def sheet_rows(file: IO[bytes], wanted: str | None) -> Iterator[list[str]]:
    sheets: dict[str, Any] = {}
    for sheet in _sheets(file):
        sheet.reset_dimensions()  # many programs state a wrong size
        if (wanted or sheet.sheet_state == "visible") and any(map(any, _rows(sheet))):
            sheets[sheet.title] = sheet
    yield from _rows(sheets[choose(list(sheets), wanted, "sheet")])


class _Reader(ExcelReader):
    """Reads only what the cells' values depend on, and only within the limits."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, read_only=True, data_only=True, keep_links=False)
        self.archive = self._measured = LimitedZipFile(file)

    def read(self) -> None:
        self.read_manifest()
        self._measured.piece = SHARED_STRING
        self.read_strings()
        self.read_workbook()
        apply_stylesheet(self.archive, self.wb)  # tells dates from numbers
        self._measured.piece = ROW
        self.read_worksheets()

    def read_chartsheet(self, sheet: Any, rel: Any) -> None:
        pass


def _sheets(file: IO[bytes]) -> list[Any]:
    with _as_damage("the workbook"), warnings.catch_warnings(action="ignore"):  # about styles
        reader = _Reader(file)
        reader.read()
    return list(reader.wb.worksheets)


def _rows(sheet: Any) -> Iterator[list[str]]:
    values, total = sheet.iter_rows(values_only=True), 0
    for number in range(1, limits.MAX_SHEET_ROWS + 2):
        with _as_damage(f"row {number} of the sheet {sheet.title[:100]}"):
            row = next(values, None)
        if row is None:
            return
        cells = ["" if cell is None else str(cell) for cell in row]
        # A small file can use one long shared string in every cell.
        length = len(cells) + sum(map(len, cells))
        if length > limits.MAX_LINE_LENGTH:
            raise too_much(f"row {number}", limits.MAX_LINE_LENGTH, "characters")
        if (total := total + length) > limits.MAX_SHEET_CHARACTERS:
            raise too_much("a sheet", limits.MAX_SHEET_CHARACTERS, "characters")
        yield cells
    raise too_much("a sheet", limits.MAX_SHEET_ROWS, "rows")


@contextlib.contextmanager
def _as_damage(place: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for content that it cannot read
        cause = str(error.__cause__ or error)[:200]
        raise InputError(f"{place} is damaged ({cause}). Mend it, or save it as .csv") from error
