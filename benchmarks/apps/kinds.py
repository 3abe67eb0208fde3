"""Names the kind of screen of a URL from a table of the application's own routes.

This is the truth that a crawl's variety is measured against, so it uses no code of the crawler.

A line of `routes/NAME.txt` is a route and its kind, and the first line that matches wins. A route
is also an example: `<main>` stands for any one segment, `<7>` for any number, and `<src/...>` for
the rest of the path. A query must be present in the URL. The kind `-` is no screen, as a download.
"""

import functools
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class _Route(NamedTuple):
    path: re.Pattern[str]
    query: set[tuple[str, str]]
    example: str
    kind: str


def _path_and_query(url: str) -> tuple[str, set[tuple[str, str]]]:
    parts = urlsplit(url)
    if parts.fragment.startswith("/"):
        parts = urlsplit(parts.fragment)
    return parts.path.rstrip("/"), set(parse_qsl(parts.query))


def _pattern(piece: str) -> str:
    if not piece.startswith("<"):
        return re.escape(piece)
    if piece.endswith("...>"):
        return ".+"
    return r"\d+" if piece[1:-1].isdigit() else "[^/]+"


@functools.cache
def _routes(name: str) -> list[_Route]:
    routes = []
    for line in (Path(__file__).parent / "routes" / f"{name}.txt").read_text().splitlines():
        if line.startswith("/"):
            route, kind = line.split(maxsplit=1)
            path, query = _path_and_query(route)
            pattern = "".join(map(_pattern, re.split("(<.*?>)", path)))
            example = re.sub(r"<|(\.\.\.)?>", "", route)
            routes.append(_Route(re.compile(pattern), query, example, kind))
    return routes


def kind_of(name: str, url: str) -> str | None:
    path, query = _path_and_query(url)
    for route in _routes(name):
        if route.path.fullmatch(path) and route.query <= query:
            return None if route.kind == "-" else route.kind
    return None


def examples(name: str) -> list[str]:
    """The first route of each kind."""
    first: dict[str, str] = {}
    for route in _routes(name):
        first.setdefault(route.kind, route.example)
    return [example for kind, example in first.items() if kind != "-"]
