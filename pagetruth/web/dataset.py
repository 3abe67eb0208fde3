"""The store and the search index that the app shows."""

import logging
import shlex
import threading
import time
from collections.abc import Mapping
from typing import Self

from flask import abort, current_app

from pagetruth.records.errors import DamagedCaptureError, PagetruthError
from pagetruth.records.record import decode_outline
from pagetruth.records.rows import IndexedPage
from pagetruth.store.files import FileStore, MissingFileError
from pagetruth.store.index.search_index import SearchIndex
from pagetruth.store.index.totals import Totals

logger = logging.getLogger("pagetruth.serve")

_REFRESH_SECONDS = 10
_FEW_ROWS = 10_000
_MOST_BUSY_SHARE = 0.05
_FLAGS_AT_ONCE = 50


class ServedDataset:
    """`places` are the settings, beside STORE_URI, that a command needs to find the dataset."""

    def __init__(
        self, store: FileStore, search_index: SearchIndex, places: Mapping[str, str] | None = None
    ) -> None:
        self.store = store
        self.search_index = search_index
        self._places = places or {}
        self._count()

    def kept_fresh(self) -> Self:
        threading.Thread(target=self._refresh_for_ever, daemon=True).start()
        threading.Thread(target=self._read_flags_for_ever, daemon=True).start()
        return self

    def totals(self) -> Totals:
        """Current if the index is small, and otherwise the last ones counted."""
        if self._totals.captures + self._totals.results.total() < _FEW_ROWS:
            self._count()
        return self._totals

    def command(self, words: str) -> str:
        """The command line that runs this command on the dataset."""
        places = {"STORE_URI": self.store.location, **self._places}
        options = (f"-s {name}={shlex.quote(value)}" for name, value in places.items())
        return " ".join(["pagetruth", words, *options])

    def capture(self, page_id: str) -> IndexedPage:
        page = self.search_index.get(page_id)
        return page if page and page.row.record else abort(404, "There is no such capture.")

    def _count(self) -> None:
        started = time.monotonic()
        self._totals = self.search_index.totals()
        self._counting_seconds = time.monotonic() - started

    def _refresh_for_ever(self) -> None:
        while True:
            time.sleep(max(_REFRESH_SECONDS, self._counting_seconds / _MOST_BUSY_SHARE))
            try:
                self.search_index.sync()
                self._count()
            except PagetruthError as error:
                logger.warning("%s", error)

    def _read_flags_for_ever(self) -> None:
        """Rows of earlier versions have no flags, and a worker of one may still be writing."""
        while True:
            started, done = time.monotonic(), 0
            try:
                done = self.search_index.fill_in_flags(self._flags_of, _FLAGS_AT_ONCE)
            except PagetruthError as error:
                logger.warning("%s", error)
            time.sleep(3 * (time.monotonic() - started) if done else _REFRESH_SECONDS)

    def _flags_of(self, page: IndexedPage) -> list[str]:
        try:
            return decode_outline(self.store.get(page.row.record or "")).flags
        except (DamagedCaptureError, MissingFileError):
            return []


def dataset() -> ServedDataset:
    current: ServedDataset = current_app.extensions["dataset"]
    return current
