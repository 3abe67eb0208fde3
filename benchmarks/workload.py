"""The pages that a benchmark runs on: an archive, a list, or folders of sites."""

import argparse
import contextlib
import itertools
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

from benchmarks.pages import fetch_sites
from benchmarks.support import in_turn, pages_of, site_folders
from classifier.recipe.sites import seal_network, serving
from pagetruth.archives.reading.archive import Archive
from pagetruth.net.urls import PageUrl
from pagetruth.records.errors import PagetruthError
from pagetruth.seeds import SeedList


class Workload(NamedTuple):
    urls: list[str]
    archive: str | None = None
    is_live: bool = False


def add_arguments(parser: argparse.ArgumentParser, per_site: int) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--archive", help="a store, WARC, WACZ or HAR; it needs no network")
    source.add_argument("--list", help="a seed list, whose pages are asked of their live sites")
    source.add_argument("--sites", type=Path, help="a folder with one for each site's files")
    parser.add_argument("--pages", type=int, default=200, help="the most to take (200)")
    parser.add_argument("--per-site", type=int, default=per_site, help=f"of a folder ({per_site})")


@contextlib.contextmanager
def workload_of(args: argparse.Namespace, latency: float = 0) -> Iterator[Workload]:
    """With no source named, nine themes from npm. `latency` delays the answers for folders."""
    try:
        if args.archive:
            with contextlib.closing(Archive(args.archive)) as archive:
                urls = _first(itertools.chain.from_iterable(archive.pages()), args.pages)
            yield Workload(urls, args.archive)
        elif args.list:
            yield Workload(_first(SeedList(args.list), args.pages), is_live=True)
        else:
            cache = platformdirs.user_cache_path("pagetruth", ensure_exists=True)
            folders = site_folders(args.sites or fetch_sites(cache / "sites"))
            seal_network()
            with serving(folders, on_request=lambda *_: time.sleep(latency)) as origins:
                by_site = [pages_of(f, origins[f.name], 10**6)[: args.per_site] for f in folders]
                yield Workload(in_turn(by_site, args.pages))
    except (PagetruthError, FileNotFoundError) as error:
        sys.exit(f"Error: {error}")


def _first(rows: Iterable[object], most: int) -> list[str]:
    urls = (row.url for row in rows if isinstance(row, PageUrl))
    return list(itertools.islice(urls, most)) or sys.exit("Error: it has no pages.")
