"""Reading one WARC record, whichever tool wrote it."""

import contextlib
import io
from typing import Any

import urllib3
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeadersParserException

from pagetruth.records.recording import MAX_BODY_BYTES, Headers

_LOADER = ArcWarcRecordLoader(verify_http=False, arc2warc=False)


class WarcRecord:
    """A parsed record, whose content may be truncated. Raises ValueError if not WARC."""

    def __init__(self, content: bytes) -> None:
        try:
            self._record: Any = _LOADER.parse_record_stream(
                io.BytesIO(content.lstrip()), known_format="warc"
            )
        except (ArchiveLoadFailed, AttributeError, EOFError, StatusAndHeadersParserException):
            raise ValueError("not a WARC record") from None
        self._head = self._record.http_headers
        self.kind: str = self._record.rec_type
        self.url = self.field("WARC-Target-URI")
        pairs = self._head.headers if self._head else []
        self.headers: Headers = [(name.lower(), value) for name, value in pairs]
        if self.kind == "resource":
            self.headers = [("content-type", self.field("Content-Type"))]

    def field(self, name: str) -> str:
        return str(self._record.rec_headers.get_header(name) or "")

    def header(self, name: str) -> str:
        return next((value for own, value in self.headers if own == name), "")

    @property
    def status(self) -> int:
        """The HTTP status, or 0 for a revisit record that has none of its own."""
        code = self._head.get_statuscode() if self._head else "200" if self.headers else ""
        return int(code) if code.isdecimal() and len(code) == 3 else 0

    @property
    def method(self) -> str:
        return str(self._head.protocol).upper() if self._head else "GET"

    def content(self) -> bytes:
        return bytes(self._record.raw_stream.read())

    def body(self, limit: int = MAX_BODY_BYTES) -> bytes:
        """The decoded body, cut one byte past `limit`. Tolerates stale encoding headers."""
        body = self.content()
        if "chunked" in self.header("transfer-encoding").lower():
            body = ChunkedDataReader(io.BytesIO(body)).read()
        if encoding := self.header("content-encoding"):
            with contextlib.suppress(urllib3.exceptions.HTTPError):
                headers = {"content-encoding": encoding}
                packed = urllib3.HTTPResponse(io.BytesIO(body), headers, preload_content=False)
                return packed.read(limit + 1) or body
        return body
