"""A user's own crawler.py does not hide what `pagetruth.crawl` and `pagetruth.settings` import."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(("module", "name"), [("crawl", "PageItem"), ("settings", "BOT_NAME")])
def test_a_script_named_crawler_imports_it(tmp_path, module, name):
    (tmp_path / "crawler.py").write_text(f"from pagetruth.{module} import {name}")
    done = subprocess.run([sys.executable, "crawler.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
