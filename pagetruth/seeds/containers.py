"""Unpacking a seed file into a stream of text lines or spreadsheet rows."""

import bz2
import copy
import gzip
import io
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, cast

from pagetruth.records.errors import InputError
from pagetruth.seeds import limits
from pagetruth.seeds.choosing import choose
from pagetruth.seeds.encoding import OR_WINDOWS_1252, EncodingSample
from pagetruth.seeds.limits import MAX_LINE_LENGTH, too_much
from pagetruth.seeds.options import SeedOptions
from pagetruth.seeds.rows import first_lines

DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    NotImplementedError,
)
"""The exceptions that reading a damaged file can raise."""

_GZIP, _ZIP, _ZIP_ENTRY = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06"), b"PK\x01\x02"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF": "a PDF",
    b"PAR1": "a Parquet file",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
}
# For these methods, zipfile decompresses all that it has read, with no size limit.
_UNBOUNDED = (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_HIDDEN = re.compile(r"(^|/)(__MACOSX/|\.[^/]*$)")
_NO_LIST = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_START, _CHUNK = 4096, 1 << 20


@dataclass
class Text:
    lines: Iterator[str]
    head: list[str] = field(default_factory=list)
    """The first lines that are neither blank nor comments."""
    encoding: str = "utf-8"
    line_count: int = 0

    @property
    def is_legacy(self) -> bool:
        """Whether it is in a legacy encoding, which detection cannot identify for certain."""
        return not self.encoding.startswith(("utf", "ascii"))


@dataclass
class Sheet:
    rows: Iterator[list[str]]


def unpack(file: IO[bytes], options: SeedOptions, nesting: int = 0) -> Text | Sheet:
    """Open a file by its first bytes and not its name, which may mislead."""
    start = file.read(8)
    file.seek(0)
    if nesting > limits.MAX_NESTING:
        raise too_much("it", limits.MAX_NESTING, "archives inside one another")
    if nesting and start.startswith((_GZIP, *_ZIP)):
        for _ in _chunks(file, limits.MAX_INNER_ARCHIVE_BYTES):
            pass
    if start.startswith(_GZIP):
        unpacked = gzip.GzipFile(fileobj=file, mode="rb")
        return unpack(cast(IO[bytes], unpacked), options, nesting + 1)
    if start.startswith(_ZIP):
        archive = _open_zip(file)
        if "xl/workbook.xml" in archive.namelist():
            from pagetruth.seeds.workbooks import sheet_rows  # openpyxl is slow to import

            if any(member.compress_type in _UNBOUNDED for member in archive.infolist()):
                raise InputError("the workbook is not compressed with deflate. Save it again")
            return Sheet(sheet_rows(file, options.sheet))
        return unpack(_open_member(archive, options.member), options, nesting + 1)
    for magic, kind in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise InputError(f"it is {kind}. Save it as .csv, .txt or .xlsx")
    return _open_text(file, options.encoding, limits.MAX_UNPACKED_BYTES if nesting else None)


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    # Counted first, because opening holds every entry in memory.
    if sum(chunk.count(_ZIP_ENTRY) for chunk in _chunks(file)) > limits.MAX_MEMBERS:
        raise too_much("the archive", limits.MAX_MEMBERS, "files")
    archive = zipfile.ZipFile(file)
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise InputError("the archive has a password. Unpack it first")
    return archive


def _open_member(archive: zipfile.ZipFile, wanted: str | None) -> IO[bytes]:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    if "mimetype" in names:
        raise InputError("it is an OpenDocument file. Save it as .csv or .xlsx")
    files = [name for name in names if not _HIDDEN.search(name)]
    lists = [name for name in files if not _NO_LIST.match(name.rpartition("/")[2])]
    name = choose(files if wanted else lists, wanted, "member")
    member = copy.copy(archive.getinfo(name))
    if member.file_size > limits.MAX_UNPACKED_BYTES:
        raise _too_large(limits.MAX_UNPACKED_BYTES)
    if member.compress_type not in _UNBOUNDED:
        return archive.open(member)
    size = member.file_size
    if member.compress_type == zipfile.ZIP_BZIP2:
        # Handed to bz2 as it is stored. That format has a checksum of its own.
        member.compress_type, member.file_size = zipfile.ZIP_STORED, member.compress_size
        del member.CRC
        return _copy(cast(IO[bytes], bz2.BZ2File(archive.open(member))), size)
    return _copy(archive.open(member), size)


def _copy(source: IO[bytes], size: int) -> IO[bytes]:
    """Copy to a temporary file, in reads so small that LZMA expands none past 30 MB."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    while file.tell() < size and (chunk := source.read(_START)):
        file.write(chunk)
    file.seek(0)
    return file


def _open_text(file: IO[bytes], encoding: str | None, most_bytes: int | None) -> Text:
    """Scan the whole file first, so that an oversized one is refused before rows are queued."""
    sample, line_count = EncodingSample(file.read(_START)), 0
    file.seek(0)
    for chunk in _chunks(file, most_bytes):
        sample.add(chunk)
        line_count += max(chunk.count(b"\n"), chunk.count(b"\r"))
        if line_count > limits.MAX_LINES:
            raise too_much("it", limits.MAX_LINES, "lines")
    may_be_joined = not encoding
    encoding = encoding or sample.encoding()
    may_be_joined &= encoding in {"utf-8", "utf-8-sig", "windows-1252"}
    codec, errors = ("utf-8", OR_WINDOWS_1252) if may_be_joined else (encoding, "replace")
    try:
        text = io.TextIOWrapper(file, encoding=codec, errors=errors)
    except LookupError:
        raise InputError(f"-a encoding={encoding} names no known text encoding") from None
    if text.read(_START).rstrip("\0").count("\0") > 4:
        raise InputError(f"it is not text in {encoding}. Save it as .csv, .txt or .xlsx")
    head = first_lines(_lines(text))
    return Text(_lines(text), head, encoding, line_count)


def _chunks(file: IO[bytes], most_bytes: int | None = None) -> Iterator[bytes]:
    """Yield the file in chunks, then rewind it."""
    while chunk := file.read(_CHUNK):
        if most_bytes and file.tell() > most_bytes:
            raise _too_large(most_bytes)
        yield chunk
    file.seek(0)


def _too_large(limit: int) -> InputError:
    return InputError(f"it unpacks to more than {limit:,} bytes. Unpack it first")


def _lines(text: IO[str]) -> Iterator[str]:
    text.seek(0)
    while line := text.readline(MAX_LINE_LENGTH):
        rest = line
        while len(rest) == MAX_LINE_LENGTH and not rest.endswith("\n"):
            rest = text.readline(MAX_LINE_LENGTH)
        yield line.rstrip("\n").lstrip("\ufeff")
