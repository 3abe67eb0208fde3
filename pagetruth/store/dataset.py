"""A store with its index: where they are, and reading their captures."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Self

import platformdirs

from pagetruth.records.rows import IndexedPage
from pagetruth.store.files import FileStore, FolderStore, open_store
from pagetruth.store.filters import Filters
from pagetruth.store.index import Index, open_index
from pagetruth.store.shot import StoredShot
from pagetruth.store.versions import newest_versions


def state_folder(store: FileStore) -> Path:
    """Where the SQLite files of a store lie unless settings say otherwise."""
    return store.root if isinstance(store, FolderStore) else users_folder(store)


def users_folder(store: FileStore) -> Path:
    """A folder for it that is outside the store."""
    readable = re.sub(r"\W+", "-", store.location)[:80]
    unique = hashlib.sha256(store.location.encode()).hexdigest()[:8]
    return platformdirs.user_state_path("pagetruth") / f"{readable}-{unique}"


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
        self,
        *,
        fit: bool | None = None,
        min_score: float | None = None,
        labelled: bool | None = None,
        site: str | None = None,
        viewport: str | None = None,
        locale: str | None = None,
        color_scheme: str | None = None,
        login: bool | None = None,
        columns: Mapping[str, str] | None = None,
        latest: bool = False,
        where: Callable[[StoredShot], bool] | None = None,
    ) -> Iterator[StoredShot]:
        """All of them, or those that pass every filter given. Only `where` can read a file."""
        passes = Filters(
            fit=fit,
            min_score=min_score,
            labelled=labelled,
            site=site,
            viewport=viewport,
            locale=locale,
            color_scheme=color_scheme,
            login=login,
            columns=columns or {},
        ).passes
        pages = newest_versions(self.index, captured=True) if latest else self.index.pages()
        shots = (StoredShot(self.store, p) for p in pages if p.row.record and passes(p))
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
