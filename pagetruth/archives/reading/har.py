"""Turning a HAR file into WARC records, one entry at a time."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

import ijson
import msgspec

from pagetruth.archives.reading import har_text
from pagetruth.archives.reading.logins import login_headers
from pagetruth.archives.reading.warc_indexer import TOO_LARGE, timestamp
from pagetruth.archives.writing import warc
from pagetruth.records.recording import (
    MAX_BODY_BYTES,
    MAX_POSTED_BYTES,
    Exchange,
    Headers,
    without_transport,
)

Attachments = Callable[[str], bytes]
"""Reads a file next to the HAR, at most one byte past the size limit. Raises ValueError."""

_MAX_ENTRY_BYTES = MAX_BODY_BYTES * 2
_FIREFOX_LIMIT = 1 << 20
_KEPT_HEADERS = {"accept", "accept-language", "referer", "sec-fetch-dest", "x-requested-with"}
_TOKEN = re.compile(r"[\w-]+", re.ASCII)


class _Header(msgspec.Struct):
    name: str
    value: str | None = None


class _Content(msgspec.Struct, rename="camel"):
    text: str | None = None
    encoding: str | None = None
    mime_type: str | None = None
    size: float | None = None
    file: str | None = msgspec.field(default=None, name="_file")


class _Request(msgspec.Struct, rename="camel"):
    url: str
    method: str = "GET"
    headers: list[_Header] = []
    post_data: _Content | None = None


class _Response(msgspec.Struct):
    status: int = 0
    headers: list[_Header] = []
    content: _Content | None = None
    redirect: str | None = msgspec.field(default=None, name="redirectURL")


class _Entry(msgspec.Struct, rename="camel"):
    request: _Request
    response: _Response
    started_date_time: str | None = None
    pageref: str | None = None
    frame: str | None = msgspec.field(default=None, name="_frameref")
    kind: str | None = msgspec.field(default=None, name="_resourceType")


@dataclass
class _Tab:
    main_frame: str | None
    charset: str = ""
    """The charset most recently declared by a document."""


class _Utf8Reader:
    """Reads the file as UTF-8, and limits each entry's size: the parser holds it in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        self._reader = codecs.getreader(encoding)(file, "replace")
        self.in_entry = 0

    def read(self, size: int) -> bytes:
        part = self._reader.read(size, size).encode() if size else b""
        self.in_entry += len(part)
        if self.in_entry > _MAX_ENTRY_BYTES:
            raise ValueError(f"an entry {TOO_LARGE}")
        return part


def har_records(
    file: IO[bytes], attachments: Attachments, add_fault: Callable[[str], None]
) -> Iterator[bytes]:
    """Yield WARC records for each entry. Raises ValueError if the JSON is truncated."""
    text, tabs = _Utf8Reader(file), dict[str | None, _Tab]()
    try:
        found = ijson.items(text, "log.entries.item", use_float=True, buf_size=1 << 20)
        for number, fields in enumerate(found, 1):
            text.in_entry, name = 0, f"entry {number:,}"
            try:
                entry = msgspec.convert(fields, _Entry, strict=False)
                name += f" for {entry.request.url[:300]}"
                tab = tabs.setdefault(entry.pageref, _Tab(entry.frame))
                if exchange := _exchange(entry, tab, attachments):
                    response = warc.response_record(exchange)
                    yield response + warc.request_record(exchange, response)
            except ValueError as error:
                add_fault(f"{name}: {error}")
    except ijson.JSONError:
        raise ValueError("its JSON is damaged or cut off") from None


def _exchange(entry: _Entry, tab: _Tab, attachments: Attachments) -> Exchange | None:
    request, response, content = entry.request, entry.response, entry.response.content or _Content()
    if not (re.fullmatch(r"https?://[^\r\n]+", request.url) and response.status < 600):
        return None
    time = datetime.fromtimestamp(timestamp(entry.started_date_time) or 0, UTC)
    if response.status < 200:  # browsers write 0 or -1 for a request that failed
        return Exchange(url=request.url, time=time, status=0, headers=[])
    if not _TOKEN.fullmatch(request.method):
        raise ValueError(f"{request.method[:20]!r} is no HTTP method")
    body, headers = _body(content, attachments), without_transport(_pairs(response.headers))
    kind = dict(headers).get("content-type") or content.mime_type or ""
    is_framed = tab.main_frame != entry.frame
    if response.status == 200 and not body and (content.size or 0) > 0:
        if "html" in kind:
            raise ValueError("it was saved without its content")
        return None
    if _FIREFOX_LIMIT in {len(body), len(content.text or "")} and (content.size or 0) > len(body):
        raise ValueError("the browser saved only its first 1 MB")
    if entry.kind in {"fetch", "xhr"}:
        body = har_text.as_fetched(body, kind)
    elif "html" in kind and not is_framed:
        tab.charset = har_text.declared_charset(body, kind) or tab.charset
    kind = har_text.with_true_charset(body, kind, tab.charset)
    own = {"content-type": kind, "location": dict(headers).get("location") or response.redirect}
    asked = {name: value for name, value in _pairs(request.headers) if name in _KEPT_HEADERS}
    asked |= login_headers(_pairs(request.headers))
    if entry.kind not in {None, "document"}:
        asked.setdefault("sec-fetch-dest", "empty")
    elif entry.frame:
        is_document = entry.kind or "html" in asked.get("accept", "html")
        asked.setdefault(
            "sec-fetch-dest", "document" if is_document and not is_framed else "iframe"
        )
    return Exchange(
        url=request.url,
        time=time,
        method=request.method,
        request_headers=[(name, " ".join(value.split())) for name, value in asked.items()],
        posted=_body(request.post_data or _Content(), attachments)[:MAX_POSTED_BYTES],
        status=200 if response.status == 304 and body else response.status,
        headers=[p for p in headers if p[0] not in own] + [(n, v) for n, v in own.items() if v],
        body=body,
    )


def _pairs(headers: list[_Header]) -> Headers:
    return [(h.name.lower(), h.value or "") for h in headers if _TOKEN.fullmatch(h.name)]


def _body(content: _Content, attachments: Attachments) -> bytes:
    if content.file:
        body = attachments(content.file)
    elif content.encoding == "base64":
        body = har_text.from_base64(content.text or "", content.mime_type or "", content.size)
    else:
        body = (content.text or "").encode(errors="replace")
    if len(body) > MAX_BODY_BYTES:
        raise ValueError(f"it {TOO_LARGE}")
    return body
