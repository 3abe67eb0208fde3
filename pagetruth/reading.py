"""Opening a dataset, to read it or add to it."""

import os
from pathlib import Path

from pagetruth.records.errors import InputError
from pagetruth.store import dataset as stored
from pagetruth.store.saved import advice_on_saved
from pagetruth.store.shot import Shot, StoredShot
from pagetruth.store.uris import scheme_of

__all__ = ["Dataset", "open_dataset"]


class Dataset(stored.Dataset):
    """What crawls have stored, and what was added. It can be used while a crawl goes on."""

    def add(self, shot: Shot, *, name: str | None = None) -> StoredShot:
        """Store a shot with its states and trajectories. Adding it again changes nothing.

        With a `name`, it is a newer version of the shots with that name, URL and viewport.
        """
        from pagetruth.adding import add_capture  # reading needs no URL parser

        if not isinstance(shot, Shot):
            raise InputError(f"Only a Shot can be added, not a {type(shot).__name__}.")
        return StoredShot(self.store, add_capture(self.store, self.index, shot.with_files(), name))


def open_dataset(
    uri: str | os.PathLike[str] = "./dataset",
    index: str | os.PathLike[str] | None = None,
    *,
    create: bool = False,
) -> Dataset:
    """`uri` and `index` are STORE_URI and INDEX_URI. With `create`, it need not exist yet."""
    dataset = Dataset.at(uri, index)
    # Files first: another process that is creating it writes its index before any file.
    is_empty = create and not next(dataset.store.keys("data/"), None)
    place = dataset.index.location
    if not (is_empty or scheme_of(place) or Path(place).is_file()):
        advice = (
            "If it was lost, `pagetruth verify --repair` rebuilds it."
            if create
            else advice_on_saved(Path(place).parent) or "To start a new dataset, pass create=True."
        )
        raise InputError(
            f"There is no index at {place}. Give the crawl's STORE_URI and any INDEX_URI. {advice}"
        )
    if create:
        dataset.store.check()
        dataset.index.check()
    return dataset
