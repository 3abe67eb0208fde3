"""What is derived from an option's declaration."""

import re
import subprocess
import sys

import pytest
from scrapy.settings import Settings

import pagetruth
from crawler.config.arguments import parse_arguments
from crawler.config.settings import read_config
from pagetruth.browser.config import capture_config
from pagetruth.records.options.arguments import ARGUMENTS
from pagetruth.records.options.base import declared
from pagetruth.records.options.settings import SETTINGS
from pagetruth.records.options.tables import with_tables
from tests.support.web import ROOT

PAGE = (ROOT / "docs" / "settings.md").read_text()


def config_with(**given):
    settings = Settings()
    settings.setmodule("pagetruth.settings")
    settings.setdict(given, "cmdline")
    return read_config(settings)


def test_the_manuals_tables_are_current():
    assert with_tables(PAGE) == PAGE, "python -m pagetruth.records.options.tables docs/settings.md"


def test_a_stale_table_is_rewritten():
    assert with_tables(PAGE.replace("| `depth` | `2` |", "| `depth` | `3` |")) == PAGE


def test_the_manual_has_a_row_for_every_option():
    rows = set(re.findall(r"(?m)^\| `(\w+)` \|", PAGE))
    assert {*ARGUMENTS, *SETTINGS} - rows == set()
    assert declared(pagetruth.Options).keys() - set(map(str.lower, rows)) == set()


def test_help_lists_every_argument_and_setting_with_its_default(tmp_path):
    command = [sys.executable, "-m", "pagetruth", "crawl", "--help"]
    shown = subprocess.check_output(command, cwd=tmp_path, text=True)
    lines = dict(re.findall(r"(?m)^  (\w+)  +(.*)", shown))
    assert {*ARGUMENTS, *SETTINGS} - lines.keys() == set()
    assert lines["depth"].endswith("(2)")
    assert lines["SCREENSHOT_FORMAT"] == "Image format: png, jpeg or webp (png)"
    assert "pagetruth crawl [options]" in shown
    assert "scrapy" not in shown.lower()


def test_a_crawl_and_the_library_have_the_same_defaults():
    assert config_with().capture == capture_config()


def test_values_typed_as_text_are_converted():
    config = config_with(SCREENSHOT_FORMAT="JPG", SCREENSHOT_MAX_HEIGHT="900 CSS", ARCHIVE="1")
    assert config.capture.image_format == "jpeg"
    assert config.capture.height_limit(2) == 900
    assert config.capture.records is True
    assert parse_arguments({"refresh": "2h"}).refresh == 7200
    assert parse_arguments({"max_time": "never"}).max_time is None


@pytest.mark.parametrize(
    ("read", "given", "message"),
    [
        (config_with, {"PAGE_DEADLINE": "0"}, "PAGE_DEADLINE must be a number from 1 to 3600"),
        (config_with, {"DOWNLOAD_TIMEOUT": "0"}, "DOWNLOAD_TIMEOUT must be a number from 1"),
        (config_with, {"CONSENT": "accept"}, "CONSENT must be one of decline, keep"),
        (config_with, {"SCREENSHOT_QUALITY": "lossless"}, "SCREENSHOT_QUALITY can be lossless"),
        (pagetruth.AsyncCapturer, {"page_deadline": 0}, "page_deadline must be a number from 1"),
        (pagetruth.AsyncCapturer, {"color_scheme": "red"}, "color_scheme must be one of"),
        (lambda **given: parse_arguments(given), {"color_scheme": "red"}, "-a color_scheme must"),
        (lambda **given: parse_arguments(given), {"max_pages": ""}, "-a max_pages must be a whole"),
    ],
)
def test_an_error_names_the_option_as_it_was_typed(read, given, message):
    with pytest.raises(pagetruth.InputError, match=f"^{message}"):
        read(**given)
