"""Queueing finished URLs again, and why some cannot be."""

from collections import Counter

from pagetruth.frontier.protocols import Frontier

NOT_REQUEUED = {
    "open": "already in the queue",
    "postponed": "set aside until a login is renewed or the scorer answers",
    "unknown": "not in this frontier; only a seed list can add them",
}


def requeue(frontier: Frontier, ids: list[str], stale_before: float | None = None) -> Counter[str]:
    """How many were `requeued`, and how many not for each of NOT_REQUEUED."""
    requeued = frontier.requeue(ids, stale_before)
    states = Counter(map(frontier.state_of, ids if requeued < len(ids) else ()))
    counts = Counter(requeued=requeued, postponed=states["postponed"], unknown=states[None])
    return counts + Counter(open=len(ids) - counts.total())
