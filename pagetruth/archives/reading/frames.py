"""Splitting a WARC file into records, skipping over damaged bytes.

warcio parses each record. Its own iterator would stop at the first error or bad checksum.
"""

import contextlib
import re
import zlib
from collections.abc import Iterator
from enum import Enum, auto
from typing import IO, NamedTuple

from pagetruth.records.recording import MAX_BODY_BYTES

GZIP = b"\x1f\x8b\x08"
HEAD_BYTES = 1 << 18
MAX_RECORD_BYTES = MAX_BODY_BYTES + HEAD_BYTES
_CHUNK = 1 << 14
_SLACK = 16
_START = re.compile(rb"\x1f\x8b\x08|WARC/[01]\.\d+\r?\n")
_FIELDS = re.compile(rb"\s*WARC/[01]\.\d+\r?\n(?:[^\r\n]+\r?\n)+\r?\n")
_LENGTH = re.compile(rb"(?im)^content-length:\s*(\d{1,18})")


class Condition(Enum):
    WHOLE = auto()
    DAMAGED = auto()
    TOO_LARGE = auto()
    BUNDLE = auto()
    """Several records in one gzip member, so none can be reached by seeking."""


class Frame(NamedTuple):
    offset: int
    length: int
    head: bytes
    """The record's first bytes, decompressed. Empty if these bytes hold no record."""
    condition: Condition


def frames(file: IO[bytes], start: int, end: int) -> Iterator[Frame]:
    place, covered = start, start
    while (offset := _next_start(file, place, end)) < end:
        file.seek(offset)
        read = _packed_frame if file.read(len(GZIP)) == GZIP else _plain_frame
        place = offset + 1
        if frame := read(file, offset, end):
            if offset - covered > _SLACK:
                yield Frame(covered, offset - covered, b"", Condition.DAMAGED)
            yield frame
            place = max(place, offset + frame.length)
            if frame.condition is Condition.BUNDLE:  # the caller has read to its end
                place = max(place, file.tell())
            covered = place if frame.length else end
    if end - covered > _SLACK:
        yield Frame(covered, end - covered, b"", Condition.DAMAGED)


def inflate(file: IO[bytes], offset: int, end: int) -> Iterator[bytes]:
    """Decompress one gzip member, leaving the file just past it. Raises zlib.error."""
    file.seek(offset)
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    while not unpacker.eof:
        data = unpacker.unconsumed_tail or file.read(min(_CHUNK, end - file.tell()))
        part = unpacker.decompress(data, HEAD_BYTES)
        if not (data or part):
            raise zlib.error("it breaks off")
        yield part
    file.seek(-len(unpacker.unused_data), 1)


def read_frame(file: IO[bytes], offset: int, length: int) -> bytes:
    """Read and decompress one record. Raises zlib.error."""
    file.seek(offset)
    data = file.read(min(length, MAX_RECORD_BYTES * 2))
    if not data.startswith(GZIP):
        return data
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    record = unpacker.decompress(data, MAX_RECORD_BYTES + _SLACK * 2)
    if not unpacker.eof:
        raise zlib.error("it breaks off")
    return record


def _next_start(file: IO[bytes], place: int, end: int) -> int:
    size = _SLACK * 4
    while place < end:
        file.seek(place)
        if found := _START.search(file.read(size + _SLACK)):
            return place + found.start()
        place, size = place + size, min(size * 8, HEAD_BYTES)
    return end


def _declared_size(head: bytes) -> int | None:
    fields = _FIELDS.match(head)
    length = fields and _LENGTH.search(fields[0])
    return fields.end() + int(length[1]) if fields and length else None


def _packed_frame(file: IO[bytes], offset: int, end: int) -> Frame | None:
    head, size, declared = b"", 0, None
    with contextlib.suppress(zlib.error):
        for part in inflate(file, offset, end):
            head, size = head + part[: HEAD_BYTES - len(head)], size + len(part)
            if not (declared := declared or _declared_size(head)):
                if size >= HEAD_BYTES:
                    return None
            elif declared > MAX_RECORD_BYTES:
                return Frame(offset, 0, head, Condition.TOO_LARGE)
            elif size > declared + HEAD_BYTES or _FIELDS.match(head, declared):
                return Frame(offset, 0, head, Condition.BUNDLE)
        if declared and size >= declared:
            return Frame(offset, file.tell() - offset, head, Condition.WHOLE)
    return Frame(offset, 0, head, Condition.DAMAGED) if declared else None


def _plain_frame(file: IO[bytes], offset: int, end: int) -> Frame | None:
    file.seek(offset)
    if not (size := _declared_size(head := file.read(_CHUNK * 4))):
        return None
    head = head[:size] + file.read(max(0, min(size, HEAD_BYTES) - len(head)))
    if offset + size <= end:
        file.seek(offset + size)
        tail = file.read(min(_SLACK, end - offset - size))
        if tail.startswith(b"\r\n\r\n") or b"WARC/".startswith(tail.lstrip()[:5]):
            condition = Condition.TOO_LARGE if size > MAX_RECORD_BYTES else Condition.WHOLE
            return Frame(offset, size, head, condition)
    return Frame(offset, 0, head, Condition.DAMAGED)
