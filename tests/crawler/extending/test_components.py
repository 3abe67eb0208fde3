"""A user's components beside ours, however they are set."""

import json
import os
import re

import pytest

from tests.crawler.extending.conftest import MINE
from tests.support import forking
from tests.support.waiting import meeting
from tests.support.web import Answer, rich_page

COMPONENTS = {
    "ITEM_PIPELINES": {f"{MINE}.Pipeline": 500},
    "DOWNLOADER_MIDDLEWARES": {f"{MINE}.Middleware": 543},
    "SPIDER_MIDDLEWARES": {f"{MINE}.SpiderMiddleware": 543},
    "EXTENSIONS": {f"{MINE}.Extension": 0},
}


def use_module(project, source):
    finding_tests = f"import sys\nsys.path.insert(0, {str(forking.ROOT)!r})\n"
    (project.folder / "my_settings.py").write_text(finding_tests + source)
    (project.folder / "scrapy.cfg").write_text("[settings]\ndefault = my_settings")


def crawl_in(folder, project, *words, **options):
    """Gives its log."""
    command = project.command("crawl", *words, **options)
    result = forking.run(command, os.environ | project.environment, folder)
    assert result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.parametrize("way", ["-s", "environment", "module", "module of another project"])
def test_they_run_and_so_do_ours(project, site, way):
    site["/"] = rich_page("/private")
    site["/robots.txt"] = Answer("User-agent: *\nDisallow: /private", kind="text/plain")
    as_text = {name: json.dumps(value) for name, value in COMPONENTS.items()}
    assignments = "".join(f"{name} = {text}\n" for name, text in as_text.items())
    if way == "-s":
        project.settings |= as_text | {"STORE_URL": "read by the extension, so no slip"}
    elif way == "environment":
        project.environment |= {f"PAGETRUTH_{name}": text for name, text in as_text.items()}
    elif way == "module":
        use_module(project, f"from pagetruth.settings import *\n{assignments}")
        (project.folder / "scrapy.cfg").unlink()
        project.environment["SCRAPY_SETTINGS_MODULE"] = "my_settings"
    else:
        use_module(project, f"COMMANDS_MODULE = 'crawler.commands'\n{assignments}")
    folder = project.folder if "module" in way else forking.ROOT
    log = crawl_in(folder, project, "dom", "-L", "DEBUG", url=site.url())

    assert [(row["outcome"], row["reason"]) for row in project.rows()] == [
        ("captured", None),
        ("skipped", "robots_disallowed"),
    ]
    notes = project.notes()
    assert notes["pipeline"] == ["/", "/private"]
    assert notes["middleware"] == ["/"]
    assert notes["title"] == [[project.record(project.rows()[0])["title"], "BaseHTTP", ["seen"]]]
    assert notes["ended"] == [["/", "captured", True], ["/private", "skipped", False]]
    (stats,) = notes["stats"]
    counted = ["outcome/captured", "outcome/skipped", "reason/robots_disallowed", "fit"]
    assert [stats[f"pagetruth/{name}"] for name in counted] == [1, 1, 1, 1]
    (times,) = re.findall(r"at desktop: captured after \d+ ms \((.*)\)", log)
    steps = {part.split()[0] for part in times.split(", ")}
    assert steps >= {"load", "settle", "screenshot", "walk", "store", "index", "score"}


def test_helpers_run_the_subclass_with_its_arguments_and_settings(project, site):
    use_module(project, "from pagetruth.settings import *\nMINE = 'from the module'")
    site.answers |= dict.fromkeys([f"/{n}" for n in range(5)], meeting(rich_page("/next")))
    urls = [site.url(f"/{n}") for n in range(5)]
    crawl_in(
        project.folder,
        project,
        "tagged",
        csv=project.seeds(urls),
        tag="blue",
        PROCESSES=2,
        CONCURRENT_REQUESTS=1,
        MINE="typed",
        CONCURRENT_REQUESTS_PER_DOMAIN=9,
        ITEM_PIPELINES=json.dumps(COMPONENTS["ITEM_PIPELINES"]),
    )
    items = project.notes()["item"]
    assert [(item["tag"], item["mine"]) for item in items] == [("blue", "typed")] * 5
    assert len({item["process"] for item in items}) == 2
    assert len(project.rows()) == 5, "its own depth of 0 holds"


def test_a_subclass_runs_from_a_file_with_an_add_on_and_a_slip_is_still_refused(project, site):
    site["/"] = rich_page("/in/1", "/out")
    site["/in/1"] = "<p>In"
    (file := project.folder / "own.py").write_text(
        "from pagetruth.crawl import DomSpider\n"
        f"class Own(DomSpider):\n name, start_urls, allow = 'own', [{site.url()!r}], ['/in/']\n"
        " def parse(self, response): print(self.colour, response.url)"
    )
    assert "Did you mean depth?" in project.run("runspider", file, dept=1).stderr
    add_on = {"ADDONS": json.dumps({f"{MINE}.Addon": 1}), "ELEMENT_ITEMS": True}
    result = project.run("runspider", file, colour="red", **add_on)
    assert project.notes()["element"][-3:] == ["html", "body", "p"], "even without a feed"
    assert "does not declare the argument colour" in result.stderr
    assert result.stdout.splitlines() == [f"red {site.url()}", f"red {site.url('/in/1')}"]
    assert sorted(project.pages()) == [site.url(), site.url("/in/1")]


def test_a_setting_that_no_component_reads_may_be_a_slip(project):
    refused = project.crawl(STORE_URL="x", status=2).stderr
    assert refused == "Error: There is no setting STORE_URL. Did you mean STORE_URI?\n"
