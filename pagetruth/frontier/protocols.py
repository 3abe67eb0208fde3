"""The frontier, in the parts that its users need. Methods block, and any thread may call them."""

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
    """Taking URLs in."""

    def add(self, addresses: Iterable[PageUrl], plan: Plan) -> None:
        """Queue listed URLs. A finished page comes back only if `plan` follows it further."""

    def add_urgent(
        self,
        address: PageUrl,
        viewport: str,
        stale_before: float = 0,
        states: StatePlan | None = None,
    ) -> None:
        """Queue one page as urgent, ahead of all that are not, even if it was finished."""

    def follow(self, page_id: str, links: Sequence[PageUrl], score: float) -> None:
        """Queue the links of a finished entry, as far as its plan allows."""

    def resume_postponed(self) -> None: ...


class Leases(Protocol):
    """Handing entries out and taking them back. A stale lease changes nothing."""

    def lease(
        self, most: int, only_urgent: bool = False, preferred: Sequence[str] = ()
    ) -> list[Lease]:
        """The best entries whose hosts may be visited now.

        Unless an urgent one is ready, each of the `preferred` hosts gives one first.
        """

    def renew(self, leases: Iterable[Lease]) -> None: ...

    def claim(self, lease: Lease, final: PageUrl) -> bool:
        """Note that the entry redirected to `final`. False if that is another's, or it is gone."""

    def begin_storing(self, lease: Lease, record_key: str) -> bool:
        """Note where the entry's files are about to go. False if the lease has been lost."""

    def finish(
        self,
        lease: Lease,
        links: Sequence[PageUrl] = (),
        score: float = 0,
        ending: PageResult = PageResult(),
    ) -> None:
        """End the lease and, in the same step, queue the links that the entry's plan allows.

        An ActionLink is queued with its reason, outside `pages_per_site`. It loses that when it is
        listed or, unless it is firm, when an ordinary link leads to it.
        """

    def retry(self, lease: Lease, pause: float, crashed: bool = False) -> None:
        """Count a failure or a crash, and queue the entry again once its host has had `pause`."""

    def release(self, lease: Lease) -> None:
        """Queue the entry again, at no cost to it."""

    def postpone(self, lease: Lease) -> None:
        """End the lease, and set the entry aside until `resume_postponed`.

        Unless its host was visited, the next of its entries can be leased at once.
        """


class HostPacing(Protocol):
    """Spacing the visits that all workers make to a host."""

    def take_turn(self, lease: Lease, delay: float) -> float:
        """0 if the page may be asked for now, and otherwise the seconds after which to try again.

        Leases are spaced too, but pages take different times to get ready to load. With a delay,
        the host is this lease's alone until `end_turn`, or for as long as a lease lasts.
        """

    def end_turn(self, lease: Lease, delay: float) -> None:
        """The host has answered. Its next turn comes `delay` from now."""

    def rest(self, lease: Lease, pause: float) -> None:
        """Allow no visit to the entry's host for `pause` seconds, even by pages already leased."""


class Maintenance(Protocol):
    """Changing what has been finished."""

    def due(self, stale_before: float) -> Iterator[Due]:
        """The finished entries whose rows are from before this time."""

    def entry(self, page_id: str) -> Entry | None: ...

    def requeue(self, page_ids: Iterable[str], stale_before: float | None = None) -> int:
        """Queue finished entries afresh, and say how many. With a time, only those still due."""

    def forget(self, domain: str, page_ids: Iterable[str]) -> None:
        """Remove these entries, and those of the domain, if one is given, and its subdomains."""


class Coordination(Protocol):
    """What workers know of one another."""

    def hold(self, duty: str, token: str, seconds: float = LEASE_SECONDS) -> bool:
        """Take or keep, for this long, a duty that one worker has at a time."""

    def check_in(self, worker: Worker, seconds: float = LEASE_SECONDS) -> None:
        """Count the worker as alive for this long."""

    def workers(self) -> list[Worker]: ...


class Counters(Protocol):
    """How the crawl stands, at a cost that does not grow with it."""

    def counts(self) -> Counts: ...

    def results(self) -> Counter[str]:
        """How many finished entries have each `PageResult.result`."""

    def urgent(self) -> int:
        """How many urgent entries are waiting or leased."""

    def state_of(self, page_id: str) -> str | None:
        """The name of one of the `Counts`, or None for an unknown page."""


class Frontier(Queue, Leases, HostPacing, Maintenance, Coordination, Counters, Protocol):
    """What a backend provides."""

    @property
    def location(self) -> str: ...

    def recover(self) -> None:
        """Take back the leases of this machine's dead runs."""

    def close(self) -> None: ...
