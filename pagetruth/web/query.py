"""Parsing and checking a request's query string."""

import math
from collections.abc import Collection
from urllib.parse import urlencode

from flask import abort, request

from pagetruth.net.urls import BadUrlError, PageUrl, parse_url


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

    def address(self) -> PageUrl | None:
        """The `site` argument, which may be a whole URL."""
        try:
            return parse_url(self.given.get("site", ""))
        except BadUrlError:
            return None

    def site(self) -> str:
        address = self.address()
        return address.site if address else self.given.get("site", "")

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
