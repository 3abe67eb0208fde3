"""Reading a saved login and extra headers, and restricting them to their site."""

import hashlib
import json
import math
import os
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any, Literal, Self

import msgspec

from pagetruth.net.urls import BadUrlError, PageUrl, is_ip_address, is_within, parse_url
from pagetruth.records.errors import InputError
from pagetruth.store.files.fetch import open_file

MAX_LOGIN_BYTES = 20_000_000
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9a-z-]+")
_RESERVED_HEADER = re.compile(
    r"host|connection|content-length|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade"
)


class Cookie(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    name: str
    value: str
    domain: str
    """With a leading dot, its subdomains get the cookie too."""
    path: str = "/"
    expires: float = -1
    http_only: bool = False
    secure: bool = False
    same_site: Literal["Strict", "Lax", "None"] | None = None

    def __post_init__(self) -> None:
        if not math.isfinite(self.expires):
            raise ValueError(f"the cookie {self.name!r} has expires={self.expires}, not a time")

    @property
    def has_expired(self) -> bool:
        return 0 <= self.expires < time.time()

    def belongs_to(self, page: PageUrl) -> bool:
        """Whether it belongs to the page's site. Cookies ignore ports."""
        domain = self.domain.lstrip(".").lower()
        if is_ip_address(page.hostname) or "." not in page.hostname:
            return domain == page.hostname
        return is_within(domain, page.site)

    def goes_to(self, page: PageUrl) -> bool:
        is_own_host = self.domain == page.hostname or (
            f".{page.hostname}".endswith(self.domain) and self.domain[0] == "."
        )
        is_safe = page.scheme == "https" or not self.secure
        return is_own_host and is_safe and page.rest.startswith(self.path) and not self.has_expired


class StorageItem(msgspec.Struct, frozen=True):
    name: str
    value: str


class Origin(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    origin: str
    local_storage: tuple[StorageItem, ...]
    indexed_db: list[Any] | None = msgspec.field(default=None, name="indexedDB")
    opfs: list[Any] | None = None
    """The files in its origin private file system."""

    def belongs_to(self, page: PageUrl) -> bool:
        try:
            return parse_url(self.origin).site == page.site
        except BadUrlError:
            return False


class Login(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Playwright's storage state."""

    cookies: tuple[Cookie, ...] = ()
    origins: tuple[Origin, ...] = ()

    @classmethod
    def read(cls, source: object, name: str) -> Self:
        """Read a path, an s3:// URI or a dictionary. `name` is the option to name in errors."""
        try:
            if not isinstance(source, str | os.PathLike):
                return cls._from(source)
            with open_file(os.fspath(source), "saved login") as file:
                content = file.read(MAX_LOGIN_BYTES + 1)
            if len(content) > MAX_LOGIN_BYTES:
                raise ValueError(f"it is over {MAX_LOGIN_BYTES // 10**6} MB")
            return cls._from(json.loads(content))
        except (ValueError, RecursionError) as error:
            cause = "it is not text" if isinstance(error, UnicodeError) else error
            raise InputError(
                f"{name} must be a login as Playwright's storage_state() saves it: {cause}"
            ) from None

    @classmethod
    def _from(cls, state: object) -> Self:
        """Convert a storage state, dropping passkeys (`credentials`): they only sign in anew."""
        if not (isinstance(state, Mapping) and "credentials" in state):
            return msgspec.convert(state, cls)
        login = msgspec.convert({k: v for k, v in state.items() if k != "credentials"}, cls)
        if state["credentials"] and not login:
            raise ValueError("it has only passkeys, so sign in before saving it")
        return login

    @property
    def needs_playwright(self) -> bool:
        """Whether it has IndexedDB or OPFS data, which only Playwright can restore."""
        return any(origin.indexed_db or origin.opfs for origin in self.origins)

    def of_site(self, page: PageUrl) -> "Login":
        """The part for the page's site, without sign-in providers, trackers and other sites."""
        return Login(
            tuple(cookie for cookie in self.cookies if cookie.belongs_to(page)),
            tuple(origin for origin in self.origins if origin.belongs_to(page)),
        )

    def __bool__(self) -> bool:
        return bool(self.cookies or self.origins)

    def __repr__(self) -> str:
        return f"<Login with {len(self.cookies)} cookies>"


class Credentials(msgspec.Struct, frozen=True):
    """The headers and login that are sent to one site, and to no other."""

    site: str
    headers: tuple[tuple[str, str], ...] = ()
    login: Login = Login()

    @classmethod
    def for_page(cls, page: PageUrl, headers: Mapping[str, str], login: Login) -> Self | None:
        """The credentials for the page's site. A Cookie header is turned into browser cookies."""
        pairs = (pair.strip().partition("=") for pair in headers.get("cookie", "").split(";"))
        cookies = tuple(Cookie(name, value, page.hostname) for name, _, value in pairs if name)
        login = login.of_site(page)
        login = Login(login.cookies + cookies, login.origins)
        others = tuple(sorted(pair for pair in headers.items() if pair[0] != "cookie"))
        return cls(page.site, others, login) if others or login else None

    @property
    def id(self) -> str:
        """A hash of the site and its saved login. Keep it private."""
        return hashlib.sha256(msgspec.json.encode([self.site, self.login])).hexdigest()[:32]

    def headers_for(self, page: PageUrl) -> dict[str, str]:
        """The headers, cookies included, for a request made without the browser."""
        if page.site != self.site:
            return {}
        cookies = "; ".join(f"{c.name}={c.value}" for c in self.login.cookies if c.goes_to(page))
        return dict(self.headers) | ({"cookie": cookies} if cookies else {})

    def values(self) -> Iterator[tuple[str, str]]:
        """The name and value of every header, cookie and stored item."""
        yield from self.headers
        yield from ((cookie.name, cookie.value) for cookie in self.login.cookies)
        for origin in self.login.origins:
            yield from ((item.name, item.value) for item in origin.local_storage)
            yield "", msgspec.json.encode(origin.indexed_db).decode()

    def __repr__(self) -> str:
        return f"<Credentials for {self.site}>"


def checked_headers(given: object, option: str) -> dict[str, str]:
    """Validate headers and lower-case their names. Errors never include a value."""
    if not isinstance(given, Mapping):
        raise InputError(f'{option} must be like {{"Name": "value"}}.')
    headers = {str(name).lower(): str(value) for name, value in given.items() if value is not None}
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise InputError(f"{option} has a header whose name is not valid.")
        if _RESERVED_HEADER.fullmatch(name):
            raise InputError(
                f"{option} cannot set the header {name}: that is the browser's to set."
            )
        if not re.fullmatch(r"[\t -~]*", value):
            raise InputError(
                f"{option} gives the header {name} a value that is not one ASCII line."
            )
    return headers
