import json

import pytest

from pagetruth.records.ids import CaptureId
from pagetruth.store.index import open_index
from pagetruth.store.versions import newest_version
from tests.store.samples import row
from tests.support.web import Answer, rich_page


def test_a_refresh_captures_what_is_due_and_keeps_the_earlier(project, site, other_site):
    site["/"], site["/next"], other_site["/"] = rich_page("/next"), "One", "Other"
    project.crawl(site.url(), other_site.url())
    first = project.pages()
    (project.folder / "labels.csv").write_text(f"url,label\n{site.url('/next')},unfit")
    project.run("labels", "import", project.folder / "labels.csv")

    quiet = project.crawl(site.url(), refresh="7d")
    assert quiet.stdout + quiet.stderr == ""
    assert site.hits("/") == 1

    site["/next"] = "Two"
    assert project.crawl(site.url(), refresh="0s").stderr == ""
    assert site.hits("/") == 2
    assert site.hits("/next") == 2
    assert other_site.hits("/") == 1
    earlier, later = first[site.url("/next")], project.pages()[site.url("/next")]
    assert [project.record(row)["elements"][-1]["text"] for row in (earlier, later)] == [
        "One",
        "Two",
    ]
    rows = {r["id"]: r for r in map(json.loads, project.run("pages", "--all").stdout.splitlines())}
    assert len(rows) == 5
    assert rows[earlier["id"]]["label"]["fit"] is False
    assert later["label"] is None

    site["/"] = site["/next"] = Answer(status=404)
    assert "http_error 2" in project.crawl(site.url(), refresh="0s", status=1).stderr
    assert len(project.record_paths()) == 5
    assert "5 captures" in project.run("forget", "127.0.0.1", "--yes").stdout
    assert project.record_paths() == []
    assert project.run("pages", "--all").stdout == ""


def test_a_budget_ends_the_run_and_status_tells_what_is_left(project, site):
    site.answers |= {f"/{n}": "Hello" for n in range(1, 6)}
    project.crawl(*(site.url(f"/{n}") for n in range(6)), max_pages=3)
    project.crawl(max_time="0s")
    status = json.loads(project.run("status", "--json").stdout)
    assert status["done"] == 3
    assert status["waiting"] == 3
    assert status["leased"] == 0
    assert status["failed"] == {"http_error": 1}
    assert status["fit_share"] == 0
    assert status["workers"] == []
    assert "1  http_error 1" in project.run("status").stdout


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 8, 37])
def test_the_newest_version_is_found(tmp_path, count):
    index = open_index(str(tmp_path / "index"))
    for number in range(1, count + 1):
        index.put(row(str(CaptureId("abc", "800x600", version=number))))
    assert newest_version(index, "abc-800x600").row.capture_id.version == count
