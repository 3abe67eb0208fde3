"""Building WARC records, and parsing the files that Pagetruth itself wrote."""

import gzip
import hashlib
import http.client
import io
import re
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from isal import igzip
from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from pagetruth.records.errors import DamagedCaptureError, StorageError
from pagetruth.records.recording import ARCHIVE_FORMAT, Exchange, PageNotes
from pagetruth.records.version import __version__

NOTES_TYPE = "application/vnd.pagetruth.page+json"
_SAME_PAYLOAD = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
_ID = re.compile(rb"\nWARC-Record-ID: (\S+)")
_PACKED_ALREADY = ("image/png", "image/jpeg", "image/webp", "image/avif", "font/woff", "video/")


class Original(NamedTuple):
    """The response that holds a revisit's body."""

    url: str
    time: datetime


class StoredExchange(NamedTuple):
    exchange: Exchange
    digest: str | None
    """The body's SHA-256, if the body is stored in another record."""


def digest_of(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def info_record() -> bytes:
    fields = f"software: Pagetruth/{__version__}\r\nformat: WARC File Format 1.1\r\n"
    kind = {"Content-Type": "application/warc-fields"}
    return packed(_record("warcinfo", "", datetime.now(UTC), fields.encode(), fields=kind))


def notes_record(notes: PageNotes) -> bytes:
    content, kind = msgspec.json.encode(notes), {"Content-Type": NOTES_TYPE}
    return packed(_record("metadata", notes.url, notes.started_at, content, fields=kind))


def response_record(exchange: Exchange, digest: str | None = None) -> bytes:
    fields = _fields(exchange, digest or digest_of(exchange.body))
    head = _head(exchange, len(exchange.body))
    return _record("response", exchange.url, exchange.time, exchange.body, head, fields)


def revisit_record(exchange: Exchange, digest: str, original: Original | None = None) -> bytes:
    fields = _fields(exchange, digest) | {"WARC-Profile": _SAME_PAYLOAD}
    if original:
        fields["WARC-Refers-To-Target-URI"] = original.url
        fields["WARC-Refers-To-Date"] = _date(original.time)
    return _record("revisit", exchange.url, exchange.time, b"", _head(exchange), fields)


def request_record(exchange: Exchange, response: bytes) -> bytes:
    """The request record to write after `response`. Empty for a plain GET."""
    if exchange.method == "GET" and not exchange.request_headers:
        return b""
    path = "/" + "".join(exchange.url.split("/", 3)[3:])
    line = f"{exchange.method} {path} HTTP/1.1"
    length = [("content-length", str(len(exchange.posted)))] if exchange.posted else []
    head = StatusAndHeaders(line, [*exchange.request_headers, *length], is_http_request=True)
    fields = {"WARC-Concurrent-To": found[1].decode()} if (found := _ID.search(response)) else {}
    return _record("request", exchange.url, exchange.time, exchange.posted, head, fields)


def packed(record: bytes, content_type: str = "") -> bytes:
    """Compress a record as its own gzip member, so that a reader can seek to it."""
    if content_type.startswith(_PACKED_ALREADY):
        return gzip.compress(record, 0, mtime=0)
    return igzip.compress(record, mtime=0) if record else b""  # four times as fast as zlib


def read_own(file: bytes) -> tuple[list[StoredExchange], PageNotes | None]:
    try:
        found = list(_read(gzip.decompress(file)))
    except (ArchiveLoadFailed, AttributeError, EOFError, OSError, ValueError, zlib.error) as error:
        raise DamagedCaptureError("The archive is damaged.") from error
    notes = next((part for part in found if isinstance(part, PageNotes)), None)
    return [part for part in found if isinstance(part, StoredExchange)], notes


def decode_notes(content: bytes) -> PageNotes:
    notes = msgspec.json.decode(content, type=PageNotes)
    if notes.format > ARCHIVE_FORMAT:
        raise StorageError(
            f"The archive has format {notes.format}, and this version reads up to "
            f"{ARCHIVE_FORMAT}. Upgrade Pagetruth."
        )
    return notes


def _read(records: bytes) -> Iterator[StoredExchange | PageNotes]:
    exchange = None
    for record in WARCIterator(io.BytesIO(records)):
        field, head, content = record.rec_headers.get_header, record.http_headers, record.raw_stream
        if record.content_type == NOTES_TYPE:
            yield decode_notes(content.read())
        elif record.rec_type == "request" and exchange:
            exchange.method, exchange.posted = head.protocol, content.read()
            exchange.request_headers = [p for p in head.headers if p[0] != "content-length"]
        elif record.rec_type in {"response", "revisit"}:
            exchange = Exchange(
                url=field("WARC-Target-URI"),
                time=datetime.fromisoformat(field("WARC-Date")),
                status=int(head.get_statuscode()),
                headers=[pair for pair in head.headers if pair[0] != "content-length"],
                body=content.read(),
                is_truncated=bool(field("WARC-Truncated")),
            )
            digest = field("WARC-Payload-Digest").removeprefix("sha256:")
            yield StoredExchange(exchange, digest if record.rec_type == "revisit" else None)


def _fields(exchange: Exchange, digest: str) -> dict[str, str]:
    truncation = {"WARC-Truncated": "time"} if exchange.is_truncated else {}
    return {"WARC-Payload-Digest": f"sha256:{digest}", **truncation}


def _head(exchange: Exchange, length: int | None = None) -> StatusAndHeaders:
    headers = [(name, line) for name, text in exchange.headers for line in text.splitlines()]
    headers += [] if length is None else [("content-length", str(length))]
    line = f"{exchange.status} {http.client.responses.get(exchange.status, 'Unknown')}"
    return StatusAndHeaders(line, headers, protocol="HTTP/1.1")


def _record(
    kind: str,
    url: str,
    time: datetime,
    content: bytes,
    head: StatusAndHeaders | None = None,
    fields: dict[str, str] | None = None,
) -> bytes:
    writer, own = BufferWARCWriter(gzip=False, warc_version="1.1"), dict(fields or {})
    record = writer.create_warc_record(
        url,
        kind,
        io.BytesIO(content),
        len(content),
        warc_content_type=own.pop("Content-Type", ""),
        warc_headers_dict={"WARC-Date": _date(time), **own},
        http_headers=head,
    )
    writer.write_record(record)
    return bytes(writer.get_contents())


def _date(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
