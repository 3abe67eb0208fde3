import pytest

from pagetruth.browser.devtools.errors import from_browser_error
from tests.support.project import Project
from tests.support.waiting import free_port
from tests.support.web import Answer, Site, redirect

FAILING = {
    "/404": (Answer("gone", 404), "http_error", 404),
    "/500": (Answer("oops", 500), "http_error", 500),
    "/401": (Answer("who?", 401, headers={"WWW-Authenticate": "Basic"}), "http_error", 401),
    "/204": (Answer(status=204), "not_html", 204),
    "/pdf": (Answer(b"%PDF-1.4", kind="application/pdf"), "not_html", 200),
    "/json": (Answer("{}", kind="application/json"), "not_html", 200),
    "/untyped": (Answer("just words", kind=None), "not_html", 200),
    "/untyped-zip": (Answer(b"PK\x03\x04\0\0\0", kind=None), "not_html", 200),
    "/attachment": (Answer("<p>", headers={"Content-Disposition": "attachment"}), "not_html", 200),
    "/to-404": (redirect("/404"), "http_error", 404),
    "/script-to-404": ("<script>location = '/404'</script>", "http_error", 404),
    "/loop": (redirect("/loop"), "too_many_redirects", None),
}
ARRIVING = {
    "/http": redirect("/page", 301),
    "/meta": '<meta http-equiv="refresh" content="0; url=/page">',
    "/script": "<script>onload = () => setTimeout(() => location.replace('/page'), 50)</script>",
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("outcomes"))
    flaky = iter([Answer(status=503)])
    with Site() as site:
        site.answers |= {path: case[0] for path, case in FAILING.items()} | ARRIVING
        site["/page"] = "<title>Arrived</title>Hello"
        site["/flaky"] = lambda: next(flaky, "Better now")
        site["/starts-download"] = "Thanks<script>onload = () => location = '/pdf'</script>"
        site["/bare"] = "No scheme"
        site.closed = f"http://127.0.0.1:{free_port()}/"
        paths = [*FAILING, *ARRIVING, "/flaky", "/starts-download"]
        project.crawl(*map(site.url, paths), f"{site.host}/bare", site.closed, depth=0)
    return project, site, project.pages()


@pytest.mark.parametrize("path", FAILING)
def test_a_failure_has_its_reason(crawled, path):
    _, site, pages = crawled
    page = pages[site.url(path)]
    _, reason, status = FAILING[path]
    assert page["outcome"] == "failed"
    assert page["reason"] == reason
    assert page["status"] == status
    assert page["record"] is None
    assert page["score"] is None
    assert page["fit"] is None


def test_only_captures_leave_files(crawled):
    project, _, pages = crawled
    stored = {path.name.partition(".")[0] for path in project.store.glob("data/*/*")}
    assert stored == {page["id"] for page in pages.values() if page["outcome"] == "captured"}


@pytest.mark.parametrize("path", ARRIVING)
def test_redirects_of_every_kind_are_followed(crawled, path):
    project, site, pages = crawled
    record = project.record(pages[site.url(path)])
    assert record["final_url"] == site.url("/page")
    assert record["title"] == "Arrived"


@pytest.mark.parametrize("path", ["/flaky", "/starts-download", "/bare"])
def test_awkward_pages_are_captured(crawled, path):
    _, site, pages = crawled
    assert pages[site.url(path)]["outcome"] == "captured"


def test_only_passing_faults_are_retried(crawled):
    _, site, pages = crawled
    assert site.hits("/500") == 2
    assert site.hits("/json") == 1
    assert pages[site.closed]["reason"] == "connection_error"


def test_the_deadline_ends_a_stuck_page_and_the_crawl_goes_on(project, site):
    site["/loop"] = Answer("<script>for (;;);</script>", delay=5)  # spins for half as long
    site["/silent"] = Answer(delay=600)
    site["/fine"] = "Hello"
    project.crawl(*map(site.url, ["/loop", "/silent", "/fine"]), PAGE_DEADLINE=10)
    assert {url: page["reason"] for url, page in project.pages().items()} == {
        site.url("/loop"): "timeout",
        site.url("/silent"): "timeout",
        site.url("/fine"): None,
    }


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("Page.goto: net::ERR_CERT_DATE_INVALID at https://a.invalid/", "tls_error"),
        ("Page.goto: net::ERR_CONNECTION_RESET at https://a.invalid/", "connection_error"),
        ("Target page, context or browser has been closed", "browser_crash"),
    ],
)
def test_browser_errors_are_named(message, reason):
    assert from_browser_error(message).reason == reason
