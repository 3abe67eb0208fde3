import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from crawler.urls import Address

LEASE_SECONDS = 15.0
"""Short and often renewed, so that the URLs of a dead worker soon come back."""
BUSY_POLL_SECONDS = 0.25
LISTED_PRIORITY = 1.0
"""A link's priority is its parent's score, and so no higher."""
URGENT_PRIORITY = 1e12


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
    stale_before: float = 0
    """A stored capture from before this time will not do."""

    @property
    def proof(self) -> tuple[str, str]:
        return self.entry.id, self.token


class Ending(NamedTuple):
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


def page_hash(key: str) -> str:
    return hashlib.blake2b(key.encode(), digest_size=12).hexdigest()


def page_id(key: str, viewport: str) -> str:
    """Names a page at a viewport in the frontier, the index and the store."""
    return f"{page_hash(key)}-{viewport}"


class Frontier(Protocol):
    """Methods block, and may be called from any thread. A stale lease changes nothing."""

    @property
    def location(self) -> str: ...

    def recover(self) -> None:
        """Take back the leases of this machine's dead runs."""

    def add(self, addresses: Iterable[Address], plan: Plan) -> None:
        """Queue listed URLs. A finished page comes back only if `plan` follows it further."""

    def hurry(self, address: Address, viewport: str, stale_before: float = 0) -> None:
        """Queue one page as urgent, ahead of all that are not, even if it was finished."""

    def lease(
        self, most: int, only_urgent: bool = False, preferred: Sequence[str] = ()
    ) -> list[Lease]:
        """The best entries whose hosts may be visited now.

        Unless an urgent one is ready, each of the `preferred` hosts gives one first.
        """

    def renew(self, leases: Iterable[Lease]) -> None: ...

    def take_turn(self, lease: Lease, delay: float) -> float:
        """0 if the page may be asked for now, and otherwise the seconds after which to try again.

        Leases are spaced too, but pages take different times to get ready to load. With a delay,
        the host is this lease's alone until `end_turn`, or for as long as a lease lasts.
        """

    def end_turn(self, lease: Lease, delay: float) -> None:
        """The host has answered. Its next turn comes `delay` from now."""

    def claim(self, lease: Lease, final: Address) -> bool:
        """Note that the entry redirected to `final`. False if that is another entry's page."""

    def finish(
        self,
        lease: Lease,
        links: Sequence[Address] = (),
        score: float = 0,
        ending: Ending = Ending(),
    ) -> None:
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

    def due(self, stale_before: float) -> Iterator[Due]:
        """The finished entries whose rows are from before this time."""

    def requeue(self, page_ids: Iterable[str], stale_before: float | None = None) -> int:
        """Queue finished entries afresh, and say how many. With a time, only those still due."""

    def forget(self, domain: str, page_ids: Iterable[str]) -> None:
        """Remove these entries, and all those of a domain and its subdomains."""

    def release(self, lease: Lease) -> None:
        """Queue the entry again, at no cost to it."""

    def state_of(self, page_id: str) -> str | None:
        """The name of one of the `Counts`, or None for an unknown page."""

    def hold(self, duty: str, token: str, seconds: float = LEASE_SECONDS) -> bool:
        """Take or keep, for this long, a duty that one worker has at a time."""

    def check_in(self, worker: Worker, seconds: float = LEASE_SECONDS) -> None:
        """Count the worker as alive for this long."""

    def workers(self) -> list[Worker]: ...

    def counts(self) -> Counts: ...

    def results(self) -> Counter[str]:
        """How many finished entries have each `Ending.result`."""

    def urgent(self) -> int:
        """How many urgent entries are waiting or leased."""

    def close(self) -> None: ...
