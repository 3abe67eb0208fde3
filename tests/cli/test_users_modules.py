"""A user's own crawler.py and classifier.py do not hide the packages of those names."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.waiting import meeting
from tests.support.web import ROOT

# As `pip install -e` does it: the packages are looked for after everything on sys.path.
EDITABLE_INSTALL = f"""
import sys
from importlib.machinery import PathFinder

class Finder:
    def find_spec(name, path=None, target=None):
        if name in ("pagetruth", "crawler", "classifier"):
            return PathFinder.find_spec(name, [{str(ROOT)!r}])

sys.meta_path.insert(sys.meta_path.index(PathFinder) + 1, Finder)
"""
SCRIPT = """
import pagetruth

for name in pagetruth.__all__:
    getattr(pagetruth, name)
print(pagetruth.capture_html("<h1>Hello</h1>").record.elements[-1].text)
"""


@pytest.fixture
def python(tmp_path):
    """Runs Python in a folder with the user's modules."""
    (installed := tmp_path / "installed").mkdir()
    (installed / "sitecustomize.py").write_text(EDITABLE_INSTALL)
    (installed / "command").write_text("from pagetruth.cli.main import main\nmain()")
    for name in ["crawler", "classifier"]:
        (tmp_path / f"{name}.py").write_text(f"raise SystemExit('own {name}.py was imported')")
    environment = {n: v for n, v in os.environ.items() if not n.startswith("SCRAPY_")}
    environment["PYTHONPATH"] = str(installed)

    def run(*words):
        command = [sys.executable, *words]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert "was imported" not in done.stderr
        return done.stdout

    return run


@pytest.mark.browser
def test_every_public_name_resolves_and_html_is_captured(python, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    assert python("script.py") == "Hello\n"


@pytest.mark.crawl
def test_the_command_and_its_workers_crawl(python, tmp_path, site):
    paths = [f"/{n}" for n in range(5)]  # more than one process leases at a time
    site.answers |= dict.fromkeys(paths, meeting("Hello"))
    (tmp_path / "sites.csv").write_text("\n".join(map(site.url, paths)))
    settings = ["-sPROCESSES=2", "-sCONCURRENT_REQUESTS=1", "-sCONCURRENT_REQUESTS_PER_DOMAIN=9"]
    settings += ["-sDOWNLOAD_DELAY=0", "-sRETRY_TIMES=0"]
    python("installed/command", "crawl", "dom", "-acsv=sites.csv", *settings)
    pages = python("-m", "pagetruth", "pages").splitlines()
    assert [json.loads(page)["outcome"] for page in pages] == ["captured"] * 5
