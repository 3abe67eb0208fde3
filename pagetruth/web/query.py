"""Parsing and checking a request's query string."""

import math
from collections.abc import Collection
from urllib.parse import urlencode

from flask import abort, request

from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.records.ids import page_hash
from pagetruth.records.rows import IndexedPage
from pagetruth.store.index.search import Place
from pagetruth.store.index.search_index import SearchIndex

_YES_OR_NO = {"yes": True, "no": False}


class QueryArgs:
    def __init__(self) -> None:
        self.given = {name: value.strip() for name, value in request.args.items() if value.strip()}

    def number(self, name: str) -> float | None:
        try:
            value = float(self.given[name]) if name in self.given else None
        except ValueError:
            value = math.nan
        if value is not None and not 0 <= value < 2**53:
            abort(400, f"The filter {name} must be a number of 0 or more.")
        return value

    def choice(self, name: str, choices: Collection[str], default: str = "") -> str:
        if name in self.given and self.given[name] not in choices:
            abort(400, f"The filter {name} must be one of {', '.join(choices)}.")
        return self.given.get(name, default)

    def switch(self, name: str) -> bool | None:
        return _YES_OR_NO.get(self.choice(name, _YES_OR_NO))

    def place(self, search_index: SearchIndex) -> tuple[Place, list[IndexedPage]]:
        """What the `site` argument means: a URL, a site or a part of a name. Also a URL's rows."""
        text = self.given.get("site", "").lower()
        try:
            address = parse_url(self.given.get("site", ""))
        except BadUrlError:
            address = None
        if address and (address.rest != "/" or not address.scheme_guessed):
            rows = _rows_of(address, search_index)
            return Place([page.row.id for page in rows], address.site), rows
        site = address.site if address else text
        if search_index.has_site(site):
            return Place(site=site), []
        return Place(site=site.removeprefix("www."), is_part=True), []

    @property
    def before(self) -> int:
        return int(self.number("before") or 0)

    def paging(self, positions: list[int], size: int) -> dict[str, str | None]:
        """Links to the first page and the next. If there is more, `positions` has one too many."""

        def link(before: int | None) -> str:
            query = {name: v for name, v in (self.given | {"before": before}).items() if v}
            return f"{request.path}?{urlencode(query)}"

        return {
            "first": link(None) if self.before else None,
            "next": link(positions[size - 1]) if len(positions) > size else None,
        }


def _rows_of(address: PageUrl, search_index: SearchIndex) -> list[IndexedPage]:
    plain = address.without_noise()
    urls = {address.url, *(plain._replace(scheme=scheme).url for scheme in ("http", "https"))}
    return search_index.of_url(page_hash(address.key), urls)
