"""The filters on captures that the library, the exports and the review app share.

Each is a condition in SQL. A row that is not in a SQLite index is put to the same conditions.
"""

import contextlib
import functools
import re
import sqlite3
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypedDict, Unpack
from urllib.parse import urlsplit

import idna
import msgspec

from pagetruth.records.errors import InputError
from pagetruth.records.ids import highest_versions
from pagetruth.records.labels import Flag
from pagetruth.records.record import Profile
from pagetruth.records.rows import IndexedPage
from pagetruth.records.values import choice
from pagetruth.store.columns import as_json, label_columns, row_columns, score_columns
from pagetruth.store.sqlite_files import connect

FIT = "coalesce(label_fit, nullif(added, 0), score_fit)"
LABELS = {"fit": "label_fit", "unfit": "NOT label_fit", "disagrees": "label_fit != score_fit"}
VERDICTS = {"fit": "score_fit", "unfit": "NOT score_fit", "none": "score_fit IS NULL"}
_SWITCHES = {"fit", "labelled", "complete", "login", "added", "trajectories"}


class Filters(TypedDict, total=False):
    """A capture must pass every one that is not None."""

    site: str | None
    """A site such as example.com, with its subdomains, or one host such as blog.example.com."""
    viewport: str | Collection[str] | None
    fit: bool | None
    """By a person's label, or else by the score. An added shot needs no score."""
    labelled: bool | None
    label: str | None
    """One of LABELS. `disagrees` is a label that differs from the model's verdict."""
    verdict: str | None
    """The model's: one of VERDICTS."""
    min_score: float | None
    max_score: float | None
    reason: str | None
    """One of the score's reasons, or the label's."""
    flag: str | None
    complete: bool | None
    """True leaves out captures that are flagged `incomplete`."""
    columns: Mapping[str, object] | None
    """Cells of the seed list's row."""
    locale: str | None
    color_scheme: str | None
    login: bool | None
    """Whether a login, or a header that may be a credential, was sent."""
    added: bool | None
    """Whether the user added it, rather than a crawl."""
    trajectories: bool | None
    """Whether it has any."""
    latest: bool
    """Only each page's newest capture. With `complete`, its newest complete one."""


class Condition(NamedTuple):
    name: str
    sql: str
    values: Iterable[object] = ()


class Selection:
    def __init__(self, **filters: Unpack[Filters]) -> None:
        for name, value in filters.items():
            if name not in Filters.__annotations__:
                raise TypeError(f"unexpected keyword argument {name!r}")
            if name in _SWITCHES and value not in (None, True, False):
                raise InputError(f"{name} must be True or False, not {value!r}")
        self.latest, self._complete = filters.get("latest"), filters.get("complete")
        self._conditions = list(_conditions(filters))

    def sql(self) -> tuple[str, list[object]]:
        """The condition and its values, for the SQLite index. It does not cover `latest`."""
        condition = " AND ".join(each.sql for each in self._conditions) or "true"
        return condition, [value for each in self._conditions for value in each.values]

    def failed(self, page: IndexedPage) -> set[str]:
        """The names of the filters that a capture fails, apart from `latest`."""
        columns = row_columns(page.row) | score_columns(page.score) | label_columns(page.label)
        row = "SELECT " + ", ".join(f"? AS {name}" for name in columns)
        tests = ", ".join(each.sql for each in self._conditions) or "true"
        values = [*self.sql()[1], *columns.values()]
        passed = self._scratch.execute(f"SELECT {tests} FROM ({row})", values).fetchone()
        return {each.name for each, ok in zip(self._conditions, passed, strict=False) if not ok}

    @functools.cached_property
    def _scratch(self) -> sqlite3.Connection:
        connection = connect(None)
        weakref.finalize(self, connection.close)
        for function in SQL_FUNCTIONS:
            connection.create_function(function.__name__, 1, function)
        return connection

    def latest_test(self, pages: Iterable[IndexedPage]) -> Callable[[IndexedPage], bool]:
        """The `latest` filter, given every version of the pages that it will be asked about."""

        def counts(page: IndexedPage) -> bool:
            is_incomplete = Flag.INCOMPLETE in (page.row.flags or ())
            return bool(page.row.record) and not (self._complete and is_incomplete)

        newest = highest_versions(page.row.capture_id for page in pages if counts(page))

        def is_latest(page: IndexedPage) -> bool:
            own = page.row.capture_id
            ahead = own.version - newest.get(own.page, 1)
            return ahead == 0 or (ahead > 0 and not counts(page))

        return is_latest

    def check(
        self, pages: Callable[[], Iterable[IndexedPage]]
    ) -> Iterator[tuple[IndexedPage, set[str]]]:
        """Each capture, with the names of the filters that it fails. `latest` takes two passes."""
        is_latest = self.latest_test(pages()) if self.latest else None
        for page in pages():
            if page.row.record:
                earlier = {"latest"} if is_latest and not is_latest(page) else set()
                yield page, self.failed(page) | earlier


