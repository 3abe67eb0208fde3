"""Sharing the count of a site's kinds of widget between runs and workers, through the store."""

import contextlib
from dataclasses import dataclass, field

import msgspec
from cachetools import LRUCache

from pagetruth.browser.states.claims import Claims, Trial
from pagetruth.frontier import Entry
from pagetruth.records.errors import StorageError
from pagetruth.records.ids import CaptureId
from pagetruth.store.captures import claims_folder
from pagetruth.store.files import FileStore
from pagetruth.store.threads import in_own_thread

_SITES_IN_MEMORY = 500
_MAX_FILES = 500
"""For each site, viewport and profile. Every claim lists them, so they must stay few."""


@dataclass
class _Site:
    folder: str
    variant: str
    by_page: dict[str, list[Trial]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    """Of the files as they were last read, by page."""
    in_hand: set[str] = field(default_factory=set)
    """The pages that this process is capturing, whose files may be behind."""


class SiteClaims:
    """A page that tries anything leaves a file. If the store fails, a kind is only shown again."""

    def __init__(self, store: FileStore) -> None:
        self._store = store
        self._sites: LRUCache[tuple[str, str], _Site] = LRUCache(_SITES_IN_MEMORY)

    async def for_page(self, entry: Entry) -> Claims:
        folder, variant = claims_folder(entry.address.site), CaptureId.parse(entry.id).variant
        site = self._sites.setdefault((folder, variant), _Site(folder, variant))
        await _load(self._store, site)
        return _StoredClaims(self._store, site, entry.id)


class _StoredClaims(Claims):
    def __init__(self, store: FileStore, site: _Site, page: str) -> None:
        super().__init__(page, site.by_page)
        self._store, self._site = store, site
        self._stored = self.by_page[page] if page not in site.versions else None
        site.in_hand.add(page)

    async def finish(self) -> None:
        await super().finish()
        self._site.in_hand.discard(self.page)

    async def withdraw(self) -> None:
        await super().withdraw()
        self._site.in_hand.discard(self.page)

    async def _exchange(self) -> None:
        if await self._write():
            await _load(self._store, self._site)

    async def _save(self) -> None:
        await self._write()
        if not self.by_page.get(self.page):
            self.by_page.pop(self.page, None)

    async def _write(self) -> bool:
        site, trials = self._site, self.by_page.get(self.page, [])
        has_room = self._stored != [] or len(site.versions) < _MAX_FILES
        if not has_room or trials == self._stored:
            return has_room
        key, self._stored = site.folder + self.page, None
        with contextlib.suppress(StorageError):
            if trials:
                await in_own_thread(self._store.put, key, msgspec.json.encode(trials))
            else:
                await in_own_thread(self._store.delete, key)
            self._stored = trials
        return True


async def _load(store: FileStore, site: _Site) -> None:
    known = dict(site.versions)

    def read() -> tuple[dict[str, str], dict[str, list[Trial]]]:
        versions, changed = {}, {}
        for key, version in store.versions(site.folder).items():
            if (own := CaptureId.of_file(key)).variant == site.variant:
                with contextlib.suppress(StorageError):  # it was withdrawn meanwhile
                    if known.get(own.page) != version:
                        changed[own.page] = _trials_in(store.get(key))
                    versions[own.page] = version
        return versions, changed

    with contextlib.suppress(StorageError):
        busy = set(site.in_hand)
        site.versions, changed = await in_own_thread(read)
        for page in (known.keys() - site.versions.keys() | changed.keys()) - busy - site.in_hand:
            site.by_page[page] = changed.get(page, [])
        for page in changed.keys() & (busy | site.in_hand):
            site.versions[page] = ""  # to be read again when it is settled


def _trials_in(data: bytes) -> list[Trial]:
    try:
        return msgspec.json.decode(data, type=list[Trial])
    except msgspec.DecodeError:  # earlier releases wrote only the triggers
        return [Trial(trigger) for trigger in data.decode(errors="replace").split()]
