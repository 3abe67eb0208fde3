"""Checks everything that a crawl needs, with the crawl's settings."""

from collections.abc import Iterator

from scrapy.settings import BaseSettings

from pagetruth.cli.doctor.browser import check_browser
from pagetruth.cli.doctor.findings import Finding, Verdict, tried
from pagetruth.cli.doctor.scorer import try_scorer
from pagetruth.cli.doctor.storage import try_frontier, try_index, try_store
from pagetruth.records.errors import PagetruthError
from pagetruth.store.files import open_store

__all__ = ["Finding", "Verdict", "examine"]

_NEED_STORE = {"index": try_index, "frontier": try_frontier, "scorer": try_scorer}


def examine(settings: BaseSettings) -> Iterator[Finding]:
    """One failure does not hide the next."""
    yield from check_browser(settings)
    try:
        store = open_store(str(settings["STORE_URI"]))
    except PagetruthError as error:
        yield Finding("store", Verdict.FAILED, str(error))
        yield from (Finding(name, Verdict.SKIPPED, "It needs the store.") for name in _NEED_STORE)
        return
    yield tried("store", try_store, store)
    for name, trial in _NEED_STORE.items():
        yield tried(name, trial, settings, store)
