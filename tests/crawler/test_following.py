import itertools
from types import SimpleNamespace

import pytest

from tests.support.project import Project
from tests.support.web import Answer, redirect, rich_page, several_sites

CONTACT = "https://example.org/bot"
DAYS = [f"/events?date=2031-05-{day:02}" for day in range(1, 29)]


def serve_mixed(site):
    site["/rich"] = rich_page("/from-rich")
    site["/from-rich"] = rich_page()
    site["/unstyled"] = rich_page("/never", styled=False)
    site["/blank"] = '<!doctype html><a href="/never"></a>'
    site["/error"] = "<title>Error</title><h1>Something went wrong</h1><a href=/never>Home</a>"
    return map(site.url, ["/rich", "/unstyled", "/blank", "/error"])


def serve_moved(old, new):
    old["/"] = redirect(new.url("/home"))
    old["/elsewhere"] = rich_page()
    links = ["/a#x", "/a?utm_source=y", "/home", "/moved", "/away", "/file.pdf"]
    new["/home"] = rich_page(*links, old.url("/never"))
    new["/a"] = rich_page("/home")
    new["/moved"] = redirect("/a")
    new["/away"] = redirect(old.url("/elsewhere"))
    return [old.url()]


def serve_robots(site, down):
    site["/robots.txt"] = Answer("User-agent: pagetruth\nDisallow: /private", kind="text/plain")
    site["/"] = rich_page("/private/link")
    site["/hop"] = redirect("/private/hop")
    site["/script"] = "<script>location = '/private/script'</script>"
    down["/robots.txt"] = Answer(status=503)
    return [*map(site.url, ["/", "/hop", "/script"]), down.url()]


def serve_nofollow(site):
    closed = "<a href=/closed rel=nofollow>x</a></footer>"
    site["/"] = rich_page("/open").replace("</footer>", closed)
    site["/open"] = "<meta name=robots content=nofollow>" + rich_page("/beyond")
    return [site.url()]


def serve_endless(site):
    sessions = [f"/about;jsessionid={n}?PHPSESSID={n}" for n in range(20)]
    site["/"] = rich_page(*DAYS, *sessions, "/last")
    return [site.url()]


@pytest.fixture(scope="module")
def sites():
    with several_sites("mixed", "old", "new", "robots", "down", "nofollow", "endless") as served:
        yield SimpleNamespace(**served)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, sites):
    project = Project(tmp_path_factory.mktemp("following"))
    project.crawl(
        *serve_robots(sites.robots, sites.down),
        *serve_mixed(sites.mixed),
        *serve_moved(sites.old, sites.new),
        *serve_nofollow(sites.nofollow),
        *serve_endless(sites.endless),
        pages_per_site=6,
        ALLOWED_NETWORKS="127.0.0.1",
        CONTACT=CONTACT,
    )
    return project


def test_only_fit_pages_are_followed(crawled, sites):
    pages = crawled.pages_of(sites.mixed)
    assert {path: (page["outcome"], page["fit"]) for path, page in pages.items()} == {
        "/rich": ("captured", True),
        "/from-rich": ("captured", True),
        "/unstyled": ("captured", False),
        "/blank": ("captured", False),
        "/error": ("captured", False),
    }


def test_every_capture_is_stored_and_nothing_else(crawled):
    captured = [row for row in crawled.rows() if row["outcome"] == "captured"]
    assert crawled.record_paths() == sorted(crawled.store / row["record"] for row in captured)


def test_a_followed_page_says_where_it_came_from(crawled, sites):
    child = crawled.pages_of(sites.mixed)["/from-rich"]
    assert child["depth"] == 1
    assert child["parent"] == sites.mixed.url("/rich")
    assert child["site"] == sites.mixed.host
    assert child["status"] == 200


def test_links_stay_on_the_site_where_the_seed_ends(crawled, sites):
    old, new = sites.old, sites.new
    assert crawled.reasons_of(old) == {"/": None}
    assert crawled.reasons_of(new) == {"/a": None, "/moved": "duplicate", "/away": "left_site"}
    record = crawled.record(crawled.pages()[old.url()])
    assert record["final_url"] == new.url("/home")
    assert record["links"] == list(map(new.url, ["/a", "/moved", "/away", "/file.pdf"]))


def test_robots_txt_holds_for_pages_and_redirects(crawled, sites):
    pages = crawled.pages_of(sites.robots)
    assert {path: (page["outcome"], page["reason"]) for path, page in pages.items()} == {
        "/": ("captured", None),
        "/private/link": ("skipped", "robots_disallowed"),
        "/hop": ("skipped", "robots_disallowed"),
        "/script": ("skipped", "robots_disallowed"),
    }
    assert not [path for path, _ in sites.robots.log if "private" in path]
    assert sites.robots.hits("/robots.txt") == 1


def test_no_page_is_loaded_while_robots_txt_is_unavailable(crawled, sites):
    assert crawled.reasons_of(sites.down) == {"/": "robots_unavailable"}
    assert crawled.pages_of(sites.down)["/"]["outcome"] == "failed"
    assert sites.down.hits("/") == 0


def test_nofollow_is_respected(crawled, sites):
    pages = crawled.pages_of(sites.nofollow)
    assert set(pages) == {"/", "/open"}
    assert crawled.record(pages["/"])["nofollow"] == [sites.nofollow.url("/closed")]


def test_the_crawler_says_who_it_is(crawled, sites):
    assert {agent.rpartition(" ")[2] for agent in sites.nofollow.agents} == {f"(+{CONTACT})"}


def test_calendars_and_session_ids_leave_the_budget_to_real_pages(crawled, sites):
    assert set(crawled.pages_of(sites.endless)) == {"/", *DAYS[:3], "/about", "/last"}


def test_a_deeper_run_goes_on_without_capturing_anything_twice(project, site):
    site["/"] = rich_page("/1", "/2", "/3")
    site["/1"] = site["/2"] = site["/3"] = "Hello"
    project.crawl(site.url(), depth=0)
    assert list(project.pages()) == [site.url()]
    project.crawl(site.url(), depth=1, pages_per_site=2)
    assert set(project.pages_of(site)) == {"/", "/1", "/2"}
    assert site.hits("/") == 1


def test_the_threshold_decides_and_pages_of_one_host_are_spaced_by_the_delay(project, site):
    site["/"] = "<a href=/1>One</a> <a href=/2>Two</a>"
    site["/1"] = site["/2"] = "page"
    project.crawl(url=site.url(), FOLLOW_THRESHOLD=0, DOWNLOAD_DELAY=1.5)
    assert project.pages_of(site)["/"]["score"] < 0.5
    assert len(project.pages()) == 3
    times = [time for path, time in site.log if path in {"/", "/1", "/2"}]
    assert len(times) == 3
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) > 1.4
