import itertools

from tests.support.web import Answer, redirect, rich_page


def test_only_fit_pages_are_followed_and_all_are_stored(project, site):
    site["/rich"] = rich_page("/from-rich")
    site["/from-rich"] = rich_page()
    site["/unstyled"] = rich_page("/never", styled=False)
    site["/blank"] = '<!doctype html><a href="/never"></a>'
    site["/error"] = "<title>Error</title><h1>Something went wrong</h1><a href=/never>Home</a>"
    project.crawl(*map(site.url, ["/rich", "/unstyled", "/blank", "/error"]))

    pages = project.pages()
    assert {url: (page["outcome"], page["fit"]) for url, page in pages.items()} == {
        site.url("/rich"): ("captured", True),
        site.url("/from-rich"): ("captured", True),
        site.url("/unstyled"): ("captured", False),
        site.url("/blank"): ("captured", False),
        site.url("/error"): ("captured", False),
    }
    child = pages[site.url("/from-rich")]
    assert child["depth"] == 1
    assert child["parent"] == site.url("/rich")
    assert child["site"] == site.host
    assert child["status"] == 200
    assert len(project.record_paths()) == 5


def test_links_stay_on_the_site_where_the_seed_ends(project, site, other_site):
    other_site["/"] = redirect(site.url("/home"))
    other_site["/elsewhere"] = rich_page()
    links = ["/a#x", "/a?utm_source=y", "/home", "/moved", "/away", "/file.pdf"]
    site["/home"] = rich_page(*links, other_site.url("/never"))
    site["/a"] = rich_page("/home")
    site["/moved"] = redirect("/a")
    site["/away"] = redirect(other_site.url("/elsewhere"))
    project.crawl(other_site.url(), ALLOWED_NETWORKS="127.0.0.1")

    pages = project.pages()
    assert {url: page["reason"] for url, page in pages.items()} == {
        other_site.url(): None,
        site.url("/a"): None,
        site.url("/moved"): "duplicate",
        site.url("/away"): "left_site",
    }
    record = project.record(pages[other_site.url()])
    assert record["final_url"] == site.url("/home")
    assert record["links"] == list(map(site.url, ["/a", "/moved", "/away", "/file.pdf"]))
    assert len(project.record_paths()) == 2


def test_a_deeper_run_goes_on_without_capturing_anything_twice(project, site):
    site["/"] = rich_page("/1", "/2", "/3")
    site["/1"] = site["/2"] = site["/3"] = rich_page()
    project.crawl(site.url(), depth=0)
    assert list(project.pages()) == [site.url()]
    project.crawl(site.url(), depth=1, pages_per_site=2)
    assert set(project.pages()) == set(map(site.url, ["/", "/1", "/2"]))
    assert site.hits("/") == 1


def test_the_threshold_decides(project, site):
    site["/"] = "<a href=/next>next</a>"
    site["/next"] = "end"
    project.crawl(url=site.url(), FOLLOW_THRESHOLD=0)
    assert len(project.pages()) == 2


def test_robots_txt_holds_for_pages_and_redirects(project, site, other_site):
    site["/robots.txt"] = Answer("User-agent: pagetruth\nDisallow: /private", kind="text/plain")
    site["/"] = rich_page("/private/link")
    site["/hop"] = redirect("/private/hop")
    site["/script"] = "<script>location = '/private/script'</script>"
    other_site["/robots.txt"] = Answer(status=503)
    project.crawl(*map(site.url, ["/", "/hop", "/script"]), other_site.url())

    assert {url: (page["outcome"], page["reason"]) for url, page in project.pages().items()} == {
        site.url(): ("captured", None),
        site.url("/private/link"): ("skipped", "robots_disallowed"),
        site.url("/hop"): ("skipped", "robots_disallowed"),
        site.url("/script"): ("skipped", "robots_disallowed"),
        other_site.url(): ("failed", "robots_unavailable"),
    }
    assert not [path for path, _ in site.log if "private" in path]
    assert site.hits("/robots.txt") == 1
    assert other_site.hits("/") == 0


def test_pages_of_one_host_are_spaced_by_the_delay(project, site):
    paths = ["/1", "/2", "/3"]
    for path in paths:
        site[path] = "page"
    project.crawl(*map(site.url, paths), DOWNLOAD_DELAY=1.5)
    times = [time for path, time in site.log if path in paths]
    assert len(times) == 3
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) > 1.4
