"""Recording a suite that the real pytest-playwright runs."""

import os
import subprocess
import sys

import pytest

import pagetruth
from tests.support.web import ROOT

SUITE = '''
import os, pagetruth, pytest
URL = os.environ["URL"]

@pytest.fixture(scope="session")
def browser_type_launch_args():
    return {"executable_path": pagetruth.find_chromium()}

@pytest.fixture(scope="session")
def browser_context_args():
    return {"viewport": {"width": 300, "height": 200}}

@pytest.fixture
def prepared(page):
    page.goto(URL + "first")
    page.keyboard.press("Tab")

@pytest.fixture
def broken():
    yield
    raise OSError

def test_documented(page, prepared):
    """Ask for
    a gift.

    More."""
    page.goto(URL)
    page.check("input")

@pytest.mark.parametrize("key", "ab")
def test_press_a_key(context, key):
    page = context.new_page()
    page.goto(URL)
    page.keyboard.press(key)

def test_fails(page, prepared):
    assert False

def test_fails_later(page, prepared, broken):
    pass

def test_double(page):
    page.goto(URL)
    page.dblclick("input")
'''
PLUGINS = ["pagetruth.pytest_plugin", "pytest_playwright.pytest_playwright"]


@pytest.mark.browser
def test_the_tests_that_pass_are_stored(site, tmp_path):
    site["/"] = site["/first"] = "<input type=checkbox>"
    (tmp_path / "test_shop.py").write_text(SUITE)
    environment = os.environ | {
        "URL": site.url(),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_PLUGINS": ",".join(PLUGINS),
        "PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path]),
    }
    command = [sys.executable, "-m", "pytest", "--pagetruth-record=dataset"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    shots = pagetruth.open_dataset(tmp_path / "dataset").captures(latest=True)
    found = [(each.goal, each.url, len(each.steps)) for s in shots for each in s.trajectories]
    assert "1 failed, 5 passed, 1 error" in done.stdout
    assert "test_double[chromium]: Page.dblclick is a double click" in done.stdout
    assert "Trajectories stored in dataset: 3" in done.stdout
    assert sorted(found) == [
        ("Ask for a gift.", site.url(), 1),
        *[("Press a key", site.url(), 1)] * 2,
    ]


def test_without_its_option_the_plugin_imports_nothing_more():
    code = "import sys, pagetruth.pytest_plugin; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert [name for name in modules if name.startswith(("pagetruth.", "playwright"))] == [
        PLUGINS[0]
    ]
