"""Time and memory for reading a long seed list into an empty frontier."""

import argparse
import resource
import tempfile
import time
from pathlib import Path

from pagetruth.frontier import Plan, Politeness, open_frontier
from pagetruth.net.urls import PageUrl
from pagetruth.seeds import SeedList

_ENDINGS = ["com", "org", "de", "co.uk", "com.br"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sites.csv")
        with path.open("w") as file:
            for n in range(rows):
                file.write(f"{n + 1},{n * 2654435761 % 2**32:x}site.{_ENDINGS[n % 5]}\n")

        started = time.monotonic()
        frontier = open_frontier(f"{folder}/frontier.sqlite", Politeness(1, 4))
        for batch in SeedList(str(path)).batches():
            addresses = [seed for seed in batch if isinstance(seed, PageUrl)]
            frontier.add(addresses, Plan(2, 50, ("desktop",)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        seconds = time.monotonic() - started
        print(f"{frontier.counts().waiting:,} rows in {seconds:.1f} s, peak {peak:.0f} MB")


if __name__ == "__main__":
    main()
