"""Whatever a component raises, drops or withholds, every URL ends with an outcome."""

import json

import pytest

from crawler.run.leases import FAULTS_IN_A_ROW
from tests.crawler.extending.conftest import MINE, Extended
from tests.support.web import Site, rich_page

DROPPED, ERROR, CAPTURED = ("skipped", "dropped"), ("failed", "component_error"), ("captured", None)
CASES = {
    "/making/raise": (ERROR, "KeyError in request_for"),
    "/signal/drop": (DROPPED, "did not pass the page on"),
    "/request/drop": (DROPPED, f"IgnoreRequest in {MINE}.BadMiddleware: not wanted"),
    "/request/raise": (ERROR, f"KeyError in {MINE}.BadMiddleware: 'oops'"),
    "/request/answer": (ERROR, "answered with a HtmlResponse"),
    "/request/lose": (DROPPED, "did not pass the page on"),
    "/request/hang": (ERROR, "kept the page for"),
    "/response/drop": (DROPPED, "not wanted"),
    "/response/raise": (ERROR, "oops"),
    "/callback/silent": (DROPPED, "did not pass the page on"),
    "/errback/silent": (("failed", "http_error"), "404"),
    "/output/raise": (ERROR, "oops"),
    "/output/silent": (DROPPED, "did not pass the page on"),
    "/output/hang": (ERROR, "kept the page for"),
    "/first/drop": (DROPPED, f"DropItem in {MINE}.BadPipeline: not wanted"),
    "/first/drop?missing": (("failed", "http_error"), "404"),
    "/first/raise": (ERROR, "oops"),
    "/first/none": (ERROR, "returned None"),
    "/first/hang": (ERROR, "kept the page for"),
    "/between/drop": (DROPPED, "BadBetween"),
    "/between/raise": (ERROR, "BadBetween"),
    "/late/drop": (CAPTURED, None),
    "/late/raise": (CAPTURED, None),
    "/elsewhere": (CAPTURED, None),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    project = Extended(tmp_path_factory.mktemp("leases"))
    with Site() as site:
        site.answers |= {path: "Hello" for path in CASES if "missing" not in path}
        del site.answers["/errback/silent"]
        site["/late/drop"], site["/late/raise"] = rich_page("/unwanted"), rich_page("/wanted")
        urls = [site.url(path) for path in CASES if path != "/elsewhere"]
        urls.sort(key=lambda url: "hang" not in url)  # the others go on meanwhile
        options = {
            "PAGE_DEADLINE": 3,
            "CONCURRENT_REQUESTS": 3,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 9,
        }
        result = project.run(
            "crawl", "bad", csv=project.seeds(urls), ALLOWED_NETWORKS="127.0.0.1", **options
        )
        assert result.returncode == 0, result.stderr
        pages = project.pages_of(site)
        yield project, pages


@pytest.mark.parametrize("path", CASES)
def test_the_outcome_names_what_happened(crawled, path):
    row, (outcome, detail) = crawled[1][path], CASES[path]
    assert (row["outcome"], row["reason"]) == outcome
    assert detail in row["detail"] if detail else row["detail"] is None


def test_a_drop_stops_a_pages_links_and_an_error_does_not(crawled):
    assert crawled[1].keys() - CASES.keys() == {"/wanted"}


def test_the_frontier_and_the_files_agree_with_the_rows(crawled):
    project, pages = crawled
    status = json.loads(project.run("status", "--json").stdout)
    assert status["waiting"] == 0
    assert status["leased"] == 0
    assert status["done"] == len(pages)
    assert status["skipped"] == {
        "dropped": sum(row["reason"] == "dropped" for row in pages.values())
    }
    assert len(list(project.store.glob("data/*/*"))) == 3 * status["captured"] == 9


def test_many_faults_in_a_row_end_the_run_and_cost_no_page(project, site):
    paths = [f"/request/raise?{n}" for n in range(FAULTS_IN_A_ROW * 3)]
    seeds = project.seeds(map(site.url, paths))
    result = project.run("crawl", "bad", csv=seeds)
    assert result.returncode == 1
    assert (
        f"failed on {FAULTS_IN_A_ROW} pages in a row, last with KeyError in {MINE}" in result.stderr
    )
    assert len(project.rows()) < len(paths)

    site["/robots.txt"] = "User-agent: *\nDisallow: /"
    project.crawl()
    assert [row["reason"] for row in project.rows()] == ["robots_disallowed"] * len(paths)
