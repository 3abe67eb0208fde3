from datetime import UTC, datetime

import pytest

from pagetruth.net.urls import parse_url
from pagetruth.records.ids import CaptureId
from pagetruth.records.outcomes import Outcome
from pagetruth.records.rows import PageRow
from pagetruth.store.dataset import Dataset
from pagetruth.store.index.search_index import SearchIndex


@pytest.fixture
def catalogue_of(tmp_path):
    def catalogue_of(*urls):
        index = Dataset.at(str(tmp_path / "store"), "").index
        index.provision()
        for page in map(parse_url, urls):
            index.put(
                PageRow(
                    id=CaptureId.of(page.key, "desktop").page,
                    site=page.site,
                    url=page.url,
                    viewport="desktop",
                    time=datetime.now(UTC),
                    depth=0,
                    outcome=Outcome.CAPTURED,
                    record="record.json",
                )
            )
        return SearchIndex(index, tmp_path / "copy.sqlite")

    return catalogue_of
