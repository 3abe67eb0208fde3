"""Opening the files that `archive=` names, and keeping their index up to date."""

import contextlib
import fcntl
import functools
import hashlib
import posixpath
import re
from pathlib import Path
from typing import IO

import platformdirs

from pagetruth.archives.reading.containers import ARCHIVE_NAME, index_file, leaves_its_folder
from pagetruth.archives.reading.index import ArchiveIndex, Entry, FileIndex
from pagetruth.archives.reading.warc_indexer import WarcIndexer
from pagetruth.archives.writing.storage import BODY_KEY, ENDING, body_key
from pagetruth.records.errors import DamagedCaptureError, InputError, StorageError
from pagetruth.records.record import decode_record
from pagetruth.records.recording import MAX_BODY_BYTES
from pagetruth.store.files import FileStore, FolderStore, MissingFileError, open_store
from pagetruth.store.progress import with_progress
from pagetruth.store.uris import scheme_of

_INDEX_FORMAT = 1
_INDEXER_VERSION = 4
"""Increase this when indexing changes, so that cached files are indexed again."""
_SHARED_BODY = re.compile(rf"(^|/){BODY_KEY.pattern}$")


class Source:
    """An archive's files and their index. Raises InputError if the location has none."""

    def __init__(self, location: str) -> None:
        self.store, versions = _files_at(location)
        name = hashlib.sha256(location.encode(errors="replace")).hexdigest()[:16]
        self._cache = platformdirs.user_cache_path("pagetruth") / f"archive{_INDEX_FORMAT}-{name}"
        try:
            self._cache.mkdir(0o700, parents=True, exist_ok=True)
            with (self._cache / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)  # one process indexes, and the others wait
                self.index = ArchiveIndex(self._cache / "index.sqlite")
                self._update({key: f"{_INDEXER_VERSION} {own}" for key, own in versions.items()})
        except OSError as error:
            raise StorageError(f"Cannot index {location} in {self._cache}: {error}") from error

    def open(self, entry: Entry) -> IO[bytes]:
        if entry.is_unpacked:
            return self._copy_of(entry.file).open("rb")
        return self.store.open(self.index.key_of(entry.file))

    def open_shared_body(self, entry: Entry) -> IO[bytes] | None:
        """Open a revisit's body file in a Pagetruth store, or None. Raises MissingFileError."""
        found = re.fullmatch(r"(.*/)?(data/[^/]+/[^/]+)", self.index.key_of(entry.file))
        digest = re.fullmatch(r"sha256:([0-9a-f]{64})", entry.digest)
        if not (found and digest):
            return None
        return self.store.open((found[1] or "") + body_key(found[2], digest[1]))

    def was_signed_in(self, file: int) -> bool:
        """Whether the file's capture had a login. Known only in a Pagetruth store."""
        stem = self.index.key_of(file).removesuffix(ENDING)
        for key in (f"{stem}.json", f"{stem}.json.gz"):
            with contextlib.suppress(DamagedCaptureError, MissingFileError):
                profile = decode_record(self.store.get(key)).profile
                return bool(profile and profile.has_credentials)
        return False

    def _update(self, versions: dict[str, str]) -> None:
        for key, (file, version) in self.index.files().items():
            if versions.get(key) == version:
                del versions[key]
            else:
                self.index.remove(file)
                self._copy_of(file).unlink(missing_ok=True)
        for key in with_progress(sorted(versions), "Indexing the archive", len(versions)):
            self._add(key, versions[key])

    def _add(self, key: str, version: str) -> None:
        with self.store.open(key) as file, self.index.database.writing() as connection:
            own, size = FileIndex(connection, key, version), file.seek(0, 2)
            with (path := self._copy_of(own.id)).open("w+b") as copy:
                indexer = WarcIndexer(own, copy, size)
                index_file(indexer, file, size, functools.partial(self._attachment, key))
            if not indexer.records:
                own.add_fault("it holds no WARC record and no HAR entry")
            if not path.stat().st_size:
                path.unlink()

    def _attachment(self, key: str, name: str) -> bytes:
        own, store = posixpath.join(posixpath.dirname(key), name), self.store
        if leaves_its_folder(name) or (
            isinstance(store, FolderStore)
            and not (store.root / own).resolve().is_relative_to(store.root)
        ):
            raise ValueError("its content's path leaves the archive's folder, and is refused")
        if not store.has(own):
            raise ValueError(f"its content's file {name[:300]} is missing")
        with store.open(own) as file:
            return file.read(MAX_BODY_BYTES + 1)

    def _copy_of(self, file: int) -> Path:
        return self._cache / f"{file}.warc"


def _files_at(location: str) -> tuple[FileStore, dict[str, str]]:
    """The store at the location, and the version of each archive file in it."""
    folder, _, name = location.rpartition("/")
    if not scheme_of(location) and not Path(location).exists():
        raise InputError(f"There is no archive at {location}.")
    if folder != "s3:/" and (store := open_store(folder or "/")).has(name):
        if isinstance(store, FolderStore):  # a listing would walk all the folders beside it
            facts = Path(location).stat()
            return store, {name: f"{facts.st_size} {facts.st_mtime_ns}"}
        return store, {name: store.versions(name)[name]}
    store = open_store(location)
    is_ours = all(next(store.keys(own), None) for own in ("meta/", "data/"))
    versions = {
        key: version
        for key, version in store.versions("data/" if is_ours else "").items()
        if (ARCHIVE_NAME.search(key) or key.lower().endswith(".zip"))  # a zipped HAR has any name
        and not (_SHARED_BODY.search(key) or "/._" in f"/{key}")
    }
    if not versions:
        hint = " It was crawled without ARCHIVE=True." if is_ours else ""
        raise InputError(f"There is no WARC, WACZ or HAR file at {location}.{hint}")
    return store, versions
