"""How many leases a minute the Redis frontier sustains, for simulated workers that load nothing."""

import argparse
import secrets
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.leasing import fill
from benchmarks.support import redis_server
from classifier.recipe.sites import seal_network
from pagetruth.frontier import PageResult, Politeness, open_frontier

_URI = "redis://127.0.0.1:6379/0"
_POLITENESS = Politeness(1, 3)
_PROCESSES = 2
_PHASES = {
    "Lease and finish": (0, False, 1),
    "All five calls": (0, True, 1),
    "And 50 new links": (50, True, 0.25),
}


def _work(until: float, links: int, is_whole: bool) -> list[str]:
    """With `is_whole`, it makes every call that a real worker makes for a page."""
    frontier, finished = open_frontier(_URI, _POLITENESS), []
    while time.time() < until:
        for lease in frontier.lease(1):
            if is_whole:
                frontier.take_turn(lease, _POLITENESS.delay)
                frontier.end_turn(lease, _POLITENESS.delay)
                frontier.begin_storing(lease, f"data/site/{lease.entry.id}.json")
            found = [
                lease.entry.address._replace(rest=f"/{secrets.token_hex(4)}") for _ in range(links)
            ]
            frontier.finish(lease, found, 0.9, PageResult("fit", time.time()))
            finished.append(lease.entry.id)
    return finished


def _work_in_threads(workers: int, until: float, links: int, is_whole: bool) -> list[str]:
    with ThreadPoolExecutor(workers) as threads:
        shares = threads.map(lambda _: _work(until, links, is_whole), range(workers))
        return [page for share in shares for page in share]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=1_000_000)
    parser.add_argument("--workers", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=20)
    args = parser.parse_args()
    seal_network()
    with tempfile.TemporaryDirectory() as folder, redis_server(Path(folder)) as server:
        redis, frontier = psutil.Process(server.pid), open_frontier(_URI, _POLITENESS)
        fill(frontier, args.urls)
        print(f"{args.urls:,} URLs take {redis.memory_info().rss / 2**20:.0f} MB")
        for name, (links, is_whole, part) in _PHASES.items():
            seconds = args.seconds * part
            cpu, until = sum(redis.cpu_times()[:2]), time.time() + seconds
            with ProcessPoolExecutor(_PROCESSES) as processes:
                share = (args.workers // _PROCESSES, until, links, is_whole)
                work = [processes.submit(_work_in_threads, *share) for _ in range(_PROCESSES)]
                finished = [page for done in work for page in done.result()]
            each = (sum(redis.cpu_times()[:2]) - cpu) / len(finished)
            print(
                f"{name}: {len(finished) * 60 / seconds:,.0f} leases a minute, "
                f"{len(finished) - len(set(finished))} given twice, "
                f"{each * 1000:.2f} ms of the server's CPU each"
            )


if __name__ == "__main__":
    main()
