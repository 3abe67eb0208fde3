import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from crawler.urls import Address

LEASE_SECONDS = 15.0
"""Short and often renewed, so that the URLs of a dead worker soon come back."""


@dataclass(frozen=True)
class Plan:
    """How far to go from a listed URL. It travels with each entry, whichever run captures it."""

    max_depth: int
    pages_per_site: int
    viewports: tuple[str, ...]
    trusts_loopback: bool = False
    """The list is the user's own, so its loopback URLs may be reached."""


@dataclass(frozen=True)
class Politeness:
    delay: float
    pages_per_host: int


@dataclass(frozen=True)
class Entry:
    """One URL at one viewport."""

    id: str
    address: Address
    viewport: str
    depth: int
    parent: str | None
    trusts_loopback: bool = False


@dataclass(frozen=True)
class Lease:
    entry: Entry
    token: str
    failures: int
    crashes: int = 0
    leftover: str | None = None
    """The record key under which an earlier attempt began to store files."""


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


def page_id(key: str, viewport: str) -> str:
    """Names a page at a viewport in the frontier, the index and the store."""
    return f"{hashlib.blake2b(key.encode(), digest_size=12).hexdigest()}-{viewport}"


class Frontier(Protocol):
    """Methods block, and may be called from any thread. A stale lease changes nothing."""

    @property
    def location(self) -> str: ...

    def add(self, addresses: Iterable[Address], plan: Plan) -> None:
        """Queue listed URLs. A finished page comes back only if `plan` follows it further."""

    def lease(self, most: int) -> list[Lease]:
        """The best entries whose hosts may be visited now."""

    def renew(self, leases: Iterable[Lease]) -> None: ...

    def book_visit(self, lease: Lease, delay: float = 0, longest: float = math.inf) -> float | None:
        """Take the host's next turn and give the seconds until it, unless that is over `longest`.

        The turn after it comes `delay` or the usual delay later, whichever is more.
        Leases are spaced too, but pages take different times to get ready to load.
        """

    def claim(self, lease: Lease, final: Address) -> bool:
        """Note that the entry redirected to `final`. False if that is another entry's page."""

    def finish(self, lease: Lease, links: Sequence[Address] = (), score: float = 0) -> None:
        """End the lease and, in the same step, queue the links that the entry's plan allows."""

    def follow(self, page_id: str, links: Sequence[Address], score: float) -> None:
        """Queue the links of a finished entry, as far as its plan allows."""

    def postpone(self, lease: Lease) -> None:
        """End the lease, and set the entry aside until `resume_postponed`."""

    def resume_postponed(self) -> None: ...

    def retry(self, lease: Lease, pause: float, crashed: bool = False) -> None:
        """Count a failure or a crash, and queue the entry again once its host has had `pause`."""

    def rest(self, lease: Lease, pause: float) -> None:
        """Allow no visit to the entry's host for `pause` seconds, even by pages already leased."""

    def begin_storing(self, lease: Lease, record_key: str) -> bool:
        """Note where the entry's files are about to go. False if the lease has been lost."""

    def requeue(self, page_ids: Iterable[str]) -> int:
        """Queue finished entries afresh, and say how many there were."""

    def forget(self, domain: str, page_ids: Iterable[str]) -> None:
        """Remove these entries, and all those of a domain and its subdomains."""

    def release(self, lease: Lease) -> None:
        """Queue the entry again, at no cost to it."""

    def counts(self) -> Counts: ...

    def close(self) -> None: ...
