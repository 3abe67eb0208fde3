"""A store with its index: where they are, and reading their captures."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self, Unpack

import platformdirs

from pagetruth.records.rows import IndexedPage
from pagetruth.store.files import FileStore, FolderStore, open_store
from pagetruth.store.index import Index, open_index
from pagetruth.store.index.sqlite import SqliteIndex
from pagetruth.store.selection import Filters, Selection
from pagetruth.store.shot import StoredShot
from pagetruth.store.versions import newest_versions


def state_folder(store: FileStore) -> Path:
    """Where the SQLite files of a store lie unless settings say otherwise."""
    return store.root if isinstance(store, FolderStore) else users_folder(store)


def users_folder(store: FileStore) -> Path:
    """The store's folder in the user's state directory."""
    readable = re.sub(r"\W+", "-", store.location)[:80]
    unique = hashlib.sha256(store.location.encode()).hexdigest()[:8]
    return platformdirs.user_state_path("pagetruth") / f"{readable}-{unique}"


def select(index: Index, selection: Selection) -> Iterator[IndexedPage]:
    """The rows of the selected captures, in the index's order."""
    if isinstance(index, SqliteIndex):
        condition, values = selection.sql()
        pages = index.pages(f"record NOT NULL AND {condition}", values)
    else:
        pages = (page for page in index.pages() if page.row.record and not selection.failed(page))
    yield from filter(selection.latest_test(index.pages()), pages) if selection.latest else pages


class Dataset:
    """What a crawl has stored. It can be read while the crawl goes on."""

    def __init__(self, store: FileStore, index: Index) -> None:
        self.store = store
        self.index = index

    @classmethod
    def at(cls, uri: str | os.PathLike[str], index: str | os.PathLike[str] | None = None) -> Self:
        store = open_store(os.fspath(uri))
        return cls(store, open_index(os.fspath(index or state_folder(store) / "index.sqlite")))

    def captures(
        self, *, where: Callable[[StoredShot], bool] | None = None, **filters: Unpack[Filters]
    ) -> Iterator[StoredShot]:
        """The captures that pass every filter, such as `fit=True` or `site="example.com"`.

        The filters read only the index. `where` can read files.
        """
        shots = (StoredShot(self.store, page) for page in select(self.index, Selection(**filters)))
        return filter(where, shots) if where else shots

    def pages(self) -> Iterator[IndexedPage]:
        """Each URL's newest outcome, failures included."""
        return newest_versions(self.index)

    def close(self) -> None:
        self.index.close()

    def __iter__(self) -> Iterator[StoredShot]:
        return self.captures()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Dataset {self.store.location}>"
