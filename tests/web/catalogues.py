"""An index of made-up captures, without files."""

from datetime import UTC, datetime

from pagetruth.net.urls import parse_url
from pagetruth.records.ids import CaptureId
from pagetruth.store.dataset import Dataset
from pagetruth.store.index.search_index import SearchIndex
from tests.store.samples import row


def catalogue_at(folder, *urls):
    index = Dataset.at(folder / "store").index
    index.provision()
    for page in map(parse_url, urls):
        page_id = CaptureId.of(page.key, "desktop").page
        index.put(row(page_id, site=page.site, url=page.url, time=datetime.now(UTC)))
    return SearchIndex(index, folder / "copy.sqlite")
