"""The settings module that `scrapy.cfg` names."""

import os
import subprocess
import sys

import pytest

from tests.support.web import ROOT

OURS = "from pagetruth.settings import *\n"


@pytest.mark.parametrize(
    ("module", "said"),
    [
        (f"{OURS}STORE_URI = 'chosen'", "chosen/index.sqlite"),
        ("STORE_URI = 'chosen'", "chosen/index.sqlite"),
        ("BOT_NAME = 'theirs'", "another project's"),
        ("import absent", "scrapy.cfg names mine, which cannot be imported"),
    ],
)
def test_pagetruth_finds_it_from_a_folder_below(tmp_path, module, said):
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = mine\n")
    (tmp_path / "mine.py").write_text(module)
    (below := tmp_path / "below").mkdir()
    environment = {n: v for n, v in os.environ.items() if not n.startswith("SCRAPY_")}
    result = subprocess.run(
        [sys.executable, "-m", "pagetruth", "pages"],
        cwd=below,
        env=environment | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert said in result.stderr
