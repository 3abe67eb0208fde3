"""Captures the sites that the detectors are trained and tested on."""

import argparse
import random
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.detectors.manuals import MANUALS, fetch_manuals
from benchmarks.detectors.saved import saved_sites, unpack_saved
from benchmarks.pages import SITES, fetch_sites
from benchmarks.support import in_turn, pages_of
from classifier.recipe.sites import seal_network, serving

_NOT_PAGES = re.compile(r"/(assets|bower_components|node_modules|partials|plugins|src|vendors?)/")
_OPENS_SOMETHING = re.compile(r"modal|dialog|popup|dropdown|index")


class Group(NamedTuple):
    sites: dict[str, str]
    """Each site's folder, and the folder in it that has its pages."""
    pages: int
    """Of each site."""
    opened: int
    """How many of them also get states and a phone."""
    largest: int = 10**6
    """In bytes."""


def groups() -> dict[str, Group]:
    themes = {
        use: Group({name: s["pages"] for name, s in SITES.items() if s["use"] == use}, 30, 3)
        for use in ("train", "held-out")
    }
    return themes | {
        "manuals": Group(dict.fromkeys(MANUALS, "."), 8, 0, 40_000),
        "saved": Group({source.site: "." for source in saved_sites()}, 6, 1),
    }


def capture(folder: Path, group: Group, store: Path) -> None:
    # All are served, so that each has its own address in a store that holds several groups.
    names = [name for each in groups().values() for name in each.sites]
    with serving(folder / name for name in names) as origins:
        by_site = [
            _pages(folder / name / pages, f"{origins[name]}/{pages}", group)
            for name, pages in group.sites.items()
        ]
        if group.opened:
            first = [pages[: group.opened] for pages in by_site]
            _crawl(first, store, "viewports=desktop", "states=open", "states_per_page=3")
            _crawl(first, store, "viewports=mobile")
        _crawl(by_site, store, "viewports=desktop")


def _pages(folder: Path, url: str, group: Group) -> list[str]:
    found = pages_of(folder, url.removesuffix("/."), group.largest)
    pages = [page for page in found if not _NOT_PAGES.search(page)]
    random.Random(0).shuffle(pages)
    opening = [page for page in pages if _OPENS_SOMETHING.search(page)][: group.opened]
    return list(dict.fromkeys(opening + pages))[: group.pages]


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
    parser.add_argument("--use", choices=groups(), default="train")
    parser.add_argument("--clones", type=Path, help="For `saved`: each OWNER+NAME/repo")
    given = parser.parse_args()
    if (given.use == "saved") != bool(given.clones):
        parser.error("--use saved and --clones go together")
    fetch_sites(given.folder, SITES)
    if given.use == "manuals":
        fetch_manuals(given.folder)
    if given.clones:
        unpack_saved(given.clones, given.folder)
    seal_network()
    capture(given.folder, groups()[given.use], given.store)


if __name__ == "__main__":
    main()
