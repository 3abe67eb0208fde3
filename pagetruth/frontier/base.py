"""What the frontier holds and hands out."""

import functools
import hashlib
import secrets
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from pagetruth.net.urls import PageUrl, columns_of
from pagetruth.net.urls.scope import Scope
from pagetruth.records.ids import CaptureId
from pagetruth.records.record import Profile
from pagetruth.records.states import StatePlan

LEASE_SECONDS = 15.0
"""Short and often renewed, so that the URLs of a dead worker soon come back."""
BUSY_POLL_SECONDS = 0.25
LISTED_PRIORITY = 1.0
"""A link's priority is its parent's score, and so no higher."""
URGENT_PRIORITY = 1e12
_LOCAL = "local:"


class Rules(msgspec.Struct, frozen=True, omit_defaults=True):
    """The part of a plan that is stored once, under a key that its entries carry."""

    scope: Scope = Scope()
    profile: Profile | None = None

    @property
    def key(self) -> str | None:
        return _key_of(self)

    @property
    def text(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_text(cls, text: str | None) -> "Rules":
        return msgspec.json.decode(text, type=cls) if text else cls()

    def cap_of(self, name: str) -> str:
        """Each profile has caps of its own, since a login shows other pages."""
        return f"{name} @{self.profile.id}" if self.profile else name


@functools.lru_cache(maxsize=64)
def _key_of(rules: Rules) -> str | None:
    return None if rules == Rules() else hashlib.sha256(rules.text.encode()).hexdigest()[:12]


def columns_text(page: PageUrl) -> str | None:
    columns = columns_of(page)
    return msgspec.json.encode(columns).decode() if columns else None


@dataclass(frozen=True)
class Plan:
    """How far to go from a listed URL. It travels with each entry, whichever run captures it."""

    max_depth: int
    pages_per_site: int
    viewports: tuple[str, ...]
    trusts_loopback: bool = False
    """The list is the user's own, so its loopback URLs may be reached."""
    rules: Rules = field(default_factory=Rules)
    states: StatePlan | None = None
    """Without one, a known page keeps the one that it has."""

    def ids_of(self, page: PageUrl) -> list[CaptureId]:
        profile = self.rules.profile.id if self.rules.profile else ""
        return [CaptureId.of(page.key, viewport, profile) for viewport in self.viewports]


@dataclass(frozen=True)
class Politeness:
    delay: float
    pages_per_host: int


@dataclass(frozen=True)
class Entry:
    """One URL at one viewport."""

    id: str
    address: PageUrl
    viewport: str
    depth: int
    parent: str | None
    trusts_loopback: bool = False
    rules: Rules = field(default_factory=Rules)
    columns: dict[str, str] | None = field(default=None, hash=False)
    states: StatePlan | None = None
    action: str | None = None
    """Why the link acts, or "" if it does not. None if it is listed, or was queued unexamined."""

    @classmethod
    def listed(
        cls, page: PageUrl, viewport: str, rules: Rules, trusts_loopback: bool = False
    ) -> "Entry":
        (own,) = Plan(0, 0, (viewport,), rules=rules).ids_of(page)
        return cls(own.page, page, viewport, 0, None, trusts_loopback, rules, columns_of(page))

    def id_at(self, page: PageUrl) -> str:
        """The id of another URL at the same viewport and profile."""
        own = CaptureId.parse(self.id)
        return CaptureId.of(page.key, own.viewport, own.profile).page


@dataclass(frozen=True)
class Lease:
    entry: Entry
    token: str
    failures: int
    crashes: int = 0
    leftover: str | None = None
    """The record key under which an earlier attempt began to store files."""
    stale_before: float = 0
    """A stored capture from before this time will not do."""
    writer: str | None = None
    """The token of the attempt that `leftover` is of."""

    @property
    def proof(self) -> tuple[str, str]:
        return self.entry.id, self.token

    @classmethod
    def local(cls, entry: Entry) -> "Lease":
        """For a request of the spider's own, which the frontier never holds."""
        return cls(entry, f"{_LOCAL}{secrets.token_hex(8)}", 0)

    @property
    def is_local(self) -> bool:
        return self.token.startswith(_LOCAL)


CAPTURED_RESULTS = ("fit", "unfit", "unscored")


class PageResult(NamedTuple):
    """What the frontier keeps of a page's row, so that it can tell without asking the index."""

    result: str = ""
    """`fit`, `unfit`, `unscored`, or the reason why there is no capture."""
    time: float = 0


class Due(NamedTuple):
    id: str
    seed: str | None
    """The hash of the listed page from which it was first reached."""
    depth: int


@dataclass(frozen=True)
class Worker:
    name: str
    done_per_minute: float = 0
    captured_per_minute: float = 0


@dataclass(frozen=True)
class Counts:
    waiting: int = 0
    leased: int = 0
    done: int = 0
    postponed: int = 0

    @property
    def finished(self) -> bool:
        """Not the same as having nothing to lease: a leased page may yet bring links."""
        return not (self.waiting or self.leased)
