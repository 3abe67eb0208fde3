"""The domains that `pagetruth forget` excludes. The list is in the store, for all workers."""

import asyncio
import contextlib
import math
import time

from pagetruth.records.errors import StorageError
from pagetruth.store.files import FileStore
from pagetruth.store.threads import in_own_thread

FOLDER = "meta/forgotten/"
_MAX_AGE = 30
_LONGEST_WAIT = 0.5


class Forgotten:
    def __init__(self, store: FileStore) -> None:
        self._store = store
        self._expires_at = 0.0
        self._read()

    async def covering(self, hostname: str) -> str | None:
        if time.monotonic() > self._expires_at:
            self._expires_at = math.inf
            # A hanging store must not use up a page's deadline. The pipelines wait for it later.
            await asyncio.wait([in_own_thread(self._read_again)], timeout=_LONGEST_WAIT)
        return _covering(hostname, self._domains)

    def _read_again(self) -> None:
        with contextlib.suppress(StorageError):
            self._read()
        self._expires_at = time.monotonic() + _MAX_AGE

    def _read(self) -> None:
        self._domains = _listed(self._store)
        self._expires_at = time.monotonic() + _MAX_AGE


def forgotten_domain(store: FileStore, hostname: str) -> str | None:
    return _covering(hostname, _listed(store))


def _listed(store: FileStore) -> set[str]:
    return {key.removeprefix(FOLDER) for key in store.keys(FOLDER)}


def _covering(hostname: str, forgotten: set[str]) -> str | None:
    labels = hostname.split(".")
    domains = (".".join(labels[n:]) for n in range(len(labels)))
    return next((domain for domain in domains if domain in forgotten), None)
