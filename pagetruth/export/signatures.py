"""All that the plan needs to know of a capture's files. It is kept for the next export."""

import dataclasses
import functools
import hashlib
import itertools
import sqlite3
import sys
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import platformdirs
from PIL import Image

from pagetruth.export.adult import is_adult
from pagetruth.export.candidates import Candidates
from pagetruth.export.drawings import section_signature
from pagetruth.export.near_duplicates import (
    Signature,
    controls_digest,
    layout_signature,
    picture_signature,
)
from pagetruth.export.options import Options
from pagetruth.export.reading import DAMAGE, Fetched, Reader
from pagetruth.export.samples import Needs, Sample, tiles_of
from pagetruth.records.errors import StorageError
from pagetruth.records.labels import Flag
from pagetruth.records.rows import IndexedPage
from pagetruth.records.version import __version__
from pagetruth.store.batch import batched
from pagetruth.store.files import FileStore
from pagetruth.store.pool import Pool
from pagetruth.store.progress import progress

_FORMAT = 1
_BATCH = 4


class ImageFacts(msgspec.Struct, array_like=True):
    """Of a tile, section or state, or of the whole page."""

    id: str
    signature: Signature
    flags: tuple[Flag, ...]
    shows_missing_glyphs: bool
    has_missing_glyphs: bool
    """Anywhere in the screenshot that it is cut from."""
    is_state: bool
    has_widget: bool
    before: str | None


class CaptureFacts(msgspec.Struct, array_like=True):
    is_adult: bool = False
    controls: str = ""
    signatures: tuple[Signature, ...] = ()
    """Of its whole screenshot and of its layout."""
    first_screen: Signature | None = None
    images: tuple[ImageFacts, ...] = ()
    checksum: int | None = None
    """Of its screenshot."""
    damage: str | None = None


class Signatures:
    def __init__(
        self,
        database: sqlite3.Connection,
        store: FileStore,
        candidates: Candidates,
        options: Options,
        pool: Pool,
    ) -> None:
        self._database, self._candidates, self._pool = database, candidates, pool
        self._reader = reader = _reader_for(store, options)
        own = reader.options
        cuts = map(bool, (own.tiles, own.states, own.chat, own.style, own.pairs and own.sections))
        self._kept = _opened(
            repr((_FORMAT, __version__, store.location, own.redact, reader.needs, *cuts))
        )
        database.execute("CREATE TABLE damaged (id PRIMARY KEY, detail)")

    def read_ahead(self) -> None:
        """Of a site that is over its cap only the first, with enough to spare for duplicates."""
        cap = self._reader.options.per_site

        def unknown() -> Iterator[IndexedPage]:
            pages = self._candidates.first_of_each_site(cap and 2 * cap)
            return itertools.filterfalse(self._known, pages)

        with progress("Reading signatures", sum(1 for _ in unknown())) as advance:
            for count in self._read(unknown()):
                advance(count)

    def of(self, page: IndexedPage) -> CaptureFacts:
        if not (facts := self._known(page)):  # its site has many duplicates, so read as many again
            site = functools.partial(self._candidates.of_site, page.row.site)
            known = sum(1 for _ in itertools.takewhile(self._known, site()))
            unknown = itertools.filterfalse(self._known, site())
            list(self._read(list(itertools.islice(unknown, known + 1))))
        return facts or self.of(page)

    def note_damaged(self, name: str, detail: str) -> None:
        """Only for this export, since the file may be restored."""
        self._database.execute("REPLACE INTO damaged VALUES (?, ?)", (name, detail))

    def close(self) -> None:
        self._kept.close()

    def _known(self, page: IndexedPage) -> CaptureFacts | None:
        found = self._database.execute("SELECT detail FROM damaged WHERE id = ?", (page.row.id,))
        if damage := found.fetchone():
            return CaptureFacts(damage=damage[0])
        found = self._kept.execute("SELECT facts FROM captures WHERE key = ?", (_key(page),))
        kept = found.fetchone()
        return msgspec.msgpack.decode(kept[0], type=CaptureFacts) if kept else None

    def _read(self, pages: Iterable[IndexedPage]) -> Iterator[int]:
        work = functools.partial(_facts_of_all, self._reader)
        for results in self._pool.map(work, batched(pages, _BATCH)):
            with self._kept:
                for page, facts in results:
                    if facts.damage:
                        self.note_damaged(page.row.id, facts.damage)
                    else:
                        own = _key(page), msgspec.msgpack.encode(facts)
                        self._kept.execute("REPLACE INTO captures VALUES (?, ?)", own)
            yield len(results)


