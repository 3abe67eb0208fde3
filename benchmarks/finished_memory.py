"""The memory that finished URLs take in Redis, for sites of fifty pages as a crawl finds them."""

import argparse
import random
import string
import tempfile
import time
from pathlib import Path
from typing import Any

import redis

from benchmarks.support import server
from classifier.recipe.sites import seal_network
from pagetruth.frontier import Frontier, PageResult, Plan, Politeness, open_frontier
from pagetruth.net.urls import parse_url

_PAGES_PER_SITE, _SITES_AT_ONCE = 50, 200
_LINKS = {0: 30, 1: 10}
"""New links on a page, by its depth."""


def _crawl(frontier: Frontier, rng: random.Random, path_length: int) -> None:
    def word(length: int) -> str:
        return "".join(rng.choices(string.ascii_lowercase, k=length))

    sites = [parse_url(f"https://www.{word(11)}.com/") for _ in range(_SITES_AT_ONCE)]
    frontier.add(sites, Plan(2, _PAGES_PER_SITE - 1, ("desktop",)))
    while leases := frontier.lease(500):
        for lease in leases:
            page, count = lease.entry.address, _LINKS.get(lease.entry.depth, 0)
            is_spent = lease.entry.depth and rng.random() < 0.7  # the cap would refuse them
            links = [
                page._replace(rest=f"/{word(path_length - 1)}")
                for _ in range(0 if is_spent else count)
            ]
            frontier.finish(lease, links, rng.random(), PageResult("fit", time.time()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--urls", type=int, default=1_000_000)
    parser.add_argument("--path-length", type=int, default=30, help="of random letters")
    args = parser.parse_args()
    seal_network()
    with (
        tempfile.TemporaryDirectory() as folder,
        server(["redis-server", "--save", ""], 6379, cwd=Path(folder)),
    ):
        frontier, rng = open_frontier("redis://127.0.0.1/0", Politeness(0, 50)), random.Random(0)
        client: Any = redis.Redis("127.0.0.1")
        before = client.info()["used_memory"]
        while frontier.counts().done < args.urls:
            _crawl(frontier, rng, args.path_length)
        each = (client.info()["used_memory"] - before) / frontier.counts().done
        print(f"{frontier.counts().done:,} finished URLs take {each:.1f} bytes each;", end=" ")
        print(f"50 million would take {each * 50e6 / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
