"""From labels to a new model, new scores and new links."""

import csv
import re

import pytest

from classifier.retraining import LEAST_LABELS
from tests.support.project import Project
from tests.support.web import Site, rich_page

COUNT = LEAST_LABELS // 2


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """This user wants the short pages, which the shipped model refuses."""
    project = Project(tmp_path_factory.mktemp("retraining"))
    with Site() as site:
        for n in range(COUNT):
            site[f"/short/{n}"] = f"<h1>Note {n}</h1><a href=/more>More</a>"
            site[f"/rich/{n}"] = rich_page()
        site["/more"] = "More"
        project.crawl(
            *(site.url(f"/{kind}/{n}") for kind in ("short", "rich") for n in range(COUNT))
        )
        yield project, site


def label(project, site, **verdicts):
    rows = [f"{site.url(f'/{k}/{n}')};{v}" for k, v in verdicts.items() for n in range(COUNT)]
    file = project.folder / "labels.csv"
    file.write_text("\n".join(["My labels", "URL;Label", *rows]), encoding="utf-16")
    assert project.run("labels", "import", file).returncode == 0


def test_labels_lead_to_a_model_that_changes_the_crawl(crawled):
    project, site = crawled
    assert "too few labels: 0 fit and 0 unfit" in project.run("train").stderr
    label(project, site, short="fit", rich="FIT")
    assert "All the labels are of one class" in project.run("train").stderr

    label(project, site, rich="unfit")
    result = project.run("train", "--only-mine")
    assert re.search(r"new +1\.000\n +current +0\.000", result.stdout), result.stderr
    model = re.search(r"SCORER_URI=(\S+)", result.stdout)[1]
    (report,) = project.store.glob("models/*.html")
    assert report.read_text().count("<svg") == 5

    result = project.run("rescore", "--follow", SCORER_URI=model)
    assert f"{COUNT} became fit, {COUNT} became unfit.\nQueued 1." in result.stdout
    project.crawl(SCORER_URI=model)
    assert project.pages()[site.url("/more")]["outcome"] == "captured"


def test_labels_come_back_from_their_export_and_bad_rows_are_named(crawled):
    project, site = crawled
    file = project.folder / "round.csv"
    file.write_text(
        f"url,label,reason,by\n{site.url('/rich/0')},unfit,Too little,=Ada\n"
        f"{site.url('/rich/1')},maybe\n{site.url('/none')},fit\n"
    )
    result = project.run("labels", "import", file)
    assert result.returncode == 2
    assert result.stderr.splitlines() == [
        "Line 3: the label is 'maybe', not fit or unfit",
        "Line 4: this store has no such capture",
    ]
    before = project.pages()
    project.run("labels", "export", file)
    rows = {row["url"]: row for row in csv.DictReader(file.read_text().splitlines())}
    assert rows[site.url("/rich/0")].items() >= {"reason": "too_little", "by": "'=Ada"}.items()
    assert project.run("labels", "import", file).returncode == 0
    assert project.pages() == before