def _reader_for(store: FileStore, options: Options) -> Reader:
    """It cuts a capture as the export does, but without labels.

    Only the sections of a drawing depend on what is drawn, and on how its words are masked.
    """
    style = options.style if options.sections else None
    redact = options.redact if style else False
    plain = dataclasses.replace(options, format="coco", classes={}, style=style, redact=redact)
    return Reader(store, plain, Needs(bool(options.adult_filter), bool(options.sections), False))


def _key(page: IndexedPage) -> bytes:
    row = page.row
    return hashlib.blake2b(f"{row.id} {row.record} {row.time}".encode(), digest_size=16).digest()


def _opened(name: str) -> sqlite3.Connection:
    file = f"signatures/{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:16]}.sqlite"
    path = platformdirs.user_cache_path("pagetruth") / file
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return _prepared(path)
    except (OSError, sqlite3.Error) as error:
        print(f"Signatures are not kept for the next export. {path}: {error}", file=sys.stderr)
        return _prepared("")


def _prepared(path: Path | str) -> sqlite3.Connection:
    kept = sqlite3.connect(path, timeout=60)
    kept.executescript(
        """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS captures (key PRIMARY KEY, facts)"""
    )
    return kept


def _facts_of_all(
    reader: Reader, pages: list[IndexedPage]
) -> list[tuple[IndexedPage, CaptureFacts]]:
    found = []
    for page, fetched in zip(pages, reader.fetch_all(pages), strict=True):
        try:
            if isinstance(fetched, StorageError):
                raise fetched
            found.append((page, _facts_of(reader, page, fetched)))
        except DAMAGE as error:
            found.append((page, CaptureFacts(damage=str(error))))
    return found


def _facts_of(reader: Reader, page: IndexedPage, fetched: Fetched) -> CaptureFacts:
    options, (capture, html) = reader.options, next(iter(fetched.values()))
    record = capture.record
    if options.adult_filter and is_adult(record, html):
        return CaptureFacts(is_adult=True)
    whole, samples = reader.samples(page, "", fetched)
    grey = Image.fromarray(whole()).convert("L")

    @functools.cache
    def signature_at(top: int, height: int) -> Signature:
        return picture_signature(grey.crop((0, top, grey.width, top + height)))

    def signature_of(sample: Sample) -> Signature:
        source = sample.source
        if options.style and options.sections and sample.parts:
            return section_signature(sample.parts, source.viewport)
        if source.state:
            return picture_signature(Image.fromarray(sample.screenshot()))
        return signature_at(source.top, source.height)

    first = tiles_of(record)[0]
    return CaptureFacts(
        controls=controls_digest(record),
        signatures=tuple(filter(None, [signature_at(0, grey.height), layout_signature(record)])),
        first_screen=signature_at(*first) if first[1] < grey.height else None,
        images=tuple(_image_facts(sample, signature_of(sample)) for sample in samples),
        checksum=zlib.crc32(capture.screenshot),
    )


def _image_facts(sample: Sample, signature: Signature) -> ImageFacts:
    state = sample.source.state
    return ImageFacts(
        sample.source.id,
        signature,
        sample.flags,
        sample.shows_any(sample.unreadable),
        bool(sample.unreadable),
        bool(state),
        bool(state and state.widget),
        state.before if state else None,
    )
