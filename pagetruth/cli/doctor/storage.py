"""Checks the store, the index and the frontier without creating them."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from scrapy.settings import BaseSettings

from crawler.config.places import frontier_uri
from crawler.config.settings import read_politeness
from pagetruth.frontier import open_frontier
from pagetruth.records.errors import StorageError
from pagetruth.store.dataset import state_folder
from pagetruth.store.files import FileStore, FolderStore
from pagetruth.store.index import open_index
from pagetruth.store.uris import scheme_of

_NOT_YET = "(a crawl will create it)"


def try_store(store: FileStore) -> str:
    if not isinstance(store, FolderStore):
        store.check()
        return store.location
    with _trial_folder(store.root, "STORE_URI") as folder:
        FolderStore(folder).check()
    return store.location if store.root.exists() else f"{store.location} {_NOT_YET}"


def try_index(settings: BaseSettings, store: FileStore) -> str:
    def use(uri: str) -> str:
        with contextlib.closing(open_index(uri)) as index:
            if scheme_of(uri) or not Path(index.location).exists():
                index.check()
            else:  # that would migrate it
                next(index.pages(), None)
            return index.location

    uri = str(settings["INDEX_URI"] or state_folder(store) / "index.sqlite")
    return _try_database(uri, "INDEX_URI", use)


def try_frontier(settings: BaseSettings, store: FileStore) -> str:
    def use(uri: str) -> str:
        with contextlib.closing(open_frontier(uri, read_politeness(settings))) as frontier:
            frontier.counts()
            return frontier.location

    return _try_database(frontier_uri(settings, store), "FRONTIER_URI", use)


def _try_database(uri: str, setting: str, use: Callable[[str], str]) -> str:
    path = Path(uri).expanduser().absolute()
    if scheme_of(uri) or os.path.exists(path):  # noqa: PTH110  Path's raises when denied
        try:
            location = use(uri)
            if not (scheme_of(uri) or os.access(path, os.W_OK)):
                raise StorageError(f"Cannot use {path} for a crawl: it can only be read")
            return location
        except StorageError as error:
            cause = str(error).rstrip(".")
            if not cause.startswith("Cannot use"):  # only those come without advice
                raise
            raise StorageError(f"{cause}. Put that right, or change {setting}.") from error
    with _trial_folder(path.parent, setting) as folder:
        use(str(folder / path.name))
    return f"{path} {_NOT_YET}"


@contextlib.contextmanager
def _trial_folder(wanted: Path, setting: str) -> Iterator[Path]:
    """A temporary folder in `wanted`, or in the nearest folder above it that exists."""
    try:
        nearest = next(path for path in (wanted, *wanted.parents) if path.exists())
        with tempfile.TemporaryDirectory(prefix=".pagetruth-doctor-", dir=nearest) as folder:
            yield Path(folder)
    except OSError as error:
        raise StorageError(
            f"Cannot write to {wanted}: {error.strerror}. Put that right, or change {setting}."
        ) from error
