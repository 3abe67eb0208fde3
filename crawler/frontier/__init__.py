"""The URLs still to capture, handed out on leases so that a crash loses none."""

from crawler.frontier.base import Counts, Entry, Frontier, Lease, Plan, Politeness
from crawler.frontier.sqlite import SqliteFrontier
from pagestore.uris import local_path

__all__ = ["Counts", "Entry", "Frontier", "Lease", "Plan", "Politeness", "open_frontier"]


def open_frontier(uri: str, politeness: Politeness) -> Frontier:
    return SqliteFrontier(local_path(uri, "FRONTIER_URI must be a file"), politeness)
