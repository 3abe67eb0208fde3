import contextlib
import functools

import pytest
from playwright.sync_api import expect, sync_playwright

from pagetruth.browser.process.chromium import find_chromium
from tests.web.catalogues import catalogue_at


@pytest.fixture
def catalogue_of(tmp_path):
    return functools.partial(catalogue_at, tmp_path)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())
    expect.set_options(timeout=None)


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
