"""Runs the manual's examples as they are written, and checks its links."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from pagetruth import Doubt, Flag, Hidden, Reason
from tests.support.web import ROOT, rich_page

VENV = Path(sys.executable).parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def manual(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def blocks(text, language, site):
    return re.findall(
        rf"(?s)```{language}\n(.*?)```", text.replace("https://example.com", site.url(""))
    )


def run(command, folder, environment=None):
    environment = environment or os.environ | {"PATH": f"{VENV}:{os.environ['PATH']}"}
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text())


def anchors(page):
    """GitHub's anchors for the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    return re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page))


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert [link for link in relative_links(page) if not resolves(link, page)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link for link in relative_links(ROOT / "README.md")}
    assert set(PAGES) - linked == {ROOT / "README.md"}


@pytest.mark.parametrize(
    ("values", "page"),
    [(Reason, "crawling"), (Flag, "records"), (Hidden, "records"), (Doubt, "records")],
)
def test_the_tables_explain_every_value(values, page):
    assert [
        value for value in values if not re.search(rf"[|,] `{value}`(,| \|)", manual(page))
    ] == []


@pytest.mark.browser
def test_the_python_guide(site, tmp_path):
    site["/"] = rich_page()
    with tarfile.open(ROOT / "tests" / "release" / "fbbe643.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "store").rename(tmp_path / "dataset")
    guide, _ = manual("python").split("## Extending the crawl")
    (tmp_path / "guide.py").write_text("\n".join(blocks(guide, "python", site)))
    printed = run("python guide.py", tmp_path).stdout
    for expected in ["Breads (", "http_error 404", "[<Shot ", "'From seven'", "8484/ 0.9"]:
        assert expected in printed
    assert (tmp_path / "overlay.png").exists()
    assert len(list(tmp_path.glob("buttons/*"))) == 6


@pytest.mark.browser
def test_the_guide_to_states(site, tmp_path):
    site["/"] = "<details><summary>Opening hours</summary>From seven until noon</details>"
    (tmp_path / "guide.py").write_text("\n".join(blocks(manual("states"), "python", site)))
    assert "open accordion [Action(type='click'" in run("python guide.py", tmp_path).stdout


@pytest.mark.crawl
def test_the_guide_to_extending(site, tmp_path):
    site["/"], site["/plain"] = rich_page("/plain"), "No heading"
    site["/hours"] = "<details><summary>Hours</summary><p>From seven</details>"
    _, guide = manual("python").split("## Extending the crawl")
    (tmp_path / "mine.py").write_text("\n".join(blocks(guide, "python", site)))
    pipeline, spider = blocks(guide, "sh", site)
    announced = run(pipeline, tmp_path).stdout.splitlines()
    assert announced == [f"{site.url()} captured None", f"{site.url('/plain')} skipped dropped"]
    run(spider, tmp_path)
    assert json.loads((tmp_path / "hours.jsonl").read_text())["hours"] == "From seven"


@pytest.mark.crawl
def test_the_cron_line_works_in_crons_environment_and_prints_nothing(site, tmp_path):
    site["/"] = "Hello"
    (tmp_path / "sites.csv").write_text(site.url())
    (line,) = re.findall(r"(?m)^    17 2 \* \* \* +(.*)", manual("deployment"))
    line = line.replace("/opt/pagetruth/.venv/bin", str(VENV)).replace("/data", str(tmp_path))
    crons = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), "SHELL": "/bin/sh"}
    passed_on = ["PAGETRUTH_CHROMIUM_PATH", "PYTHONPATH"]
    crons |= {name: os.environ[name] for name in passed_on if name in os.environ}
    done = run(line, tmp_path, crons)
    assert done.stdout == ""
    assert done.stderr == ""
    assert len(list(tmp_path.glob("set/data/*/*.png"))) == 1
