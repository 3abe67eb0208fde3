"""Pages that worked with a login, and so can show whether it still does."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from pagetruth.browser.signed_in import Hint
from pagetruth.net.login.signs import signs_of
from pagetruth.net.login.words import is_sign_in_address
from pagetruth.net.urls import parse_url
from pagetruth.records.errors import PagetruthError
from pagetruth.records.record import decode_record
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.threads import in_own_thread

_AREAS = 32
_TRIED = 6
_SCAN_SHARE = 0.05
"""Of the time, at most, goes into reading the index."""


class SiteLogin(NamedTuple):
    site: str
    profile_id: str


@dataclass
class Witness:
    url: str
    offers_sign_out: bool
    hint: Hint | None = None
    """One that it gave all along."""
    is_from_index: bool = False
    needs_login: bool | None = None
    """None until it has been loaded without."""


class Witnesses:
    """One for each area of a site, since a sign-in may lapse for one area alone."""

    def __init__(self, index: Index, store: FileStore) -> None:
        self._index = index
        self._store = store
        self._known: dict[SiteLogin, dict[str, Witness | None]] = {}
        self._stored: dict[SiteLogin, dict[str, str]] = {}
        """The keys of records, by area."""
        self._next_scan = 0.0

    def add(self, login: SiteLogin, witness: Witness) -> None:
        known, area = self._known.setdefault(login, {}), _area(witness.url)
        earlier = known.get(area)
        is_better = not earlier or earlier.is_from_index or earlier.needs_login is False
        if is_better and (area in known or len(known) < _AREAS):
            known[area] = None if is_sign_in_address(parse_url(witness.url)) else witness

    async def of(self, login: SiteLogin, hint: Hint | None) -> list[Witness]:
        """Those without the hint, the best first. The index has those of other runs."""
        if not any(w.needs_login or w.offers_sign_out for w in self._usable(login)):
            await self._add_stored(login)
        best = [witness for witness in self._usable(login) if not hint or witness.hint is not hint]
        best.sort(key=lambda w: (not w.needs_login, not w.offers_sign_out, bool(w.hint)))
        return best[:_TRIED]

    def _usable(self, login: SiteLogin) -> list[Witness]:
        known = self._known.get(login, {}).values()
        return [witness for witness in known if witness and witness.needs_login is not False]

    async def _add_stored(self, login: SiteLogin) -> None:
        if (start := time.monotonic()) >= self._next_scan:
            self._stored = await in_own_thread(self._scan)
            self._next_scan = start + (time.monotonic() - start) / _SCAN_SHARE
        known = self._known.setdefault(login, {})
        for area, key in self._stored.get(login, {}).items():
            if area not in known:
                known.setdefault(area, await in_own_thread(self._read, key))

    def _scan(self) -> dict[SiteLogin, dict[str, str]]:
        found: dict[SiteLogin, dict[str, str]] = {}
        for row in (page.row for page in self._index.pages()):
            if row.record and row.profile and row.profile.has_credentials:
                areas = found.setdefault(SiteLogin(row.site, row.profile.id), {})
                if len(areas) < _AREAS:
                    areas.setdefault(_area(row.url), row.record)
        return found

    def _read(self, key: str) -> Witness | None:
        try:
            record = decode_record(self._store.get(key))
        except PagetruthError:
            return None
        signs = signs_of(record)
        if signs.demand or is_sign_in_address(parse_url(record.url)):
            return None
        hint = Hint.OFFERS_SIGN_IN if signs.offers_sign_in else None
        return Witness(record.url, signs.offers_sign_out, hint, is_from_index=True)


def _area(url: str) -> str:
    page = parse_url(url)
    return f"{page.host}/{page.rest.partition('?')[0].split('/')[1]}"