def _conditions(given: Filters) -> Iterator[Condition]:
    """The cheapest come first."""
    if (fit := given.get("fit")) is not None:
        yield Condition("fit", f"{FIT} IS ?", [fit])
    if (labelled := given.get("labelled")) is not None:
        yield Condition("labelled", "(label_fit NOT NULL) IS ?", [labelled])
    if (added := given.get("added")) is not None:
        yield Condition("added", "coalesce(added, 0) = ?", [added])
    if (has_any := given.get("trajectories")) is not None:
        yield Condition("trajectories", "(trajectories NOT NULL) = ?", [has_any])
    if (label := given.get("label")) is not None:
        yield Condition("label", LABELS[choice("label", label, LABELS)])
    if (verdict := given.get("verdict")) is not None:
        yield Condition("verdict", VERDICTS[choice("verdict", verdict, VERDICTS)])
    if (site := given.get("site")) is not None:
        yield _of_site(site)
    if (viewport := given.get("viewport")) is not None:
        names = [n.strip().lower() for n in ([viewport] if isinstance(viewport, str) else viewport)]
        yield Condition("viewport", _in("viewport", names), names)
    if (low := given.get("min_score")) is not None:
        yield Condition("min_score", "score_value >= ?", [float(low)])
    if (high := given.get("max_score")) is not None:
        yield Condition("max_score", "score_value <= ?", [float(high)])
    if (why := given.get("reason")) is not None:
        sql = "(instr(score_reasons, ?) OR label_reason = ?)"
        yield Condition("reason", sql, [as_json(why), why])
    if (flag := given.get("flag")) is not None:
        yield _containing("flag", "flags", as_json(choice("flag", flag, list(Flag))), True)
    if (complete := given.get("complete")) is not None:
        yield _containing("complete", "flags", as_json(Flag.INCOMPLETE), not complete)
    for name, value in (given.get("columns") or {}).items():
        cell = "" if value in (None, "") else as_json(str(value))  # a row omits its empty cells
        yield _containing("columns", "columns", f"{as_json(name)}:{cell}", bool(cell))
    if (locale := given.get("locale")) is not None:
        yield Condition("locale", "_locale_of(profile) = ?", [_locale(locale)])
    if (scheme := given.get("color_scheme")) is not None:
        scheme = choice("color_scheme", scheme.strip(), ("light", "dark"))
        sql = "coalesce(json_extract(profile, '$.color_scheme'), 'light') = ?"
        yield Condition("color_scheme", sql, [scheme])
    if (login := given.get("login")) is not None:
        yield Condition("login", "_login_of(profile) = ?", [login])


def _of_site(text: str) -> Condition:
    host = _host(text)
    names = [host, f"www.{host}"]
    # Only a row of one of these sites can have the host, so no other row's URL is parsed.
    labels = host.partition(":")[0].split(".")
    sites = list({*names, *(".".join(labels[n:]) for n in range(len(labels) - 1))})
    sql = f"{_in('site', sites)} AND ({_in('site', names)} OR _host(coalesce(final_url, url)) = ?)"
    return Condition("site", sql, [*sites, *names, host])


def _containing(name: str, column: str, text: str | None, is_wanted: bool) -> Condition:
    sql = f"instr({column}, ?)"
    return Condition(name, sql if is_wanted else f"NOT coalesce({sql}, 0)", [text])


def _locale_of(profile: str | None) -> str:
    return _locale(msgspec.json.decode(profile or "{}", type=Profile).locale or "en-US")


def _login_of(profile: str | None) -> bool:
    return msgspec.json.decode(profile or "{}", type=Profile).has_credentials


def _locale(text: str) -> str:
    return text.strip().lower().replace("_", "-").removesuffix(".utf-8")


def _host(text: str) -> str:
    """The host in a name or a URL, without `www.`."""
    try:
        host = urlsplit(text if "//" in text else f"//{text.strip()}").netloc.lower()
    except ValueError as error:
        raise InputError(f"site must be like example.com, not {text!r}") from error
    with contextlib.suppress(UnicodeError):
        host = host if host.isascii() else idna.encode(host, uts46=True).decode()
    return re.sub(r"^www\.|\.$", "", host)


def _in(column: str, values: Collection[str]) -> str:
    return f"{column} IN ({', '.join('?' * len(values))})"


SQL_FUNCTIONS: list[Callable[[Any], str | bool]] = [_host, _locale_of, _login_of]
