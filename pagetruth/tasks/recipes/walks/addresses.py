"""What going from one address to another means."""

import re
from urllib.parse import SplitResult, parse_qsl, urljoin, urlsplit

from pagetruth.records.record import Element
from pagetruth.records.trajectories import TaskKind

_FILTER_KEY = re.compile(
    r"(?i)filter|facet|label|milestone|project|assignee|poster|author|owner|state|status|type"
    r"|categor|collection|tag|topic|brand|colou?r|price|archived|year"
)
_SORT_KEY = re.compile(r"(?i)sort|order")
_FILE = re.compile(
    r"(?i)\.(pdf|zip|gz|rss|atom|txt|csv|xlsx?|docx?|png|jpe?g|gif|svg|webp|mp[34]|patch|diff"
    r"|m?js|css|json|xml)$|/raw/"
)
_NO_FILTER = {"all", "any", "0", "{}"}


def link_of(element: Element, url: str) -> str:
    """Where it leads from the page at `url`. Nothing, for a place in that page."""
    href = element.attributes.get("href", "")
    try:
        return urljoin(url, href) if re.match(r"(?!javascript:)([^#]|#!?/)", href) else ""
    except ValueError:
        return ""


def is_same_page(one: str, other: str) -> bool:
    """Whatever their queries."""
    return _path_of(one) == _path_of(other)


def is_file(url: str) -> bool:
    return bool(_FILE.search(_path_of(url)))


def is_below(inner: str, outer: str) -> bool:
    return _path_of(inner).startswith(f"{_path_of(outer)}/")


def refinement(before: str, after: str) -> TaskKind | None:
    """Whether the new query filters or sorts the page."""
    keys = [key for key, value in _query_of(after) - _query_of(before) if value not in _NO_FILTER]
    if not is_same_page(before, after):
        return None
    if any(map(_FILTER_KEY.search, keys)):
        return TaskKind.FILTER
    # An application may write out its default order along with any other change.
    others = {key for key in keys if not _SORT_KEY.search(key)}
    return TaskKind.SORT if len(others) < len(keys) and others <= {"page", "p", "dir"} else None


def order_of(url: str) -> str:
    """`ascending` or `descending`, if its query says so. Django's `ordering` has only a minus."""
    for key, value in sorted(_query_of(url)):
        if found := re.search(r"(?i)(?:^|[\W_])(asc|desc)(ending)?$", value):
            return f"{found[1].lower()}ending"
        if key == "ordering" or (_SORT_KEY.search(key) and value.startswith("-")):
            return "descending" if value.startswith("-") else "ascending"
    return ""


def filters_of(url: str) -> set[tuple[str, str]]:
    return {(k, v) for k, v in _query_of(url) if _FILTER_KEY.search(k) and v not in _NO_FILTER}


def identity_of(url: str) -> tuple[str, frozenset[tuple[str, str]]]:
    return _path_of(url), _query_of(url)


def _route_of(url: str) -> SplitResult:
    """A router may keep its path and query in the fragment."""
    return urlsplit(re.sub(r"/?#!?/", "/", url, count=1))


def _path_of(url: str) -> str:
    route = _route_of(url)
    return route.netloc + route.path.rstrip("/")


def _query_of(url: str) -> frozenset[tuple[str, str]]:
    return frozenset(parse_qsl(_route_of(url).query))
