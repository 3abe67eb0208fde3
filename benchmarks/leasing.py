"""The cost of leasing and finishing a URL, in a small frontier, a large one, and with links."""

import argparse
import itertools
import tempfile
import time

from pagetruth.frontier import Frontier, Plan, Politeness, open_frontier
from pagetruth.net.urls import PageUrl

_URLS_PER_HOST = 50
_BATCH = 50_000
_LEASES = 3000
_LINKS = 50
_SECTIONS = ("posts", "items", "tags", "users")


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
    print(f"With {_LINKS} new links from every page: {_cost_with_links() * 1000:.1f} ms of CPU")


def _cost_with_links() -> float:
    """Over the whole crawl of a few sites, whose links are of four templates."""
    with tempfile.TemporaryDirectory() as folder:
        frontier = open_frontier(f"{folder}/frontier.sqlite", Politeness(0, 3))
        frontier.add([_address(n * _URLS_PER_HOST) for n in range(4)], Plan(2, 50, ("desktop",)))
        started, ids = time.process_time(), itertools.count()
        while leases := frontier.lease(1):
            paths = (f"/{_SECTIONS[n % len(_SECTIONS)]}/{next(ids)}" for n in range(_LINKS))
            page = leases[0].entry.address
            frontier.finish(leases[0], [page._replace(rest=path) for path in paths], 1)
        return (time.process_time() - started) / frontier.counts().done


def fill(frontier: Frontier, size: int) -> None:
    for start in range(0, size, _BATCH):
        numbers = range(start, min(size, start + _BATCH))
        frontier.add(map(_address, numbers), Plan(2, 50, ("desktop",)))


def _address(n: int) -> PageUrl:
    return PageUrl("https", f"site-{n // _URLS_PER_HOST}.com", None, f"/{n}", False)


if __name__ == "__main__":
    main()
