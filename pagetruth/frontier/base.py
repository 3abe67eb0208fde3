"""The frontier's data types: entries, leases, crawl plans and counts."""

import functools
import hashlib
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from pagetruth.net.urls import PageUrl, columns_of, parse_url
from pagetruth.net.urls.scope import Scope
from pagetruth.records.ids import CaptureId
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Profile
from pagetruth.records.states import StatePlan

LEASE_SECONDS = 15.0
"""Leases are short and renewed often, so that a dead worker's URLs return quickly."""
BUSY_POLL_SECONDS = 0.25
LISTED_PRIORITY = 1.0
"""The priority of a seed. A link's priority is its parent's score, so never higher."""
URGENT_PRIORITY = 1e12
_LOCAL = "local:"
_REFUSALS = {Reason.ROBOTS_UNAVAILABLE, Reason.ROBOTS_DISALLOWED, Reason.OPTED_OUT}


class Rules(msgspec.Struct, frozen=True, omit_defaults=True):
    """A plan's scope and profile. Stored once, under a key that its entries refer to."""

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
        """The key of a cap's counter. It is per profile, since a login shows other pages."""
        return f"{name} @{self.profile.id}" if self.profile else name


@functools.lru_cache(maxsize=64)
def _key_of(rules: Rules) -> str | None:
    return None if rules == Rules() else hashlib.sha256(rules.text.encode()).hexdigest()[:12]


def columns_text(page: PageUrl) -> str | None:
    columns = columns_of(page)
    return msgspec.json.encode(columns).decode() if columns else None


@dataclass(frozen=True)
class Plan:
    """How to crawl from a seed. It is stored with each entry, so any run can continue it."""

    max_depth: int
    pages_per_site: int
    viewports: tuple[str, ...]
    trusts_loopback: bool = False
    """The seeds are the user's own, so their loopback URLs may be reached."""
    rules: Rules = field(default_factory=Rules)
    states: StatePlan | None = None
    """If None, a page that is already queued keeps its state plan."""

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
    """Why it is an action link, or "" if it is not. None for a seed or an unchecked link."""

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
    """A stored capture from before this time must be captured again."""
    writer: str | None = None
    """The lease token of the attempt that wrote `leftover`."""
    refused_by: float = 0
    """If robots.txt or an opt-out ended it before it was queued again, a time just after that."""

    @property
    def proof(self) -> tuple[str, str]:
        return self.entry.id, self.token

    @classmethod
    def local(cls, entry: Entry) -> "Lease":
        """A lease for a request that the spider made itself, outside the frontier."""
        return cls(entry, f"{_LOCAL}{secrets.token_hex(8)}", 0)

    @classmethod
    def stored(cls, fields: Mapping[str, Any], rules: Rules) -> "Lease":
        """From an entry's fields, which have the same names in every backend."""
        entry = Entry(
            fields["id"],
            parse_url(fields["url"])._replace(scheme_guessed=bool(fields["scheme_guessed"])),
            fields["viewport"],
            fields["depth"],
            fields["parent"],
            bool(fields["trusts_loopback"]),
            rules,
            json.loads(fields["columns"] or "null"),
            StatePlan.from_text(fields["states"]),
            fields["action"],
        )
        own = ("token", "failures", "crashes", "leftover", "stale_before", "writer")
        # Redis keeps whole seconds.
        refused_by = int(fields["dated"]) + 1 if fields["result"] in _REFUSALS else 0
        return cls(entry, refused_by=refused_by, **{name: fields[name] for name in own})

    @property
    def is_local(self) -> bool:
        return self.token.startswith(_LOCAL)


class PageResult(NamedTuple):
    """A finished page's result and time, kept so that the frontier need not read the index."""

    result: str = ""
    """`fit`, `unfit`, `unscored`, or the reason why there is no capture."""
    time: float = 0


class Due(NamedTuple):
    """A finished entry that is due for a refresh."""

    id: str
    seed: str | None
    """The hash of the seed from which it was first reached."""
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
        """Whether nothing is waiting or leased. A leased page may still add links."""
        return not (self.waiting or self.leased)
