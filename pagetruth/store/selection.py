"""The filters on captures that the library, the exports and the review app share.

Each is declared once, as a test of a row and as the same test in SQL. DynamoDB has no SQL, and the
review app needs it to search a million captures.
"""

import contextlib
import functools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import idna
import msgspec

from pagetruth.records.errors import InputError
from pagetruth.records.labels import Flag
from pagetruth.records.record import Profile
from pagetruth.records.rows import IndexedPage
from pagetruth.records.values import choice

LABELS, VERDICTS = ("fit", "unfit", "disagrees"), ("fit", "unfit", "none")


class _Filter(NamedTuple):
    name: str
    passes: Callable[[IndexedPage], object]
    sql: str
    values: Iterable[object] = ()


@dataclass(kw_only=True)
class Selection:
    """A capture must pass every filter that is not None."""

    site: str | None = None
    """A site such as example.com, with its subdomains, or one host such as blog.example.com."""
    viewport: str | Collection[str] | None = None
    fit: bool | None = None
    """By a person's label, or else by the score."""
    labelled: bool | None = None
    label: str | None = None
    """One of LABELS. `disagrees` is a label that differs from the model's verdict."""
    verdict: str | None = None
    """The model's: one of VERDICTS."""
    min_score: float | None = None
    max_score: float | None = None
    reason: str | None = None
    """One of the score's reasons, or the label's."""
    flag: str | None = None
    complete: bool | None = None
    """True leaves out captures that are flagged `incomplete`."""
    columns: Mapping[str, object] | None = None
    """Cells of the seed list's row."""
    locale: str | None = None
    color_scheme: str | None = None
    login: bool | None = None
    """Whether a login, or a header that may be a credential, was sent."""
    latest: bool = False
    """Only each page's newest capture. With `complete`, its newest complete one."""
    _filters: list[_Filter] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name in ("fit", "labelled", "complete", "login"):
            if (value := getattr(self, name)) not in (None, True, False):
                raise InputError(f"{name} must be True or False, not {value!r}")
        self._filters = list(self._declared())

    def _declared(self) -> Iterator[_Filter]:
        """The cheapest in SQL come first."""
        if self.fit is not None:
            yield _equal("fit", self.fit, lambda p: p.fit, "coalesce(label_fit, score_fit)")
        if self.labelled is not None:
            yield _equal("labelled", self.labelled, lambda p: bool(p.label), "(label_fit NOT NULL)")
        if self.label is not None:
            yield _of_label(choice("label", self.label, LABELS))
        if self.verdict is not None:
            fit = {"fit": True, "unfit": False}.get(choice("verdict", self.verdict, VERDICTS))
            yield _equal("verdict", fit, lambda p: p.score and p.score.fit, "score_fit")
        if self.site is not None:
            yield _of_site(self.site)
        if self.viewport is not None:
            given = [self.viewport] if isinstance(self.viewport, str) else self.viewport
            names = [name.strip().lower() for name in given]
            yield _Filter(
                "viewport", lambda p: p.row.viewport in names, _in("viewport", names), names
            )
        if (low := self.min_score) is not None:
            yield _Filter(
                "min_score", lambda p: p.score and p.score.value >= low, "score_value >= ?", [low]
            )
        if (high := self.max_score) is not None:
            yield _Filter(
                "max_score", lambda p: p.score and p.score.value <= high, "score_value <= ?", [high]
            )
        if (why := self.reason) is not None:
            sql = "(instr(score_reasons, ?) OR label_reason = ?)"
            yield _Filter("reason", lambda p: why in _reasons(p), sql, [_json(why), why])
        if self.flag is not None:
            yield _of_flag("flag", choice("flag", self.flag, list(Flag)), True)
        if self.complete is not None:
            yield _of_flag("complete", Flag.INCOMPLETE, not self.complete)
        for name, value in (self.columns or {}).items():
            yield _of_column(name, "" if value is None else str(value))
        if self.locale is not None:
            yield _of_profile("locale", _locale(self.locale), _locale_of)
        if self.color_scheme is not None:
            scheme = choice("color_scheme", self.color_scheme.strip(), ("light", "dark"))
            yield _of_profile("color_scheme", scheme, _color_scheme_of)
        if self.login is not None:
            yield _of_profile("login", self.login, _login_of)

    def sql(self) -> tuple[str, list[object]]:
        """The condition and its values, for the SQLite index. It does not cover `latest`."""
        condition = " AND ".join(each.sql for each in self._filters) or "true"
        return condition, [value for each in self._filters for value in each.values]

    def failed(self, page: IndexedPage) -> set[str]:
        """The names of the filters that a capture fails, apart from `latest`."""
        return {each.name for each in self._filters if not each.passes(page)}

    def latest_test(self, pages: Iterable[IndexedPage]) -> Callable[[IndexedPage], bool]:
        """The `latest` filter, given every version of the pages that it will be asked about."""

        def counts(page: IndexedPage) -> bool:
            is_incomplete = Flag.INCOMPLETE in (page.row.flags or ())
            return bool(page.row.record) and not (self.complete and is_incomplete)

        newest: dict[str, int] = {}
        for own in (page.row.capture_id for page in pages if counts(page)):
            if own.version > newest.get(own.page, 1):
                newest[own.page] = own.version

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


