"""Remembering which page of a site shows each of its menus, across runs and workers."""

import contextlib
import itertools

from cachetools import LRUCache

from pagetruth.browser.states.claims import Claims
from pagetruth.frontier import Entry
from pagetruth.records.errors import StorageError
from pagetruth.records.ids import CaptureId
from pagetruth.store.captures import claims_folder
from pagetruth.store.files import FileStore
from pagetruth.store.threads import in_own_thread

_SITES_IN_MEMORY = 2000
_MAX_FILES = 200


class SiteClaims:
    """A page that claims anything leaves a file. If the store fails, a menu is only shown again."""

    def __init__(self, store: FileStore) -> None:
        self._store = store
        self._owners: LRUCache[tuple[str, str], dict[str, str]] = LRUCache(_SITES_IN_MEMORY)

    async def for_page(self, entry: Entry) -> Claims:
        site, variant = entry.address.site, CaptureId.parse(entry.id).variant
        owners = self._owners.setdefault((site, variant), {})
        with contextlib.suppress(StorageError):
            stored = await in_own_thread(self._read, site, variant, set(owners.values()))
            owners.update(stored | owners)
        return Claims(entry.id, owners)

    async def save(self, entry: Entry, claims: Claims) -> None:
        if own := claims.own:
            key = claims_folder(entry.address.site) + entry.id
            with contextlib.suppress(StorageError):
                await in_own_thread(self._store.put, key, "\n".join(own).encode())

    def _read(self, site: str, variant: str, known: set[str]) -> dict[str, str]:
        owners: dict[str, str] = {}
        for key in itertools.islice(self._store.keys(claims_folder(site)), _MAX_FILES):
            page = CaptureId.of_file(key)
            if page.variant == variant and page.page not in known:
                digests = self._store.get(key).decode(errors="replace").split()
                owners |= dict.fromkeys(digests, page.page)
        return owners
