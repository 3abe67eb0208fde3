"""Crawling the archives of other tools."""

import pytest
from playwright.sync_api import sync_playwright

import pagetruth
from pagetruth.browser.process.chromium import find_chromium
from tests.archives.making import exchange, wacz
from tests.support.project import Project
from tests.support.web import Site

A = "https://a.test/"
CLOCK = """<p id=shown><script>document.cookie = `c=1; expires=${new Date(Date.now() + 1e7)}`;
shown.append(new Date().toISOString().slice(0, 19), " ", document.cookie)</script>"""
ROBOTS = "User-agent: *\nCrawl-delay: 9000\nDisallow: /private"
OUTCOMES = {
    A: None,
    f"{A}linked": None,
    f"{A}clock": None,
    f"{A}leaves": None,
    "http://www.old.test/": None,
    f"{A}private": "robots_disallowed",
    f"{A}noai": "opted_out",
    f"{A}gone": "http_error",
    f"{A}file": "not_html",
    f"{A}absent": "not_archived",
    f"{A}loop": "timeout",
    f"{A}lacking": "damaged",
}


def record_hars(site, folder):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(""))
        for n, name in enumerate(["visit.har", "visit.har.zip"]):
            site[f"/{n}"] = f"<img src=/loaf.svg><iframe src=/frame/{n}></iframe>"
            site[f"/frame/{n}"] = "Größe"
            with browser.new_context(record_har_path=folder / name) as context:
                context.new_page().goto(site.url(f"/{n}"))


@pytest.fixture(scope="module")
def visited():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, visited):
    """One crawl of a folder with a WACZ and Playwright's HARs."""
    project = Project(tmp_path_factory.mktemp("foreign"))
    record_hars(visited, folder := project.folder / "visits")
    records = [
        exchange(f"{A}robots.txt", ROBOTS),
        exchange(A, "<a href=/linked>1</a> <a href=/never-archived>2</a> <a href=/dead>3</a>"),
        exchange(f"{A}dead", "No such page", status=404),
        exchange(f"{A}linked", "Linked"),
        exchange(f"{A}clock", CLOCK),
        exchange(f"{A}leaves", "Stays<script>onload = () => location = '/absent'</script>"),
        exchange("http://www.old.test/", "Old"),
        exchange(f"{A}private", "Private"),
        exchange(f"{A}noai", "No", {"X-Robots-Tag": "noai"}),
        exchange(f"{A}gone", "Gone", status=410),
        exchange(f"{A}file", "%PDF", {"Content-Type": "application/pdf"}),
        exchange(f"{A}loop", "<script>for (;;);</script>"),
        exchange(f"{A}lacking", "<link rel=stylesheet href=/cut.css>Text"),
        exchange(f"{A}cut.css", str(list(range(9000))))[:-999],
    ]
    listed = [url for url in OUTCOMES if url != f"{A}linked"]
    (package := folder / "old.wacz").write_bytes(wacz(b"".join(records), *listed))
    project.settings["FOLLOW_THRESHOLD"] = 0
    done = project.crawl(archive=folder, deny="/(file|loop)$")
    # Apart, since it keeps a core busy until its deadline.
    project.crawl(f"{A}loop", archive=folder, PAGE_DEADLINE=2, status=1, fresh=False)
    return project, package, done


def test_each_page_has_its_outcome_and_only_archived_links_are_followed(crawled, visited):
    project, _, done = crawled
    expected = {url: reason for url, reason in OUTCOMES.items() if url != f"{A}file"}
    expected |= dict.fromkeys([visited.url("/0"), visited.url("/1")])
    assert {url: row["reason"] for url, row in project.pages().items()} == expected
    (fault,) = project.manifests()[0]["archive_faults"]
    assert "cut.css is damaged" in fault
    assert fault in done.stderr


def test_a_page_runs_in_its_own_time(crawled):
    record = crawled[0].record(crawled[0].pages()[f"{A}clock"])
    assert record["captured_at"] == "2018-02-09T20:30:34Z"
    assert "2018-02-09T20:30:34 c=1" in [element["text"] for element in record["elements"]]


def test_a_bare_domain_is_found_and_a_file_is_no_page(crawled):
    with pagetruth.Capturer(archive=crawled[1]) as capturer:
        assert capturer.capture("old.test").record.final_url == "http://www.old.test/"
        with pytest.raises(pagetruth.CaptureError, match="not_html"):
            capturer.capture(f"{A}file")


@pytest.mark.parametrize("path", ["/0", "/1"])
def test_playwrights_har_plain_and_zipped(crawled, visited, path):
    record = crawled[0].record(crawled[0].pages_of(visited)[path])
    assert visited.hits(path) == 1
    assert record["replay"].get("missed", 0) == 0
    assert "Größe" in [element["text"] for element in record["elements"]]


def test_what_cannot_be_done_is_refused_by_name(project):
    (notes := project.folder / "notes.txt").write_text("These are no records of any kind.")
    for options, message in [
        ({"archive": project.folder / "absent.warc"}, "There is no archive at"),
        ({"archive": notes}, "it holds no WARC record"),
        ({"archive": notes, "sitemap": "true"}, "-a sitemap needs the network"),
    ]:
        assert message in project.crawl(status=2, fresh=False, **options).stderr


def test_the_library_says_why_an_archive_has_no_page(tmp_path, caplog):
    (empty := tmp_path / "empty.har").touch()
    with pytest.raises(pagetruth.CaptureError, match="not_archived"):
        pagetruth.capture(A, archive=empty)
    assert "empty.har: it holds no WARC record and no HAR entry" in caplog.messages
