"""A store's archives as WACZ packages, one for each site."""

import contextlib
import hashlib
import itertools
import json
import sqlite3
import struct
import sys
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from posixpath import basename, dirname

from pagetruth.archives.writing import warc
from pagetruth.archives.writing.cdx import index_line
from pagetruth.archives.writing.post_queries import with_posted_type
from pagetruth.archives.writing.storage import load_outline, with_body
from pagetruth.export.options import Options, is_signed_in
from pagetruth.export.output import staged
from pagetruth.records.errors import DamagedCaptureError, InputError
from pagetruth.records.recording import Exchange, PageNotes
from pagetruth.records.version import __version__
from pagetruth.store.batch import in_threads
from pagetruth.store.captures import archive_key
from pagetruth.store.files import FileStore, MissingFileError
from pagetruth.store.index import Index
from pagetruth.store.progress import with_progress

_WARC = "data.warc.gz"


@dataclass
class WaczCounts:
    packages: int = 0
    pages: int = 0
    without_archive: int = 0
    damaged: int = 0
    incomplete: int = 0
    by_login: int = 0


def export_wacz(store: FileStore, index: Index, target: Path, options: Options) -> WaczCounts:
    """An archive cannot be masked, so those of signed-in captures have to be asked for."""
    options = replace(options, login=options.login or "exclude", include_unfit=True)
    done = WaczCounts()
    with staged(target) as folder, contextlib.closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE captures (site, time, key, login)")
        for page, failed in options.selection().check(index.pages):
            if failed - {"login", "complete"}:
                continue
            row = page.row
            if not store.has(key := archive_key(row.record or "")):
                done.without_archive += 1
            elif "login" in failed:
                done.by_login += 1
            elif failed:
                done.incomplete += 1
            else:
                found = basename(dirname(key)), row.time.timestamp(), key, is_signed_in(row.profile)
                scratch.execute("INSERT INTO captures VALUES (?, ?, ?, ?)", found)
        ordered = scratch.execute("SELECT site, key, login FROM captures ORDER BY site, time, key")
        for site, own in itertools.groupby(with_progress(ordered, "Packing"), lambda row: row[0]):
            with contextlib.closing(sqlite3.connect("")) as tables:
                package = _Package(store, tables, done)
                package.write(folder / f"{site}.wacz", (row[1:] for row in own))
        if done.by_login and not done.packages:
            raise InputError(f"Nothing is left to export. {_left_by_login(done, options)}")
        if done.incomplete and not done.packages:
            raise InputError(
                f"Nothing is left to export. Left out {done.incomplete:,} incomplete pages. "
                "--include-incomplete exports them."
            )
        if not done.packages:
            raise InputError("No capture has a whole archive. Crawl with -s ARCHIVE=True.")
    if done.by_login:
        print(_left_by_login(done, options), file=sys.stderr)
    return done


def _left_by_login(done: WaczCounts, options: Options) -> str:
    if options.login == "only":
        return f"Left out {done.by_login:,} pages that were not signed in."
    return (
        f"Left out {done.by_login:,} signed-in pages, as archives cannot be masked. "
        "--login include exports them."
    )


