"""The id of a capture in the frontier, the index and the store."""

import hashlib
import posixpath
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

PROFILE_DIGITS, ADDED_DIGITS = 10, 16
_MARK = "~"
_ID = re.compile(
    rf"(?s)([^-]*)(?:-(.+?)(?:_([0-9a-f]{{{PROFILE_DIGITS}}}))?"
    rf"(?:_added_([0-9a-f]{{{ADDED_DIGITS}}}))?(?:-([0-9]+))?)?"
)


def page_hash(key: str) -> str:
    return hashlib.blake2b(key.encode(), digest_size=12).hexdigest()


@dataclass(frozen=True, order=True)
class CaptureId:
    """Written as HASH-VIEWPORT, then _PROFILE if it has one, then -2, -3 for later versions.

    A shot that the user added has _added_DIGEST before its version, of its content or its name.
    """

    hash: str
    viewport: str
    profile: str = ""
    version: int = 1
    added: str = ""

    @classmethod
    def of(cls, key: str, viewport: str, profile: str = "") -> Self:
        """The id of a page's first capture. `key` is its `PageUrl.key`."""
        return cls(page_hash(key), viewport, profile)

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _ID.fullmatch(text)
        if not found:
            return cls(text, "")
        return cls(found[1], found[2] or "", found[3] or "", int(found[5] or 1), found[4] or "")

    @classmethod
    def of_file(cls, key: str) -> Self:
        return cls.parse(posixpath.basename(key).partition(".")[0].partition(_MARK)[0])

    def unique_name(self) -> str:
        """A file name with a random suffix, so that no other attempt can overwrite it."""
        return marked_name(str(self), secrets.token_hex(4))

    @property
    def page(self) -> str:
        """The id without its version, which is also the id of its frontier entry."""
        page = f"{self.hash}-{self.variant}" if self.variant else self.hash
        return f"{page}_added_{self.added}" if self.added else page

    @property
    def variant(self) -> str:
        """The viewport and profile, which distinguish the captures of one URL."""
        return f"{self.viewport}_{self.profile}" if self.profile else self.viewport

    def at_version(self, version: int) -> Self:
        return replace(self, version=version)

    def as_added(self, digest: str) -> Self:
        return replace(self, added=digest)

    def __str__(self) -> str:
        return self.page if self.version == 1 else f"{self.page}-{self.version}"


def highest_versions(ids: Iterable[CaptureId]) -> dict[str, int]:
    """By page. To save memory, pages with only a first version are left out."""
    highest: dict[str, int] = {}
    for own in ids:
        if own.version > highest.get(own.page, 1):
            highest[own.page] = own.version
    return highest


def marked_name(name: str, mark: str) -> str:
    return f"{name}{_MARK}{mark}"


def has_unique_name(key: str) -> bool:
    return _MARK in posixpath.basename(key)
