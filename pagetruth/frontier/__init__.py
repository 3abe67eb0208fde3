"""The URLs still to capture, handed out on leases so that a crash loses none."""

from pagetruth.frontier.base import Counts, Ending, Entry, Lease, Plan, Politeness, Rules, Worker
from pagetruth.frontier.protocols import (
    Coordination,
    Counters,
    Frontier,
    HostPacing,
    Leases,
    Queue,
    Upkeep,
)
from pagetruth.frontier.sqlite import SqliteFrontier
from pagetruth.store.uris import local_path, scheme_of

__all__ = [
    "Coordination",
    "Counters",
    "Counts",
    "Ending",
    "Entry",
    "Frontier",
    "HostPacing",
    "Lease",
    "Leases",
    "Plan",
    "Politeness",
    "Queue",
    "Rules",
    "Upkeep",
    "Worker",
    "open_frontier",
]


def open_frontier(uri: str, politeness: Politeness) -> Frontier:
    if scheme_of(uri) in {"redis", "rediss", "valkey", "valkeys"}:
        from pagetruth.frontier.redis import RedisFrontier  # slow to import

        return RedisFrontier(uri, politeness)
    path = local_path(uri, "FRONTIER_URI must be a file or redis://host:port/db")
    return SqliteFrontier(path, politeness)
