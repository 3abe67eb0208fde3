"""The store, index and frontier that the settings name."""

from scrapy.settings import BaseSettings

from crawler.config.settings import read_politeness
from pagetruth.frontier import Frontier, open_frontier
from pagetruth.store.dataset import Dataset, state_folder, users_folder
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.index.search_index import SearchIndex
from pagetruth.store.index.sqlite import SqliteIndex


def open_dataset(settings: BaseSettings) -> tuple[FileStore, Index]:
    dataset = Dataset.at(str(settings["STORE_URI"]), str(settings["INDEX_URI"] or ""))
    return dataset.store, dataset.index


def open_search_index(store: FileStore, index: Index, *, only_reads: bool = False) -> SearchIndex:
    """If it `only_reads`, the copy of a DynamoDB index is kept outside the store."""
    if isinstance(index, SqliteIndex) and not only_reads:
        index.check()  # opens it for writing, so that counting holds up no search
    folder = users_folder(store) if only_reads else state_folder(store)
    search_index = SearchIndex(index, folder / "index-copy.sqlite")
    search_index.sync()
    return search_index


def frontier_uri(settings: BaseSettings, store: FileStore) -> str:
    return str(settings["FRONTIER_URI"] or state_folder(store) / "frontier.sqlite")


def frontier_of(settings: BaseSettings, store: FileStore) -> Frontier:
    return open_frontier(frontier_uri(settings, store), read_politeness(settings))
