"""Refuses to start a run that would do harm, or nothing."""

import os
import sys
import zipfile
from pathlib import Path

from pagetruth.frontier import Frontier
from pagetruth.records.errors import InputError, StorageError
from pagetruth.records.ids import CaptureId, has_unique_name
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.uris import scheme_of


def refuse_lost_index(store: FileStore, index: Index, frontier: Frontier) -> None:
    """The run would find everything done, or else write over the captures that are there."""
    if scheme_of(index.location) or next(index.pages(), None):
        return
    if not scheme_of(frontier.location) and frontier.counts().done:
        sign = "The frontier has finished URLs"
    elif _has_unknown_capture(store, frontier):
        sign = f"{store.location} has captures"
    else:
        return
    if not next(index.pages(), None):  # another process may just have written the first row
        raise StorageError(
            f"{sign}, but the index at {index.location} is empty. "
            "Give the INDEX_URI that the crawl had, or rebuild it with `scrapy verify --repair`."
        )


def _has_unknown_capture(store: FileStore, frontier: Frontier) -> bool:
    """The frontier knows the pages that a run is storing, or was when it was killed.

    It never knows a spider's own requests, but their files have names that no run uses again.
    """
    records = (key for key in store.keys("data/") if key.endswith((".json", ".json.gz")))
    pages = (CaptureId.of_file(key).page for key in records if not has_unique_name(key))
    return any(frontier.state_of(page) is None for page in pages)


def refuse_shadowed_egg() -> None:
    """scrapyd puts a deployed egg behind the installed packages, and says nothing of it."""
    eggs = [path for path in sys.path if path.endswith(".egg") and Path(path).is_file()]
    if (
        "SCRAPY_PROJECT" in os.environ
        and not __file__.startswith(tuple(eggs))
        and not all(map(_is_another_project, eggs))
    ):
        raise InputError(
            f"The copy of Pagetruth at {Path(__file__).parents[2]} hides the deployed egg. "
            "Run `pip uninstall pagetruth` in scrapyd's environment; its dependencies stay."
        )


def _is_another_project(egg: str) -> bool:
    """A project of the user's own is meant to use the installed copy."""
    with zipfile.ZipFile(egg) as archive:
        names = archive.namelist()
    return bool(names) and "crawler/spiders/dom.py" not in names
