"""The queue of URLs to capture. They are leased, not popped, so a crash loses none."""

from pagetruth.frontier.base import (
    Counts,
    Entry,
    Lease,
    PageResult,
    Plan,
    Politeness,
    Rules,
    Worker,
)
from pagetruth.frontier.protocols import Coordination, Frontier, HostPacing, Leases, Queue
from pagetruth.frontier.sqlite import SqliteFrontier
from pagetruth.store.uris import local_path, scheme_of

__all__ = [
    "Coordination",
    "Counts",
    "Entry",
    "Frontier",
    "HostPacing",
    "Lease",
    "Leases",
    "PageResult",
    "Plan",
    "Politeness",
    "Queue",
    "Rules",
    "Worker",
    "open_frontier",
]


def open_frontier(uri: str, politeness: Politeness) -> Frontier:
    if scheme_of(uri) in {"redis", "rediss", "valkey", "valkeys"}:
        from pagetruth.frontier.redis import RedisFrontier  # slow to import

        return RedisFrontier(uri, politeness)
    path = local_path(uri, "FRONTIER_URI must be a file or redis://host:port/db")
    return SqliteFrontier(path, politeness)
