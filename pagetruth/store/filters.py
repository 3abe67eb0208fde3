"""Choosing captures by what the index says of them."""

import contextlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import idna

from pagetruth.records.errors import InputError
from pagetruth.records.record import Profile
from pagetruth.records.rows import IndexedPage, PageRow

_DEFAULT_LOCALE, _DEFAULT_SCHEME = "en-US", "light"


@dataclass(kw_only=True)
class Filters:
    """None lets everything pass. A value may be spelt in any way that a crawl takes."""

    fit: bool | None = None
    min_score: float | None = None
    labelled: bool | None = None
    site: str | None = None
    viewport: str | None = None
    locale: str | None = None
    color_scheme: str | None = None
    login: bool | None = None
    columns: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("fit", "labelled", "login"):
            if (value := getattr(self, name)) not in (None, True, False):
                raise InputError(f"{name} must be True or False, not {value!r}")
        self.site = self.site and _host(self.site)
        self.viewport = self.viewport and self.viewport.strip().lower()
        self.locale = self.locale and _locale(self.locale)
        self.color_scheme = self.color_scheme and self.color_scheme.strip().lower()
        if self.color_scheme not in (None, "light", "dark"):
            raise InputError(f"color_scheme must be light or dark, not {self.color_scheme!r}")

    def passes(self, page: IndexedPage) -> bool:
        row, profile = page.row, page.row.profile or Profile()
        pairs: list[tuple[object, object]] = [
            (self.fit, page.fit),
            (self.labelled, page.label is not None),
            (self.viewport, row.viewport),
            (self.locale, _locale(profile.locale or _DEFAULT_LOCALE)),
            (self.color_scheme, profile.color_scheme or _DEFAULT_SCHEME),
            (self.login, profile.has_credentials),
        ]
        for name, value in self.columns.items():  # a row leaves out its empty cells
            pairs.append(("" if value is None else str(value), (row.columns or {}).get(name, "")))
        return (
            all(wanted is None or wanted == found for wanted, found in pairs)
            and (self.min_score is None or bool(page.score and page.score.value >= self.min_score))
            and (self.site is None or self._is_of_site(row))
        )

    def _is_of_site(self, row: PageRow) -> bool:
        return self.site in (row.site, _host(row.final_url or row.url))


def _locale(text: str) -> str:
    return text.strip().lower().replace("_", "-").removesuffix(".utf-8")


def _host(text: str) -> str:
    """Of a name or a URL."""
    try:
        host = urlsplit(text if "//" in text else f"//{text.strip()}").netloc.lower()
    except ValueError as error:
        raise InputError(f"site must be like example.com, not {text!r}") from error
    with contextlib.suppress(UnicodeError):
        host = host if host.isascii() else idna.encode(host, uts46=True).decode()
    return re.sub(r"^www\.|\.$", "", host)
