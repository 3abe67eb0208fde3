"""Looking up pages and responses in an archive. Methods block and are thread-safe."""

import contextlib
import logging
import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from pagetruth.archives.reading.frames import read_frame
from pagetruth.archives.reading.index import Entry, Problem
from pagetruth.archives.reading.logins import Evidence, is_signed_in
from pagetruth.archives.reading.matching import Address, key_of, similarity, with_callback_renamed
from pagetruth.archives.reading.ranges import from_byte
from pagetruth.archives.reading.source import Source
from pagetruth.archives.reading.warc_record import WarcRecord
from pagetruth.archives.writing.warc import decode_notes
from pagetruth.net.client import HttpResponse
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.records.printable import printable
from pagetruth.records.record import Record
from pagetruth.records.recording import MAX_BODY_BYTES, PageNotes, without_transport
from pagetruth.store.files import MissingFileError

logger = logging.getLogger(__name__)

_FAULTS_LOGGED = 20
_NOT_REPLAYED = {
    "alt-svc",
    "clear-site-data",
    "retry-after",
    "set-cookie",
    "strict-transport-security",
}
_MIN_SIMILARITY = 0.3


class ArchiveRequest(NamedTuple):
    url: str
    method: str = "GET"
    posted: bytes = b""
    kind: str = "Document"
    """The DevTools resource type."""
    first_byte: int | None = None
    """The start of the byte range, for a range request."""
    is_frame: bool = False


class Match(NamedTuple):
    answer: HttpResponse | None
    problem: Problem = Problem.NONE
    is_approximate: bool = False


@dataclass(frozen=True)
class PageVisit:
    """The recorded visit to replay, since an archive may hold several of one page."""

    time: float = math.inf
    file: int | None = None
    notes: PageNotes | None = None
    evidence: Evidence = Evidence.NONE

    def was_signed_in(self, replayed: Record) -> bool:
        return self.notes.login if self.notes else is_signed_in(replayed, self.evidence)


