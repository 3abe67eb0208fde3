"""Behind a login, a sparse page is fit."""

import pytest

from pagetruth import open_dataset
from tests.support.project import Project
from tests.support.web import Site

SHELL = """<title>Back office</title><body style="font-family: sans-serif; margin: 40px">
    <h1>{}</h1><p>{}</p><a href={}>Next</a>"""


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sparse"))
    with Site() as app:
        app["/"] = SHELL.format("Teams", "You have no teams yet.", "/lost") + "<a href=/void></a>"
        app["/lost"] = SHELL.format("404: Page not found", "Something went wrong.", "/beyond")
        app["/void"] = "<div></div>"
        project.crawl(app.url(), headers="Authorization: Bearer 0a1b2c3d4e5f6a7b")
        project.app, project.found = app, project.pages_of(app)
        yield project


def test_a_sparse_page_is_followed_and_a_blank_or_error_page_is_not(crawled):
    assert crawled.found["/"]["score"] < 0.5
    assert {path: row["fit"] for path, row in crawled.found.items()} == {
        "/": True,
        "/lost": False,
        "/void": False,
    }


def test_the_library_agrees(crawled):
    with open_dataset(crawled.store) as dataset:
        assert [shot.record.url for shot in dataset.captures(fit=True)] == [crawled.app.url()]


def test_a_threshold_of_the_user_counts(crawled):
    assert "1 became unfit" in crawled.run("rescore", FOLLOW_THRESHOLD=0.5).stdout
    assert "1 became fit" in crawled.run("rescore").stdout