class _Package:
    """One WACZ file. A GET's body is stored once, and later uses are revisit records."""

    def __init__(self, store: FileStore, tables: sqlite3.Connection, done: WaczCounts) -> None:
        self._store = store
        self._run = tables.execute
        self._done = done
        self._offset = 0
        self._resources: list[dict[str, object]] = []
        tables.executescript(
            """CREATE TABLE bodies (digest PRIMARY KEY, url, time);
            CREATE TABLE cdx (line); CREATE TABLE pages (line)"""
        )

    def write(self, path: Path, captures: Iterable[tuple[str, bool]]) -> None:
        """Takes the key of each archive, and whether it was signed in."""
        heading = _line({"format": "json-pages-1.0", "id": "pages", "title": "All Pages"})
        before = self._done.pages
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
            self._add(package, f"archive/{_WARC}", self._records(captures), zipfile.ZIP_STORED)
            self._add(package, "indexes/index.cdx", self._lines("cdx ORDER BY line"))
            self._add(
                package, "pages/pages.jsonl", itertools.chain([heading], self._lines("pages"))
            )
            description = _line(
                {
                    "profile": "data-package",
                    "wacz_version": "1.1.1",
                    "title": path.stem,
                    "created": _iso(datetime.now(UTC)),
                    "software": f"Pagetruth {__version__}",
                    "resources": self._resources,
                }
            )
            package.writestr("datapackage.json", description)
            digest = {"path": "datapackage.json", "hash": f"sha256:{warc.digest_of(description)}"}
            package.writestr("datapackage-digest.json", _line(digest))
        if self._done.pages == before:
            path.unlink()
        else:
            self._done.packages += 1

    def _add(
        self,
        package: zipfile.ZipFile,
        name: str,
        parts: Iterable[bytes],
        method: int = zipfile.ZIP_DEFLATED,
    ) -> None:
        digest, size = hashlib.sha256(), 0
        with package.open(_entry(name, method), "w", force_zip64=True) as member:
            for part in parts:
                digest.update(part)
                size += member.write(part)
        facts = {"hash": f"sha256:{digest.hexdigest()}", "bytes": size, "type": "file"}
        self._resources.append({"name": basename(name), "path": name, **facts})

    def _lines(self, table: str) -> Iterator[bytes]:
        return (line for (line,) in self._run(f"SELECT line FROM {table}"))

    def _records(self, captures: Iterable[tuple[str, bool]]) -> Iterator[bytes]:
        yield self._counted(warc.info_record())
        for key, login in captures:
            try:
                exchanges, notes = self._load(key)
            except (DamagedCaptureError, MissingFileError) as error:
                print(f"Skipped {key}: {error}", file=sys.stderr)
                self._done.damaged += 1
                continue
            for exchange, digest in exchanges:
                yield self._exchange(with_posted_type(exchange), digest)
            notes.login = bool(login)
            yield self._counted(warc.notes_record(notes))
            page = {"id": basename(key).partition(".")[0], "url": notes.url, "title": notes.title}
            self._run(
                "INSERT INTO pages VALUES (?)", [_line(page | {"ts": _iso(notes.started_at)})]
            )
            self._done.pages += 1

    def _load(self, key: str) -> tuple[list[warc.StoredExchange], PageNotes]:
        """Loads an archive, with only the bodies that the package does not have yet."""
        outline, notes = load_outline(self._store, key)
        new = {own.digest: own for own in outline if own.digest and not self._original(own.digest)}
        bodies = in_threads(lambda own: with_body(self._store, key, own).body, new.values())
        by_digest = dict(zip(new, bodies, strict=True))
        for exchange, digest in outline:
            exchange.body = by_digest.get(digest or "", exchange.body)
        return outline, notes

    def _original(self, digest: str | None) -> warc.Original | None:
        found = self._run("SELECT url, time FROM bodies WHERE digest = ?", [digest]).fetchone()
        return warc.Original(found[0], datetime.fromisoformat(found[1])) if found else None

    def _exchange(self, exchange: Exchange, digest: str | None) -> bytes:
        kind = dict(exchange.headers).get("content-type", "").partition(";")[0].strip()
        if digest and (original := self._original(digest)):
            response, kind = warc.revisit_record(exchange, digest, original), "warc/revisit"
        else:
            response = warc.response_record(exchange, digest)
            if digest and exchange.method == "GET":  # an original is looked up by its URL alone
                first = digest, exchange.url, exchange.time.isoformat()
                self._run("INSERT INTO bodies VALUES (?, ?, ?)", first)
        record = warc.packed(response, kind)
        facts = {
            "mime": kind,
            "digest": f"sha256:{digest or warc.digest_of(exchange.body)}",
            "length": str(len(record)),
            "offset": str(self._offset),
            "filename": _WARC,
        }
        self._run("INSERT INTO cdx VALUES (?)", [index_line(exchange, facts)])
        return self._counted(record + warc.packed(warc.request_record(exchange, response)))

    def _counted(self, record: bytes) -> bytes:
        self._offset += len(record)
        return record


def _entry(name: str, method: int) -> zipfile.ZipInfo:
    """With an extra field, its time, in the zip's directory.

    Where that has none, ReplayWeb.page assumes the same of the local header, which has zip64's.
    """
    now = datetime.now(UTC)
    entry = zipfile.ZipInfo(name, now.timetuple()[:6])
    entry.compress_type = method
    entry.extra = struct.pack("<2sHBI", b"UT", 5, 1, int(now.timestamp()))
    return entry


def _iso(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def _line(fields: object) -> bytes:
    return f"{json.dumps(fields)}\n".encode()
