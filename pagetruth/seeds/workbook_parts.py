"""Enforcing size limits on each part of a workbook, since openpyxl has none."""

import zipfile
from dataclasses import dataclass
from typing import IO, Any
from xml.parsers import expat

from pagetruth.records.errors import InputError
from pagetruth.seeds import limits
from pagetruth.seeds.limits import too_much

_NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
ROW, SHARED_STRING = f"{_NAMESPACE} row", f"{_NAMESPACE} si"
_CHUNK = 1 << 16
_MAX_NAMESPACE_LENGTH = 200
_END_TAG_BYTES = 32  # with the indentation after it


@dataclass
class _Totals:
    unpacked_bytes: int = 0
    kept_bytes: int = 0
    strings: int = 0
    other_bytes: int = 0
    other_elements: int = 0


class LimitedZipFile(zipfile.ZipFile):
    """A zip that checks each part as it is opened. Unopened ones, like pictures, are free."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._totals = _Totals()
        self._measured: set[tuple[str, str | None]] = set()
        self.piece: str | None = None
        """The XML element that openpyxl will stream from the next parts it opens."""

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        self._measure(name, None)
        with super().open(name) as part:
            return part.read(limits.MAX_OTHER_BYTES)

    def open(self, name: Any, *args: Any, **options: Any) -> IO[bytes]:
        if (name, self.piece) not in self._measured:
            self._measure(name, self.piece)
            self._measured.add((name, self.piece))
        return super().open(name)

    def _measure(self, name: str, piece: str | None) -> None:
        self._totals.unpacked_bytes += self.getinfo(name).file_size
        if self._totals.unpacked_bytes > limits.MAX_WORKBOOK_BYTES:
            raise too_much("unpacked, the workbook", limits.MAX_WORKBOOK_BYTES, "bytes")
        with super().open(name) as part:
            _LimitChecker(self._totals, piece).measure(part)


class _LimitChecker:
    """Checks one part against the limits. A piece is a row or a shared string."""

    def __init__(self, totals: _Totals, piece: str | None) -> None:
        self._totals = totals
        self._piece = piece
        self._is_inside = False
        self._mark = 0  # where the last piece began or ended
        self._elements = 0  # since the mark
        self._rows = 0
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.StartDoctypeDeclHandler = _refuse_doctype
        self._parser.StartNamespaceDeclHandler = _check_namespace

    def measure(self, part: IO[bytes]) -> None:
        while chunk := part.read(_CHUNK):
            self._parser.Parse(chunk)
            self._check(part.tell())
        self._count_other(part.tell())

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if self._is_inside or name != self._piece:
            self._elements += 1 + len(attributes) // 4  # four take the memory of an element
            return
        self._count_other(self._parser.CurrentByteIndex)
        self._is_inside = True
        self._rows += name == ROW
        self._totals.kept_bytes += sum(map(len, attributes.values())) + len(attributes)

    def _end(self, name: str) -> None:
        if name != self._piece or not self._is_inside:
            return
        position = self._parser.CurrentByteIndex
        if name == SHARED_STRING:
            self._totals.strings += 1
            self._totals.kept_bytes += position - self._mark
        self._is_inside, self._mark, self._elements = False, position, 0

    def _count_other(self, position: int) -> None:
        if self._elements or position - self._mark > _END_TAG_BYTES:
            self._totals.other_bytes += position - self._mark
            self._totals.other_elements += self._elements
        self._mark, self._elements = position, 0

    def _check(self, position: int) -> None:
        totals, since_mark = self._totals, position - self._mark
        unparsed = position - self._parser.CurrentByteIndex
        piece_bytes, piece_elements = (since_mark, self._elements) if self._is_inside else (0, 0)
        other_bytes = totals.other_bytes + since_mark - piece_bytes
        other_elements = totals.other_elements + self._elements - piece_elements
        piece, other = "a row or a cell", "beside its cells, the workbook"
        for what, amount, limit, unit in [
            (piece, piece_bytes, limits.MAX_PIECE_BYTES, "bytes"),
            (piece, piece_elements, limits.MAX_PIECE_ELEMENTS, "XML elements"),
            ("an XML tag", unparsed, limits.MAX_PIECE_BYTES, "bytes"),
            (other, other_bytes, limits.MAX_OTHER_BYTES, "bytes"),
            (other, other_elements, limits.MAX_OTHER_ELEMENTS, "XML elements"),
            ("a sheet", self._rows, limits.MAX_SHEET_ROWS, "rows"),
            ("the workbook", totals.strings, limits.MAX_SHARED_STRINGS, "shared strings"),
            ("the workbook", totals.kept_bytes, limits.MAX_KEPT_BYTES, "bytes of shared strings"),
        ]:
            if amount > limit:
                raise too_much(what, limit, unit)


def _check_namespace(_: str, uri: str | None) -> None:
    """Limit a namespace's length: the parser repeats it in every element's name."""
    if len(uri or "") > _MAX_NAMESPACE_LENGTH:
        raise too_much("an XML namespace", _MAX_NAMESPACE_LENGTH, "characters")


def _refuse_doctype(*_: object) -> None:
    raise InputError("the workbook declares XML entities, which can expand to any size")
