"""Getting from a file's bytes to lines of text or a spreadsheet's rows, as a stream."""

import codecs
import gzip
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any, cast
from xml.etree.ElementTree import ParseError

from crawler.seeds.options import SeedOptions
from pagestore.errors import InputError

MAX_LINE_LENGTH = 1_000_000
DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, ParseError)
"""What reading a damaged file can raise."""

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF": "a PDF",
    b"PAR1": "a Parquet file",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
}
_MAX_NESTING = 3


@dataclass
class Text:
    lines: Iterator[str]


@dataclass
class Sheet:
    rows: Iterator[list[str]]


def unpack(file: IO[bytes], options: SeedOptions, nesting: int = 0) -> Text | Sheet:
    """The kind of file is told from its first bytes, because names mislead."""
    head = file.read(4096)
    file.seek(0)
    if nesting > _MAX_NESTING:
        raise InputError(f"it has more than {_MAX_NESTING} archives inside one another")
    if head.startswith(b"\x1f\x8b"):
        return unpack(cast(IO[bytes], gzip.GzipFile(fileobj=file)), options, nesting + 1)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        archive = zipfile.ZipFile(file)
        if "xl/workbook.xml" in archive.namelist():
            return Sheet(_sheet_rows(file, options.sheet))
        return unpack(_open_member(archive, options.member), options, nesting + 1)
    return Text(_lines(file, options.encoding or _encoding(head)))


def _open_member(archive: zipfile.ZipFile, wanted: str | None) -> IO[bytes]:
    paths = [PurePosixPath(info.filename) for info in archive.infolist() if not info.is_dir()]
    if PurePosixPath("mimetype") in paths:
        raise InputError("it is an OpenDocument file. Save it as .csv or .xlsx")
    files = [p for p in paths if not p.name.startswith(".") and "__MACOSX" not in p.parts]
    lists = [p for p in files if not re.match(r"readme|licen[cs]e", p.name, re.IGNORECASE)]
    name = _choose([str(p) for p in (files if wanted else lists)], wanted, "member")
    if archive.getinfo(name).flag_bits & 1:
        raise InputError("the archive has a password. Unpack it first")
    return archive.open(name)


def _sheet_rows(file: IO[bytes], wanted: str | None) -> Iterator[list[str]]:
    import openpyxl  # slow to import

    with warnings.catch_warnings(action="ignore"):  # about styles and other parts not read here
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    sheets: dict[str, Any] = {}
    for sheet in workbook.worksheets:
        cast(Any, sheet).reset_dimensions()  # many programs state a wrong size
        filled = any(any(row) for row in sheet.iter_rows(values_only=True))
        if filled and (wanted or sheet.sheet_state == "visible"):
            sheets[sheet.title] = sheet
    for row in sheets[_choose(list(sheets), wanted, "sheet")].iter_rows(values_only=True):
        yield ["" if cell is None else str(cell) for cell in row]


def _choose(names: list[str], wanted: str | None, argument: str) -> str:
    listed = ", ".join(names[:20])
    if not names:
        raise InputError("it is empty")
    if wanted and wanted not in names:
        raise InputError(f"it has no {argument} {wanted!r}, only: {listed}")
    if not wanted and len(names) > 1:
        raise InputError(
            f"it has {len(names)} {argument}s ({listed}). Choose one with -a {argument}=NAME"
        )
    return wanted or names[0]


def _encoding(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    for magic, kind in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise InputError(f"it is {kind}. Save it as .csv, .txt or .xlsx")
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 > min(even, odd) * 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    if head.rstrip(b"\0").count(0) > 4:
        raise InputError("it is not text. Save it as .csv, .txt or .xlsx")
    return "utf-8"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252-fallback", _as_windows_1252)


def _lines(file: IO[bytes], encoding: str) -> Iterator[str]:
    # Falling back byte by byte also reads a file whose first accent comes after a million rows.
    errors = "windows-1252-fallback" if encoding == "utf-8" else "replace"
    try:
        text = io.TextIOWrapper(file, encoding=encoding, errors=errors)
    except LookupError:
        raise InputError(f"-a encoding={encoding} names no known text encoding") from None
    while line := text.readline(MAX_LINE_LENGTH):
        rest = line
        while len(rest) == MAX_LINE_LENGTH and not rest.endswith("\n"):
            rest = text.readline(MAX_LINE_LENGTH)
        yield line.rstrip("\n").lstrip("\ufeff")