class Archive:
    def __init__(self, location: str) -> None:
        self._source = Source(location)
        self._index = self._source.index
        self.location = location

    def faults(self) -> list[str]:
        """Messages about records that were unreadable or refused."""
        return self._index.faults()

    def log_faults(self) -> None:
        faults = self.faults()
        for number, fault in enumerate(faults):
            level = logging.WARNING if number < _FAULTS_LOGGED else logging.DEBUG
            logger.log(level, "%s", printable(fault))
        if more := len(faults[_FAULTS_LOGGED:]):
            logger.warning(
                "The archive has %s more faults. They are logged at level DEBUG, and a crawl's "
                "manifest lists them.",
                f"{more:,}",
            )

    def pages(self) -> Iterator[list[PageUrl]]:
        return ([parse_url(url) for url in urls] for urls in self._index.page_urls())

    def has_page(self, page: PageUrl) -> bool:
        if self._index.pages_at(key_of(page.key)):
            return True
        # Every route has the same document, which does not show that this one was visited.
        return not page.route and any(
            not any(_failure_rank(entry)) for entry in self._documents(page.url, math.inf)
        )

    def visit_of(self, page: PageUrl, viewport: str = "") -> PageVisit:
        """The page's newest visit, preferring one at this viewport."""
        pages_at = self._index.pages_at
        listed = pages_at(key_of(page.key)) or pages_at(key_of(page.document.key))
        if ours := [(decode_notes(own.notes), own.file) for own in listed if own.notes]:
            notes, file = next((own for own in ours if own[0].viewport == viewport), ours[0])
            notes.login = notes.login or self._source.was_signed_in(file)
            return PageVisit(notes.started_at.timestamp(), file, notes)
        time = (listed and listed[0].time) or math.inf
        documents = self._documents(page.url, time)
        best = min(documents, key=lambda e: (_failure_rank(e), abs(e.time - time)), default=None)
        if not best:
            return PageVisit()
        evidence = Evidence(self._index.login_evidence(best.file, page.site, best.time))
        return PageVisit(best.time, best.file, evidence=evidence)

    def find(
        self, request: ArchiveRequest, visit: PageVisit, served: Counter[tuple[int, int]]
    ) -> Match:
        """The best response. `served` counts uses, so repeats get their responses in order."""
        if not (asked := Address.of(request.url)):
            return Match(None)
        entries, is_approximate = self._candidates(asked, request, visit.time)

        def rank(entry: Entry) -> tuple[object, ...]:
            turns = served[entry.file, entry.offset]
            own = Address.of(entry.url) if is_approximate else None
            return (
                visit.notes is not None and entry.file != visit.file,
                _failure_rank(entry),
                not entry.url.startswith(f"{asked.scheme}:"),
                -asked.share_in_common(own) if own else 0,
                -similarity(request.posted, entry.posted),
                # Once all have been served, keep serving the last one.
                (1, -entry.time) if turns else (0, 0),
            )

        if visit.notes is None:  # in other tools' archives, repeats come from other pages
            served = served if request.kind in {"Document", "XHR"} else Counter()
        problem = Problem.NONE
        for entry in sorted(entries, key=rank):
            found = self._read(entry)
            if found.answer and (answer := _adapted(found.answer, entry, asked, request)):
                served[entry.file, entry.offset] += 1
                return Match(answer, is_approximate=is_approximate)
            if (problem := problem or found.problem) is Problem.NO_RESPONSE:
                break
        return Match(None, problem)

    def newest(self, request: ArchiveRequest) -> HttpResponse | None:
        return self.find(request, PageVisit(), Counter()).answer

    def close(self) -> None:
        self._index.database.close()

    def _documents(self, url: str, time: float) -> list[Entry]:
        asked = Address.of(url)
        return self._candidates(asked, ArchiveRequest(url), time)[0] if asked else []

    def _candidates(
        self, asked: Address, request: ArchiveRequest, time: float
    ) -> tuple[list[Entry], bool]:
        """The closest matches, and whether they differ by more than a cache buster."""

        def among(entries: list[Entry], suits: Callable[[Address], bool]) -> list[Entry]:
            return [
                entry
                for entry in entries
                if _may_answer(entry, asked, request)
                and (own := Address.of(entry.url))
                and suits(own)
            ]

        near = self._index.near
        if found := among(near("exact", asked.exact_key, time), bool):
            return found, False
        loose = near("loose", asked.loose_key, time)
        if found := among(loose, asked.differs_in_busters_only):
            return found, False
        if request.kind == "Document" and not request.is_frame:
            return [], False
        if request.kind in {"Image", "Media"}:
            return among(loose, bool), True
        beside = near("place", asked.place_key, time)
        found = among(beside, asked.differs_in_tokens_only)
        return found or among(beside, asked.differs_in_measurements_only), True

    def _read(self, entry: Entry) -> Match:
        if entry.problem:
            return Match(None, Problem(entry.problem))
        try:
            record = _record(self._source.open(entry), entry.offset, entry.length)
            holder = self._original(entry, record) if entry.is_revisit else record
        except (MissingFileError, ValueError, zlib.error):
            return Match(None, Problem.DAMAGED)
        if not holder:
            return Match(None)
        head, body = record if record.status else holder, holder.body()
        if len(body) > MAX_BODY_BYTES:
            return Match(None, Problem.TOO_LARGE)
        headers = [pair for pair in without_transport(head.headers) if pair[0] not in _NOT_REPLAYED]
        return Match(HttpResponse(head.status, headers, body) if head.status >= 200 else None)

    def _original(self, entry: Entry, revisit: WarcRecord) -> WarcRecord | None:
        """The record with a revisit's body. None if deduplication left it in another archive."""
        original = self._index.original(entry.digest) if entry.digest else None
        if not original and (target := revisit.field("WARC-Refers-To-Target-URI")):
            earlier = self._documents(target, entry.time)
            original = next((e for e in earlier if not (e.is_revisit or e.problem)), None)
        if original:
            return _record(self._source.open(original), original.offset, original.length)
        if 300 <= revisit.status < 400 or revisit.header("content-length") == "0":
            return revisit
        shared = self._source.open_shared_body(entry)
        return _record(shared, 0, shared.seek(0, 2)) if shared else None


def _record(file: IO[bytes], offset: int, length: int) -> WarcRecord:
    with file:
        return WarcRecord(read_frame(file, offset, length))


def _failure_rank(entry: Entry) -> tuple[bool, bool]:
    return entry.problem == Problem.NO_RESPONSE, entry.status >= 400


def _may_answer(entry: Entry, asked: Address, request: ArchiveRequest) -> bool:
    if entry.problem == Problem.NO_RESPONSE:
        return True
    if 300 <= entry.status < 400 and not entry.url.startswith(f"{asked.scheme}:"):
        return False  # it redirects between http and https
    return entry.method == request.method and (
        not entry.posted or similarity(request.posted, entry.posted) >= _MIN_SIMILARITY
    )


def _adapted(
    answer: HttpResponse, entry: Entry, asked: Address, request: ArchiveRequest
) -> HttpResponse | None:
    archived = Address.of(entry.url) or asked
    if request.kind == "Document" and archived.scheme != asked.scheme:
        with contextlib.suppress(BadUrlError):  # what the page loads depends on its scheme
            return HttpResponse(307, [("location", parse_url(entry.url).url)], b"")
    if request.first_byte is not None or answer.status == 206:
        return from_byte(answer, request.first_byte)
    body = with_callback_renamed(answer.body, archived, asked)
    return HttpResponse(answer.status, answer.headers, body)
