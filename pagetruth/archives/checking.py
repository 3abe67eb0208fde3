"""Verifying captures' WARC files and their shared body files."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from typing import Any

from pagetruth.archives.writing import storage
from pagetruth.records.errors import DamagedCaptureError
from pagetruth.store.files import FileStore, MissingFileError, open_store

_BODIES_REMEMBERED = 200_000


class ArchiveCheck:
    def __init__(self, store: FileStore) -> None:
        self._store = store
        self._is_whole = functools.lru_cache(_BODIES_REMEMBERED)(self._can_be_read)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process remembers the bodies that it has read, from one batch to the next."""
        return _in_this_process, (self._store.location,)

    def check(self, key: str) -> None:
        """Check one WARC file and its bodies. Raises DamagedCaptureError or MissingFileError."""
        for own in storage.load_outline(self._store, key)[0]:
            if own.digest and not self._is_whole(body := storage.body_key(key, own.digest)):
                kind = DamagedCaptureError if self._store.has(body) else MissingFileError
                url = own.exchange.url[:200]
                raise kind(f"The archived body of {url} is missing or damaged.")

    def stray_bodies(self) -> Iterator[str]:
        """Body files that no page refers to. During a repair, that includes damaged ones."""
        store = self._store
        bodies = filter(storage.BODY_KEY.fullmatch, store.keys(storage.BODIES))
        for site, own in itertools.groupby(bodies, lambda key: key.split("/")[1]):
            pages = (key for key in store.keys(f"data/{site}/") if key.endswith(storage.ENDING))
            named = storage.bodies_of(store, pages)
            yield from (key for key in own if key not in named)

    def _can_be_read(self, key: str) -> bool:
        with contextlib.suppress(DamagedCaptureError, MissingFileError):
            storage.load_body(self._store, key)
            return True
        return False


@functools.cache
def _in_this_process(location: str) -> ArchiveCheck:
    return ArchiveCheck(open_store(location))
