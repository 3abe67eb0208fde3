import contextlib
from datetime import UTC, datetime

import pytest
from playwright.sync_api import sync_playwright

from pagetruth.browser.process.chromium import find_chromium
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


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
def new_page(browser):
    """Each is another person's."""
    problems = []
    with contextlib.ExitStack() as contexts:

        def new_page(**device):
            page = contexts.enter_context(browser.new_context(**device)).new_page()
            page.on("pageerror", lambda error: problems.append(error))
            page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
            return page

        yield new_page
    assert problems == []


@pytest.fixture
def page(new_page):
    return new_page()
