"""Detecting an archive file's format, and finding the WARC and HAR files in a zip."""

import contextlib
import functools
import gzip
import io
import json
import posixpath
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, cast

from pagetruth.archives.reading.frames import GZIP, HEAD_BYTES, inflate
from pagetruth.archives.reading.har import Attachments, har_records
from pagetruth.archives.reading.warc_indexer import WarcIndexer, timestamp
from pagetruth.records.recording import MAX_BODY_BYTES
from pagetruth.store.files.ranges import RangeReader

ARCHIVE_NAME = re.compile(r"(?i)\.(warc|har|wacz)(\.gz|\.zip|\.open|\.gz\.open)?$")
_ZIP = b"PK\x03\x04"
_LOCAL_HEADER = struct.Struct("<26xHH")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
_MAX_NESTING = 2
_MAX_PAGE_LINE = 10_000_000


def index_file(indexer: WarcIndexer, file: IO[bytes], size: int, beside: Attachments) -> None:
    _index(indexer, file, 0, size, beside, 0)
    # Damage may have destroyed records that list pages, so keep the guesses in that case.
    if indexer.has_page_list or not indexer.index.faults:
        indexer.index.drop_guessed_pages()


def leaves_its_folder(name: str) -> bool:
    return bool(re.match(r"[/\\]|\w:", name)) or ".." in re.split(r"[/\\]", name)


def _index(
    indexer: WarcIndexer, file: IO[bytes], start: int, end: int, beside: Attachments, depth: int
) -> None:
    window = _window(file, start, end)
    head = window.read(64)
    if head.startswith(_ZIP) and depth < _MAX_NESTING:
        _index_zip(indexer, file, start, end, depth)
    elif _is_json(head):
        window.seek(0)
        indexer.unpack(har_records(window, beside, indexer.index.add_fault))
    elif head.startswith(GZIP) and _is_json(_start_unpacked(file, start, end)):
        window.seek(0)
        har = cast(IO[bytes], gzip.GzipFile(fileobj=window))
        indexer.unpack(_with_value_errors(har_records(har, beside, indexer.index.add_fault)))
    else:
        indexer.scan(file, start, end)


def _index_zip(indexer: WarcIndexer, file: IO[bytes], start: int, end: int, depth: int) -> None:
    add_fault = indexer.index.add_fault
    try:
        package = zipfile.ZipFile(_window(file, start, end))
    except (*_ZIP_FAULTS, OSError, ValueError):
        add_fault("the package is damaged or cut off, so its pages are guessed from what is left")
        indexer.scan(file, start, end)  # a WACZ holds its WARC files as they are
        return
    for member in package.infolist():
        name = member.filename
        try:
            if leaves_its_folder(name):
                add_fault(f"{name[:300]} leaves the package, and is refused")
            elif re.fullmatch(r"pages/[^/]*\.jsonl", name):
                _index_page_list(indexer, package.open(member))
            elif ARCHIVE_NAME.search(name) and not posixpath.basename(name).startswith("._"):
                beside = functools.partial(_attachment, package, posixpath.dirname(name))
                if member.compress_type == zipfile.ZIP_STORED and not member.flag_bits & 1:
                    own = _data_offset(file, start + member.header_offset)
                    _index(indexer, file, own, min(end, own + member.file_size), beside, depth + 1)
                else:
                    _index_packed_member(indexer, name, package.open(member), beside)
        except (*_ZIP_FAULTS, OSError, struct.error) as error:
            add_fault(f"{name[:300]} cannot be read: {error}")


def _index_packed_member(
    indexer: WarcIndexer, name: str, member: IO[bytes], beside: Attachments
) -> None:
    if name.lower().endswith(".har"):
        parts = har_records(member, beside, indexer.index.add_fault)
    else:
        parts = iter(functools.partial(member.read, HEAD_BYTES), b"")
    indexer.unpack(_with_value_errors(parts))


def _index_page_list(indexer: WarcIndexer, lines: IO[bytes]) -> None:
    while line := lines.readline(_MAX_PAGE_LINE):
        if len(line) >= _MAX_PAGE_LINE:
            raise zipfile.BadZipFile(f"a line is longer than {_MAX_PAGE_LINE:,} bytes")
        with contextlib.suppress(KeyError, RecursionError, TypeError, ValueError):
            page = json.loads(line)
            indexer.add_page(str(page["url"]), timestamp(page.get("ts")), True)
    indexer.has_page_list = True


def _attachment(package: zipfile.ZipFile, folder: str, name: str) -> bytes:
    if leaves_its_folder(name):
        raise ValueError("its content's path leaves the package, and is refused")
    try:
        return package.open(posixpath.join(folder, name)).read(MAX_BODY_BYTES + 1)
    except (*_ZIP_FAULTS, KeyError):
        raise ValueError("its content is missing or damaged") from None


def _with_value_errors(parts: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield from parts
    except (zipfile.BadZipFile, gzip.BadGzipFile) as error:
        raise ValueError(str(error)) from None


def _is_json(head: bytes) -> bool:
    return head.decode(json.detect_encoding(head), "replace").lstrip().startswith("{")


def _start_unpacked(file: IO[bytes], start: int, end: int) -> bytes:
    with contextlib.suppress(zlib.error):
        return next(inflate(file, start, end))[:64]
    return b""


def _data_offset(file: IO[bytes], header: int) -> int:
    file.seek(header)
    return header + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size)))


def _window(file: IO[bytes], start: int, end: int) -> IO[bytes]:
    def read(first: int, last: int) -> bytes:
        file.seek(start + first)
        return file.read(last - first)

    return io.BufferedReader(RangeReader(end - start, read))
