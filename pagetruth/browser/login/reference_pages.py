"""Pages that worked with a login, which are loaded again to see whether it still works."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from pagetruth.browser.signed_in import Hint
from pagetruth.frontier import Lease
from pagetruth.net.failures import DeferPage
from pagetruth.net.login.signs import signs_of
from pagetruth.net.login.words import is_sign_in_address
from pagetruth.net.urls import parse_url
from pagetruth.records.errors import DamagedCaptureError, StorageError
from pagetruth.records.record import decode_record
from pagetruth.store.files import FileStore, MissingFileError
from pagetruth.store.index import Index
from pagetruth.store.threads import in_own_thread

_AREAS = 32
_TRIED = 6
_SCAN_SHARE = 0.05
"""The largest share of the time that may go into reading the index."""


class SiteLogin(NamedTuple):
    site: str
    profile_id: str


def login_of(lease: Lease) -> SiteLogin:
    profile = lease.entry.rules.profile
    return SiteLogin(lease.entry.address.site, profile.id if profile else "")


@dataclass
class ReferencePage:
    url: str
    offers_sign_out: bool
    hint: Hint | None = None
    """The hint that it gave while the login worked."""
    is_from_index: bool = False
    needs_login: bool | None = None
    """None until it has been loaded without the login."""


class ReferencePages:
    """One for each area of a site, since a sign-in may lapse for one area alone."""

    def __init__(self, index: Index, store: FileStore) -> None:
        self._index = index
        self._store = store
        self._known: dict[SiteLogin, dict[str, ReferencePage | None]] = {}
        self._stored: dict[SiteLogin, dict[str, str]] = {}
        """The keys of records, by area."""
        self._next_scan = 0.0

    def add(self, login: SiteLogin, reference: ReferencePage) -> None:
        known, area = self._known.setdefault(login, {}), _area(reference.url)
        earlier = known.get(area)
        is_better = not earlier or earlier.is_from_index or earlier.needs_login is False
        if is_better and (area in known or len(known) < _AREAS):
            known[area] = None if is_sign_in_address(parse_url(reference.url)) else reference

    async def of(self, login: SiteLogin, hint: Hint | None) -> list[ReferencePage]:
        """Those without the hint, the best first. The index has those of other runs."""
        if not any(w.needs_login or w.offers_sign_out for w in self._usable(login)):
            try:
                await self._add_stored(login)
            except StorageError:  # an outage, which is waited out elsewhere
                raise DeferPage from None
        best = [
            reference for reference in self._usable(login) if not hint or reference.hint is not hint
        ]
        best.sort(key=lambda w: (not w.needs_login, not w.offers_sign_out, bool(w.hint)))
        return best[:_TRIED]

    def _usable(self, login: SiteLogin) -> list[ReferencePage]:
        known = self._known.get(login, {}).values()
        return [
            reference for reference in known if reference and reference.needs_login is not False
        ]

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

    def _read(self, key: str) -> ReferencePage | None:
        try:
            record = decode_record(self._store.get(key))
        except (MissingFileError, DamagedCaptureError):
            return None
        signs = signs_of(record)
        if signs.demand or is_sign_in_address(parse_url(record.url)):
            return None
        hint = Hint.OFFERS_SIGN_IN if signs.offers_sign_in else None
        return ReferencePage(record.url, signs.offers_sign_out, hint, is_from_index=True)


def _area(url: str) -> str:
    page = parse_url(url)
    return f"{page.host}/{page.path.split('/')[1]}"
