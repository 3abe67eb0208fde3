"""scrapy-playwright's contexts. Each page has its own, made with the named one's options."""

import functools
import hashlib
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from cachetools import LRUCache
from scrapy.settings import BaseSettings

from crawler.config.settings import is_given
from pagetruth.browser.tab.scripted import check_context_options
from pagetruth.browser.tab.step_login import NamedContext
from pagetruth.net.credentials import checked_headers
from pagetruth.net.visitor import Visitor
from pagetruth.records.errors import InputError
from pagetruth.records.record import may_be_credential
from pagetruth.store.dataset import state_folder
from pagetruth.store.files import open_store

DEFAULT = "default"
_VISITORS_OPTIONS = {
    "storage_state": "storage_state",
    "extra_http_headers": "headers",
    "locale": "locale",
    "timezone_id": "timezone",
    "color_scheme": "color_scheme",
}
_KEPT = 1000


@dataclass(frozen=True)
class Context:
    visitor: Visitor = field(default_factory=Visitor)
    options: dict[str, Any] = field(default_factory=dict, repr=False)
    """What is left for Playwright."""

    @classmethod
    def read(cls, given: object, source: str) -> Self:
        if not isinstance(given, Mapping):
            raise InputError(f"{source} must be a dictionary of Playwright's context options.")
        check_context_options(given, source)
        options = dict(given)
        own = {ours: options.pop(theirs, None) for theirs, ours in _VISITORS_OPTIONS.items()}
        if agent := options.pop("user_agent", None):
            own["headers"] = {**(own["headers"] or {}), "user-agent": agent}
        return cls(Visitor.from_options(own, f"In {source}, "), options)


class Contexts:
    """A context that is asked for by name keeps a site's cookies and storage from page to page."""

    def __init__(self, settings: BaseSettings) -> None:
        try:
            given = settings.getdict("PLAYWRIGHT_CONTEXTS")
        except (ValueError, TypeError):
            raise InputError('PLAYWRIGHT_CONTEXTS must be like {"default": {...}}.') from None
        self.named = {n: Context.read(o, "PLAYWRIGHT_CONTEXTS") for n, o in given.items()}
        self._made: deque[str] = deque()
        self._states = LRUCache[str, NamedContext](_KEPT)
        self._store_uri = str(settings["STORE_URI"])
        name = "DEFAULT_REQUEST_HEADERS"
        headers = checked_headers(settings.getdict(name), name) if is_given(settings, name) else {}
        self.public_headers = {n: v for n, v in headers.items() if not may_be_credential(n)}
        """For the spider's requests without a browser, which may go to any host."""
        default = self.named.get(DEFAULT, Context())
        self.visitor = Visitor(headers=headers).overridden_by(default.visitor)
        """What the settings say of every page. It goes into the entries that the run lists."""
        self.named[DEFAULT] = Context(options=default.options)

    def keep(self, name: str, context: Context) -> Context:
        """As in scrapy-playwright, the first request to use a name gives its options."""
        if name != DEFAULT:
            self.named[name] = context
            self._made.append(name)
            if len(self._made) > _KEPT:  # a spider may make up a name for every request
                self.named.pop(self._made.popleft(), None)
        return context

    def state_of(self, name: str, site: str) -> NamedContext:
        key = hashlib.sha256(ascii((name, site)).encode()).hexdigest()[:32]
        if key not in self._states:
            self._states[key] = NamedContext(self._markers / key)
        return self._states[key]

    @functools.cached_property
    def _markers(self) -> Path:
        return state_folder(open_store(self._store_uri)) / "signed-in-contexts"
