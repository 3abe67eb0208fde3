"""The cost of leasing and finishing one URL, in a small frontier and in a large one."""

import argparse
import tempfile
import time

from pagetruth.frontier import Frontier, Plan, Politeness, open_frontier
from pagetruth.net.urls import PageUrl

_URLS_PER_HOST = 50
_BATCH = 50_000
_LEASES = 3000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[50_000, 5_000_000])
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            frontier = open_frontier(f"{folder}/frontier.sqlite", Politeness(0, 3))
            fill(frontier, size)
            started = time.process_time()
            for _ in range(_LEASES):
                frontier.finish(frontier.lease(1)[0])
                frontier.counts()
            print(
                f"{size:>9,} URLs: {(time.process_time() - started) / _LEASES * 1000:.2f} ms of CPU"
            )


def fill(frontier: Frontier, size: int) -> None:
    for start in range(0, size, _BATCH):
        numbers = range(start, min(size, start + _BATCH))
        frontier.add(map(_address, numbers), Plan(2, 50, ("desktop",)))


def _address(n: int) -> PageUrl:
    return PageUrl("https", f"site-{n // _URLS_PER_HOST}.com", None, f"/{n}", False)


if __name__ == "__main__":
    main()
