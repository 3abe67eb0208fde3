import os
from pathlib import Path

from pagetruth.records.errors import InputError
from pagetruth.store.dataset import Dataset
from pagetruth.store.uris import scheme_of

__all__ = ["Dataset", "open_dataset"]


def open_dataset(
    uri: str | os.PathLike[str] = "./dataset", index: str | os.PathLike[str] | None = None
) -> Dataset:
    """`uri` and `index` are what the crawl had as STORE_URI and INDEX_URI."""
    dataset = Dataset.at(uri, index)
    place = dataset.index.location
    if not (scheme_of(place) or Path(place).is_file()):
        raise InputError(
            f"There is no index at {place}. Give the crawl's STORE_URI and any INDEX_URI."
        )
    return dataset
