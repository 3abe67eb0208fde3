"""Captures openly licensed themes and component libraries, from pinned npm packages."""

import argparse
import random
import re
import subprocess
import tempfile
from pathlib import Path

from benchmarks.pages import SITES, fetch_sites
from benchmarks.support import in_turn, pages_of
from classifier.recipe.sites import seal_network, serving

_PAGES_PER_SITE, _LARGEST_PAGE = 30, 10**6
_OPENED_PER_SITE = 3
_NOT_PAGES = re.compile(r"/(assets|bower_components|node_modules|partials|plugins|src|vendors?)/")
_OPENS_SOMETHING = re.compile(r"modal|dialog|popup|dropdown|index")


def capture(folder: Path, use: str, store: Path) -> None:
    """`use` is `train` or `held-out`. A few pages of each site also get states and a phone."""
    with serving(folder / name for name in SITES) as origins:
        by_site = [
            _pages(folder / name / site["pages"], f"{origins[name]}/{site['pages']}")
            for name, site in SITES.items()
            if site["use"] == use
        ]
        first = [pages[:_OPENED_PER_SITE] for pages in by_site]
        _crawl(first, store, "viewports=desktop", "states=open", "states_per_page=3")
        _crawl(first, store, "viewports=mobile")
        _crawl(by_site, store, "viewports=desktop")


def _pages(folder: Path, url: str) -> list[str]:
    found = pages_of(folder, url.removesuffix("/."), _LARGEST_PAGE)
    pages = [page for page in found if not _NOT_PAGES.search(page)]
    random.Random(0).shuffle(pages)
    opening = [page for page in pages if _OPENS_SOMETHING.search(page)][:_OPENED_PER_SITE]
    return list(dict.fromkeys(opening + pages))[:_PAGES_PER_SITE]


def _crawl(by_site: list[list[str]], store: Path, *arguments: str) -> None:
    settings = [f"STORE_URI={store}", "ALLOWED_NETWORKS=127.0.0.0/8", "DOWNLOAD_DELAY=0"]
    settings.append("ROBOTSTXT_OBEY=False")  # one package has the robots.txt of its maker's server
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as seeds:
        print("url", *in_turn(by_site, sum(map(len, by_site))), sep="\n", file=seeds, flush=True)
        command = ["scrapy", "crawl", "dom", "-a", f"csv={seeds.name}", "-a", "depth=0"]
        command += [word for each in arguments for word in ("-a", each)]
        command += [word for each in settings for word in ("-s", each)]
        subprocess.run(command, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Where the packages are unpacked")
    parser.add_argument("store", type=Path)
    parser.add_argument("--use", choices=["train", "held-out"], default="train")
    given = parser.parse_args()
    fetch_sites(given.folder, SITES)
    seal_network()
    capture(given.folder, given.use, given.store)


if __name__ == "__main__":
    main()
