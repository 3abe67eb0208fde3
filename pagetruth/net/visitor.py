"""The locale, time zone, colour scheme, headers and login that pages are visited with."""

import dataclasses
import functools
import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import msgspec

from pagetruth.net.credentials import Credentials, Login, checked_headers
from pagetruth.net.login.accounts import account_in
from pagetruth.net.urls import PageUrl
from pagetruth.records.errors import InputError
from pagetruth.records.ids import PROFILE_DIGITS
from pagetruth.records.options.base import parse
from pagetruth.records.options.capture import ProfileOptions
from pagetruth.records.record import Profile, may_be_credential
from pagetruth.store.uris import local_path, scheme_of


@dataclass(frozen=True)
class Visitor:
    """A `Profile` with its secrets, for every site."""

    locale: str | None = None
    timezone: str | None = None
    color_scheme: str | None = None
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    login: Login = field(default_factory=Login, repr=False)
    login_name: str = ""
    """Identifies the login. For a file it is the path, so that the file can be renewed."""
    archive: str = ""
    """The archive's location. Its captures get other ids than live pages and other archives."""
    account: str = ""
    """A name from the user. It replaces the login and secret headers in the profile's id."""
    header_files: dict[str, str] = field(default_factory=dict)
    """By a header's name, the file that it was read from."""
    earlier_ids: Mapping[str, str] = field(default_factory=dict)
    """Maps a profile's id to the older id that a store has for it."""

    @classmethod
    def from_options(cls, options: Mapping[str, object], prefix: str = "") -> Self:
        """`prefix` goes before an option's name in errors."""
        own = parse(ProfileOptions, {n: value for n, value in options.items() if value}, prefix)
        state, headers = own.get("storage_state"), own.get("headers")
        login = Login.read(state, f"{prefix}storage_state") if state else Login()
        account = str(own.get("account", "")).strip()
        added = checked_headers(headers, f"{prefix}headers") if headers else {}
        file = options.get("headers_file")
        return cls(
            account=account,
            header_files=dict.fromkeys(added, _place(str(file))) if file else {},
            locale=own.get("locale"),
            timezone=own.get("timezone"),
            color_scheme="dark" if own["color_scheme"] == "dark" else None,
            headers=added,
            login=login,
            login_name=_login_name(state, login) if state else "",
            archive=_location(options["archive"]) if options.get("archive") is not None else "",
        )

    @property
    def has_secrets(self) -> bool:
        return bool(self.login) or any(map(may_be_credential, self.headers))

    @functools.cached_property
    def anonymous(self) -> "Visitor":
        return Visitor(self.locale, self.timezone, self.color_scheme, archive=self.archive)

    def overridden_by(self, other: "Visitor") -> "Visitor":
        source = other if other.login_name else self
        return Visitor(
            other.locale or self.locale,
            other.timezone or self.timezone,
            other.color_scheme or self.color_scheme,
            self.headers | other.headers,
            source.login,
            source.login_name,
            other.archive or self.archive,
            other.account or self.account,
            other.header_files,
        )

    def profile_for(self, page: PageUrl) -> Profile | None:
        """None for a visit with all defaults."""
        return self.profiles[bool(self.login and self.login.of_site(page))]

    def credentials_for(self, page: PageUrl) -> Credentials | None:
        return Credentials.for_page(page, self.headers, self.login)

    def can_be(self, profile: Profile | None) -> bool:
        """Whether it has whatever login, headers and archive the profile stands for."""
        is_plain = not (profile and (profile.login or profile.headers or profile.from_archive))
        is_own = profile in self.profiles or profile in self.anonymous.profiles
        return is_own or (is_plain and not self.archive)

    @functools.cached_property
    def profiles(self) -> tuple[Profile | None, Profile | None]:
        """Without the login, and with it."""
        plain = self._profile("")
        return plain, self._profile(self.login_name) if self.login else plain

    def check_account(self, prefix: str = "") -> None:
        if self.account and not self.has_secrets:
            raise InputError(f"{prefix}account has no effect without storage_state or headers.")

    def known_by_value(self) -> "Visitor":
        """With the ids that older stores have, which hash the headers' values."""
        return _ByValue(**{f.name: getattr(self, f.name) for f in dataclasses.fields(self)})

    def _identity(self, login_name: str) -> list[object]:
        headers = [
            (name, account_in(name, value, self.header_files.get(name, ""), self.account))
            for name, value in sorted(self.headers.items())
        ]
        return [headers, {"account": self.account} if login_name and self.account else login_name]

    def _profile(self, login_name: str) -> Profile | None:
        shown = (self.locale, self.timezone, self.color_scheme)
        if not (any(shown) or self.headers or login_name or self.archive):
            return None
        source = [self.archive] if self.archive else []
        identity = identity_of([*shown, *self._identity(login_name), *source])
        return Profile(
            self.earlier_ids.get(identity, identity),
            *shown,
            headers=tuple(sorted(self.headers)),
            login=bool(login_name),
            from_archive=bool(source),
        )


class _ByValue(Visitor):
    def _identity(self, login_name: str) -> list[object]:
        return [sorted(self.headers.items()), login_name]


def identity_of(parts: object) -> str:
    return _slow_hash(msgspec.json.encode(parts, order="sorted"))


@functools.lru_cache(maxsize=256)
def _slow_hash(content: bytes) -> str:
    """Slow, so that a capture's id is no way to guess the password in a header."""
    return hashlib.scrypt(content, salt=b"pagetruth", n=2**13, r=8, p=1).hex()[:PROFILE_DIGITS]


def _login_name(source: object, login: Login) -> str:
    if not isinstance(source, str | os.PathLike):
        return hashlib.sha256(msgspec.json.encode(login)).hexdigest()
    return _place(os.fspath(source))


def _place(place: str) -> str:
    return place if scheme_of(place) else os.path.normpath(Path(place).expanduser().absolute())


def _location(archive: object) -> str:
    """The archive's canonical location."""
    if scheme_of(text := str(archive)) == "s3":
        return text.rstrip("/")
    return str(local_path(text, "The archive must be a path or s3://bucket/key").resolve())
