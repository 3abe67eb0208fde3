"""Refuses a link, or a redirect, that would act on the site, such as one that signs out."""

import functools
from collections.abc import Awaitable, Callable
from typing import Any

from pagetruth.frontier import Entry
from pagetruth.net.failures import PageError
from pagetruth.net.urls import PageUrl, parse_url
from pagetruth.net.urls.action_links import actions_of
from pagetruth.net.urls.action_urls import action_in_address
from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import decode_record
from pagetruth.store.files import FileStore, MissingFileError
from pagetruth.store.index import Index
from pagetruth.store.versions import latest_capture


class ActionCheck:
    """`call` runs a blocking function off the event loop."""

    def __init__(self, store: FileStore, index: Index, call: Callable[..., Awaitable[Any]]) -> None:
        self._store = store
        self._index = index
        self._call = call
        self._actions_on = functools.lru_cache(maxsize=256)(self._read_actions)

    async def check(self, entry: Entry, page: PageUrl) -> None:
        """`page` is the address of a followed link, or one that it redirects to."""
        profile = entry.rules.profile
        detail = action_in_address(page.url, bool(profile and profile.has_credentials))
        if page.key != entry.address.key:
            detail = detail and f"it redirects, and {detail.replace('its', 'the new', 1)}"
        elif not detail:
            detail = entry.action
            if detail is None and entry.parent:  # queued by a version that did not examine links
                parent = entry.id_at(parse_url(entry.parent))
                detail = (await self._call(self._actions_on, parent)).get(page.key)
        if detail:
            raise PageError(Reason.ACTION_LINK, detail)

    def _read_actions(self, page_id: str) -> dict[str, str]:
        page = latest_capture(self._index, page_id)
        if not (page and page.row.record):
            return {}
        try:
            record = decode_record(self._store.get(page.row.record))
        except (MissingFileError, DamagedCaptureError):
            return {}
        return {parse_url(url).key: action.detail for url, action in actions_of(record).items()}
