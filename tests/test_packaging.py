import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.web import ROOT, rich_page


def test_the_wheel_crawls_outside_the_checkout(tmp_path, site):
    source, installed, elsewhere = tmp_path / "source", tmp_path / "lib", tmp_path / "elsewhere"
    for package in ["crawler", "classifier", "pagetruth"]:
        shutil.copytree(ROOT / package, source / package)
    for name in ["pyproject.toml", "README.md"]:
        shutil.copy(ROOT / name, source)
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", installed, source]
    subprocess.run(install, check=True)
    elsewhere.mkdir()
    site["/"] = rich_page()

    def run(*command):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        return subprocess.check_output(command, cwd=elsewhere, env=environment, text=True)

    assert str(installed) in run(sys.executable, "-c", "import crawler; print(crawler.__file__)")
    run(installed / "bin" / "pagetruth", "crawl", "dom", "-a", f"url={site.url()}")
    page = json.loads(run(installed / "bin" / "pagetruth", "pages"))
    assert page["fit"] is True
    assert (elsewhere / "dataset" / page["record"]).exists()
    assert (installed / "pagetruth/detector/models/sketch/detector.pt").exists()


@pytest.mark.crawl
def test_the_example_sites_show_every_outcome(project):
    settings = project.command()[3:]
    subprocess.run([sys.executable, "-m", "examples.crawl", *settings], cwd=ROOT, check=True)
    outcomes = [(page["outcome"], page["fit"]) for page in project.rows()]
    assert {outcome: outcomes.count(outcome) for outcome in outcomes} == {
        ("captured", True): 5,
        ("captured", False): 2,
        ("failed", None): 1,
        ("skipped", None): 1,
    }


def test_another_spider_runs_in_the_project_with_scrapys_own_parts(project, site):
    site["/"] = "<title>Plain</title>"
    (project.folder / "own.py").write_text(
        f"import scrapy\nclass Own(scrapy.Spider):\n name = 'own'\n start_urls = [{site.url()!r}]\n"
        " def parse(self, response): print(response.css('title::text').get())"
    )
    assert project.run("runspider", project.folder / "own.py").stdout == "Plain\n"
