"""The frontier's interface, one protocol per role. Methods block and are thread-safe."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from pagetruth.frontier.base import (
    LEASE_SECONDS,
    Counts,
    Due,
    Entry,
    Lease,
    PageResult,
    Plan,
    Worker,
)
from pagetruth.net.urls import PageUrl
from pagetruth.records.states import StatePlan


class Queue(Protocol):
    """Adding URLs."""

    def add(self, addresses: Iterable[PageUrl], plan: Plan) -> None:
        """Queue seeds. A finished page is requeued only if `plan` follows it further."""

    def add_urgent(
        self,
        address: PageUrl,
        viewport: str,
        stale_before: float = 0,
        states: StatePlan | None = None,
    ) -> None:
        """Queue one page ahead of all non-urgent ones, even if it was finished."""

    def follow(self, page_id: str, links: Sequence[PageUrl], score: float) -> None:
        """Queue the links of a finished entry, as far as its plan allows."""

    def resume_postponed(self) -> None: ...


class Leases(Protocol):
    """Leasing entries and returning them. Calls with an expired lease do nothing."""

    def lease(
        self, most: int, only_urgent: bool = False, preferred: Sequence[str] = ()
    ) -> list[Lease]:
        """Lease up to `most` of the highest-priority entries whose hosts may be visited now.

        Unless an urgent entry is ready, one entry from each `preferred` host comes first.
        """

    def renew(self, leases: Iterable[Lease]) -> None: ...

    def claim(self, lease: Lease, final: PageUrl) -> bool:
        """Claim the redirect target `final`. False if it is taken, or this entry is gone.

        A listed URL takes the place of a link to its own host that has never been captured and
        is still waiting, since the page would otherwise be captured twice.
        """

    def begin_storing(self, lease: Lease, record_key: str) -> bool:
        """Record the key of the files about to be written. False if the lease was lost."""

    def finish(
        self,
        lease: Lease,
        links: Sequence[PageUrl] = (),
        score: float = 0,
        ending: PageResult = PageResult(),
    ) -> None:
        """End the lease, and atomically queue the links that the entry's plan allows.

        An ActionLink is queued with its reason, outside `pages_per_site`. The reason is cleared
        if the URL becomes a seed or, unless it is firm, if an ordinary link leads to it.
        """

    def retry(self, lease: Lease, pause: float, crashed: bool = False) -> None:
        """Count a failure or a crash, requeue the entry, and pause its host for `pause` s."""

    def release(self, lease: Lease) -> None:
        """Requeue the entry without counting a failure."""

    def postpone(self, lease: Lease) -> None:
        """End the lease, and set the entry aside until `resume_postponed`.

        Unless its host was visited, the next of its entries can be leased at once.
        """


class HostPacing(Protocol):
    """Enforcing the delay between visits to a host, across all workers."""

    def take_turn(self, lease: Lease, delay: float) -> float:
        """Return 0 if the page may be requested now, or else the seconds to wait and ask again.

        Leases are spaced too, but pages vary in how soon they start loading. With a delay, this
        lease has the host to itself until `end_turn`, or for at most a lease's duration.
        """

    def end_turn(self, lease: Lease, delay: float) -> None:
        """Record that the host has responded. Its next turn is `delay` seconds from now."""

    def rest(self, lease: Lease, pause: float) -> None:
        """Allow no visit to the entry's host for `pause` seconds, even by pages already leased."""


class Maintenance(Protocol):
    """Refreshing, requeuing and removing entries."""

    def due(self, stale_before: float) -> Iterator[Due]:
        """The finished entries whose rows are from before this time."""

    def entry(self, page_id: str) -> Entry | None: ...

    def requeue(self, page_ids: Iterable[str], stale_before: float | None = None) -> int:
        """Requeue finished entries, or only those older than the time. Returns how many."""

    def forget(self, domain: str, page_ids: Iterable[str]) -> None:
        """Remove these entries, and those of the domain, if one is given, and its subdomains."""


class Coordination(Protocol):
    """Locks and heartbeats shared by workers."""

    def hold(self, duty: str, token: str, seconds: float = LEASE_SECONDS) -> bool:
        """Acquire or renew the lock named `duty`. False if another worker holds it."""

    def check_in(self, worker: Worker, seconds: float = LEASE_SECONDS) -> None:
        """Count the worker as alive for this long."""

    def workers(self) -> list[Worker]: ...


class Counters(Protocol):
    """The crawl's progress, read in constant time."""

    def counts(self) -> Counts: ...

    def results(self) -> Counter[str]:
        """How many finished entries have each `PageResult.result`."""

    def urgent(self) -> int:
        """How many urgent entries are waiting or leased."""

    def state_of(self, page_id: str) -> str | None:
        """The entry's state, as a field name of `Counts`. None for an unknown page."""


class Frontier(Queue, Leases, HostPacing, Maintenance, Coordination, Counters, Protocol):
    """The whole interface, which each backend implements."""

    @property
    def location(self) -> str: ...

    def recover(self) -> None:
        """Release the leases of processes on this machine that have died."""

    def close(self) -> None: ...
