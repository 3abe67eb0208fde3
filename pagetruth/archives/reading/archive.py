"""An archive's pages and responses. Its methods block, and may be called from any thread."""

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
from pagetruth.archives.reading.matching import Address, key_of, likeness, with_callback_renamed
from pagetruth.archives.reading.ranges import from_byte
from pagetruth.archives.reading.source import Source
from pagetruth.archives.reading.warc_record import WarcRecord
from pagetruth.archives.writing.warc import decode_notes
from pagetruth.net.client import HttpResponse
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.records.printable import printable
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
_LEAST_LIKENESS = 0.3


class ArchiveRequest(NamedTuple):
    url: str
    method: str = "GET"
    posted: bytes = b""
    kind: str = "Document"
    """As DevTools names it."""
    first_byte: int | None = None
    """If it asks for a range."""
    is_frame: bool = False


class Match(NamedTuple):
    answer: HttpResponse | None
    problem: Problem = Problem.NONE
    is_approximate: bool = False


@dataclass(frozen=True)
class PageVisit:
    """One visit to a page, among all that the archive holds."""

    time: float = math.inf
    file: int | None = None
    notes: PageNotes | None = None


class Archive:
    def __init__(self, location: str) -> None:
        self._source = Source(location)
        self._index = self._source.index
        self.location = location

    def faults(self) -> list[str]:
        """What could not be read, or was refused."""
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
        return bool(self._index.pages_at(key_of(page.key))) or any(
            not any(_trouble(entry)) for entry in self._documents(page.url, math.inf)
        )

    def visit_of(self, page: PageUrl, viewport: str = "") -> PageVisit:
        """The newest visit, at this viewport if there was one."""
        listed = self._index.pages_at(key_of(page.key))
        if ours := [(decode_notes(own.notes), own.file) for own in listed if own.notes]:
            notes, file = next((own for own in ours if own[0].viewport == viewport), ours[0])
            notes.login = notes.login or self._source.was_signed_in(file)
            return PageVisit(notes.started_at.timestamp(), file, notes)
        time = (listed and listed[0].time) or math.inf
        documents = self._documents(page.url, time)
        best = min(documents, key=lambda e: (_trouble(e), abs(e.time - time)), default=None)
        return PageVisit(best.time, best.file) if best else PageVisit()

    def find(
        self, wanted: ArchiveRequest, moment: PageVisit, served: Counter[tuple[int, int]]
    ) -> Match:
        """A request that was repeated gets its responses in turn, for which `served` counts."""
        if not (asked := Address.of(wanted.url)):
            return Match(None)
        entries, is_approximate = self._candidates(asked, wanted, moment.time)

        def rank(entry: Entry) -> tuple[object, ...]:
            turns = served[entry.file, entry.offset]
            own = Address.of(entry.url) if is_approximate else None
            return (
                moment.notes is not None and entry.file != moment.file,
                _trouble(entry),
                not entry.url.startswith(f"{asked.scheme}:"),
                -asked.share_in_common(own) if own else 0,
                -likeness(wanted.posted, entry.posted),
                # Once all have been served, the last one stands.
                (1, -entry.time) if turns else (0, 0),
            )

        if moment.notes is None:  # another tool's repeats are those of other pages
            served = served if wanted.kind in {"Document", "XHR"} else Counter()
        problem = Problem.NONE
        for entry in sorted(entries, key=rank):
            found = self._read(entry)
            if found.answer and (answer := _fitted(found.answer, entry, asked, wanted)):
                served[entry.file, entry.offset] += 1
                return Match(answer, is_approximate=is_approximate)
            if (problem := problem or found.problem) is Problem.NO_RESPONSE:
                break
        return Match(None, problem)

    def newest(self, wanted: ArchiveRequest) -> HttpResponse | None:
        return self.find(wanted, PageVisit(), Counter()).answer

    def close(self) -> None:
        self._index.database.close()

    def _documents(self, url: str, time: float) -> list[Entry]:
        asked = Address.of(url)
        return self._candidates(asked, ArchiveRequest(url), time)[0] if asked else []

    def _candidates(
        self, asked: Address, wanted: ArchiveRequest, time: float
    ) -> tuple[list[Entry], bool]:
        """Those of the closest kind of match, and whether that is more than a cache buster off."""

        def among(entries: list[Entry], suits: Callable[[Address], bool]) -> list[Entry]:
            return [
                entry
                for entry in entries
                if _may_answer(entry, asked, wanted)
                and (own := Address.of(entry.url))
                and suits(own)
            ]

        near = self._index.near
        if found := among(near("exact", asked.exact_key, time), bool):
            return found, False
        loose = near("loose", asked.loose_key, time)
        if found := among(loose, asked.differs_in_busters_only):
            return found, False
        if wanted.kind == "Document" and not wanted.is_frame:
            return [], False
        if wanted.kind in {"Image", "Media"}:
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
        """None if it lies in another archive, as it may for a crawl that was deduplicated."""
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


def _trouble(entry: Entry) -> tuple[bool, bool]:
    return entry.problem == Problem.NO_RESPONSE, entry.status >= 400


def _may_answer(entry: Entry, asked: Address, wanted: ArchiveRequest) -> bool:
    if entry.problem == Problem.NO_RESPONSE:
        return True
    if 300 <= entry.status < 400 and not entry.url.startswith(f"{asked.scheme}:"):
        return False  # it leads from one scheme to the other
    return entry.method == wanted.method and (
        not entry.posted or likeness(wanted.posted, entry.posted) >= _LEAST_LIKENESS
    )


def _fitted(
    answer: HttpResponse, entry: Entry, asked: Address, wanted: ArchiveRequest
) -> HttpResponse | None:
    archived = Address.of(entry.url) or asked
    if wanted.kind == "Document" and archived.scheme != asked.scheme:
        with contextlib.suppress(BadUrlError):  # what the page loads depends on its scheme
            return HttpResponse(307, [("location", parse_url(entry.url).url)], b"")
    if wanted.first_byte is not None or answer.status == 206:
        return from_byte(answer, wanted.first_byte)
    body = with_callback_renamed(answer.body, archived, asked)
    return HttpResponse(answer.status, answer.headers, body)