def _equal(name: str, wanted: object, read: Callable[[IndexedPage], object], sql: str) -> _Filter:
    return _Filter(name, lambda page: read(page) == wanted, f"{sql} IS ?", [wanted])


def _of_label(label: str) -> _Filter:
    if label != "disagrees":
        return _equal("label", label == "fit", lambda p: p.label and p.label.fit, "label_fit")
    return _Filter(
        "label",
        lambda p: p.label and p.score and p.label.fit != p.score.fit,
        "label_fit != score_fit",
    )


def _of_site(text: str) -> _Filter:
    host = _host(text)
    names = [host, f"www.{host}"]
    # Only a row of one of these sites can have the host, so no other row's URL is parsed.
    labels = host.partition(":")[0].split(".")
    sites = list({*names, *(".".join(labels[n:]) for n in range(len(labels) - 1))})
    return _Filter(
        "site",
        lambda p: p.row.site in names or _host(p.row.final_url or p.row.url) == host,
        f"{_in('site', sites)} AND ({_in('site', names)} OR _host(coalesce(final_url, url)) = ?)",
        [*sites, *names, host],
    )


def _reasons(page: IndexedPage) -> list[object]:
    return [*(page.score.reasons if page.score else ()), page.label and page.label.reason]


def _of_flag(name: str, flag: str, is_set: bool) -> _Filter:
    return _Filter(
        name,
        lambda p: (flag in (p.row.flags or ())) == is_set,
        "instr(flags, ?)" if is_set else "NOT coalesce(instr(flags, ?), 0)",
        [_json(flag)],
    )


def _of_column(name: str, value: str) -> _Filter:
    """A row leaves out its empty cells."""
    return _Filter(
        "columns",
        lambda p: (p.row.columns or {}).get(name, "") == value,
        "instr(columns, ?)" if value else "NOT coalesce(instr(columns, ?), 0)",
        [f"{_json(name)}:{_json(value) if value else ''}"],
    )


def _of_profile(name: str, wanted: object, read: Callable[[Profile], object]) -> _Filter:
    return _equal(
        name, wanted, lambda p: read(p.row.profile or Profile()), f"{read.__name__}(profile)"
    )


def _locale_of(profile: Profile) -> str:
    return _locale(profile.locale or "en-US")


def _color_scheme_of(profile: Profile) -> str:
    return profile.color_scheme or "light"


def _login_of(profile: Profile) -> bool:
    return profile.has_credentials


def _from_json(read: Callable[[Profile], object]) -> Callable[[str | None], object]:
    return functools.wraps(read)(lambda text: read(msgspec.json.decode(text or "{}", type=Profile)))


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


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


SQL_FUNCTIONS: list[Callable[[Any], object]] = [
    _host,
    *map(_from_json, (_locale_of, _color_scheme_of, _login_of)),
]
