"""What a capture's archive has for a URL."""

from urllib.parse import urljoin

from pagetruth.archives.writing.storage import load_outline, with_body
from pagetruth.records.recording import Exchange
from pagetruth.store.captures import archive_key
from pagetruth.store.files import FileStore

_MOST_REDIRECTS = 10


class Responses:
    def __init__(self, store: FileStore, record_key: str) -> None:
        self._store, self._key = store, archive_key(record_key)
        # In order of status, so that a whole answer takes the place of a part or an error.
        stored = sorted(load_outline(store, self._key)[0], key=lambda s: -s.exchange.status)
        self._stored = {s.exchange.url: s for s in stored if s.exchange.method == "GET"}
        self._loaded: dict[str, Exchange] = {}

    def get(self, url: str) -> Exchange | None:
        """After any redirects. None unless it is a success."""
        for _ in range(_MOST_REDIRECTS):
            if not (stored := self._stored.get(url)):
                return None
            if stored.exchange.status == 200:
                if url not in self._loaded:
                    self._loaded[url] = with_body(self._store, self._key, stored)
                return self._loaded[url]
            url = urljoin(url, dict(stored.exchange.headers).get("location", "about:blank"))
        return None
