"""Indexing the records of a WARC file."""

import contextlib
import zlib
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import IO

import msgspec

from pagetruth.archives.reading.frames import Condition, Frame, frames, inflate, read_frame
from pagetruth.archives.reading.index import Entry, FileIndex, Page, Problem
from pagetruth.archives.reading.logins import evidence_in
from pagetruth.archives.reading.matching import Address, key_of
from pagetruth.archives.reading.page_finder import PageFinder
from pagetruth.archives.reading.warc_record import WarcRecord
from pagetruth.archives.writing.warc import NOTES_TYPE, decode_notes
from pagetruth.net.urls import BadUrlError, parse_url
from pagetruth.records.recording import MAX_BODY_BYTES, MAX_POSTED_BYTES

TOO_LARGE = f"is larger than {MAX_BODY_BYTES // 10**6} MB, and is refused"
MAX_RATIO = 100
"""The compression ratio allowed, beyond a free allowance of twice MAX_BODY_BYTES."""
_PAGE_INFO = "urn:pageinfo:"
_PROBLEMS = {Condition.DAMAGED: Problem.DAMAGED, Condition.TOO_LARGE: Problem.TOO_LARGE}


class _Outcome(msgspec.Struct):
    error: str | None = None


class _PageInfo(msgspec.Struct):
    """Browsertrix's list of a page's requests."""

    urls: dict[str, _Outcome] = {}


class WarcIndexer:
    """Indexes one file of `size` bytes. Records that are not seekable are written to `copy`."""

    def __init__(self, index: FileIndex, copy: IO[bytes], size: int) -> None:
        self.index = index
        self.records = 0
        self.has_page_list = False
        self._copy = copy
        self._pages = PageFinder()
        self._room = MAX_BODY_BYTES * 2 + size * MAX_RATIO
        self._request: WarcRecord | None = None
        self._response: tuple[Entry, WarcRecord] | None = None

    def scan(self, file: IO[bytes], start: int, end: int) -> None:
        for frame in frames(file, start, end):
            if frame.condition is Condition.BUNDLE and file is not self._copy:
                self.unpack(inflate(file, frame.offset, end))
                continue
            try:
                self._take(file, frame)
            except (ValueError, zlib.error):
                self.index.add_fault(f"the bytes from {frame.offset:,} on hold no readable record")
        self._add_pair()

    def unpack(self, parts: Iterable[bytes]) -> None:
        """Index a WARC file that can only be read from start to end."""
        start = end = self._copy.seek(0, 2)
        try:
            for part in parts:
                if (end := end + self._copy.write(part)) > self._room:
                    fault = f"it unpacks to over {MAX_RATIO} times its size; the rest is refused"
                    self.index.add_fault(fault)
                    break
        except (EOFError, ValueError, zlib.error) as error:
            self.index.add_fault(f"it cannot be read to its end: {error}")
        self.scan(self._copy, start, end)

    def add_page(self, url: str, time: float | None, is_listed: bool, notes: bytes = b"") -> None:
        with contextlib.suppress(BadUrlError):
            key = key_of(parse_url(url).key)
            self.index.add_page(Page(self.index.id, url, time, is_listed, notes), key)

    def _take(self, file: IO[bytes], frame: Frame) -> None:
        record = WarcRecord(frame.head)
        self.records += 1
        time = timestamp(record.field("WARC-Date")) or 0
        if problem := _PROBLEMS.get(frame.condition, Problem.NONE):
            fault = TOO_LARGE if problem is Problem.TOO_LARGE else "is damaged or cut off"
            self.index.add_fault(
                f"the {record.kind} record of {record.url[:300] or 'the file'} {fault}"
            )
        if record.url.startswith(_PAGE_INFO):
            self.add_page(record.url.removeprefix(_PAGE_INFO), None, True)
            with contextlib.suppress(msgspec.DecodeError):
                content = WarcRecord(read_frame(file, frame.offset, frame.length)).content()
                urls = msgspec.json.decode(content, type=_PageInfo).urls
                self._add_failed((url for url in urls if urls[url].error), time)
        elif record.kind == "response" and not (record.status or problem):
            self._add_failed([record.url], time)
        elif record.field("Content-Type") == NOTES_TYPE and not problem:
            self._take_notes(WarcRecord(read_frame(file, frame.offset, frame.length)).content())
        elif record.kind == "request":
            self._pair(request=record)
        elif record.kind in {"response", "revisit", "resource"}:
            entry = Entry(
                self.index.id,
                file is self._copy,
                frame.offset,
                frame.length,
                record.url,
                time,
                record.status,
                record.field("WARC-Payload-Digest"),
                record.kind == "revisit",
                problem,
            )
            self._pair(response=(entry, record))

    def _take_notes(self, content: bytes) -> None:
        notes = decode_notes(content)
        time = notes.started_at.timestamp()
        self.add_page(notes.url, time, True, content)
        self._add_failed(notes.failed, time)

    def _add_failed(self, urls: Iterable[str], time: float) -> None:
        for url in urls:
            self._add(
                Entry(self.index.id, False, 0, 0, url, time, 0, "", False, Problem.NO_RESPONSE)
            )

    def _pair(
        self, request: WarcRecord | None = None, response: tuple[Entry, WarcRecord] | None = None
    ) -> None:
        """Pair a request with its response. They are adjacent, in either order."""
        waiting = (self._response and self._response[1]) if request else self._request
        arriving = request or (response and response[1])
        if not (waiting and arriving and waiting.url == arriving.url):
            self._add_pair()
        self._request, self._response = request or self._request, response or self._response
        if self._request and self._response:
            self._add_pair()

    def _add_pair(self) -> None:
        request, response, self._request, self._response = self._request, self._response, None, None
        if not response or response[0].status == 304:
            return
        entry, record = response
        if request:
            entry.method, entry.posted = request.method, request.content()[:MAX_POSTED_BYTES]
            if login := evidence_in(entry, request.headers):
                self.index.add_login(*login)
        self._add(entry)
        if entry.method == "GET" and self._pages.is_page(record, request, entry.time):
            self.add_page(entry.url, entry.time, False)

    def _add(self, entry: Entry) -> None:
        if address := Address.of(entry.url):
            self.index.add_entry(entry, address.exact_key, address.loose_key, address.place_key)


def timestamp(text: object) -> float | None:
    with contextlib.suppress(OverflowError, ValueError):
        time = datetime.fromisoformat(str(text))
        if 1990 < time.year < 3000:
            return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return None
