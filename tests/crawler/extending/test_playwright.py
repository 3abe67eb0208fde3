"""Requests that ask for scrapy-playwright's features."""

import json

import pytest
from PIL import Image

from tests.crawler.extending.conftest import Extended
from tests.support.web import Answer, Site, rich_page

BUTTON = "<title>Counter</title><button onclick='this.textContent++'>0</button>"
SHOW = "<script>document.write({})</script>".format
PAGES = {
    "/methods": f"<div style='height:3000px'></div>{BUTTON}",
    "/same?plain": rich_page().replace("</footer>", "<code>monospace</code></footer>"),
    "/init": SHOW("window.mark"),
    "/dialog": SHOW("prompt()"),
    "/include": BUTTON,
    "/member": Answer(SHOW("document.cookie"), headers={"Set-Cookie": "visit=2; Path=/"}),
    "/kwargs": SHOW("[matchMedia('(prefers-reduced-motion)').matches, navigator.language]"),
    "/to-forbidden": "<a href=/forbidden>Go</a>",
    **dict.fromkeys(["/endless", "/raising", "/dressed", "/guarded"], "Hello"),
}
PAGES["/same?scripted"] = PAGES["/same?plain"]
REFUSED = {
    "/no-method": "PageMethod('clik')",
    "/no-key": "playwright_page_method is not supported",
    "/no-proxy": "proxy is not supported",
    "/no-viewport": "viewport of playwright_context_kwargs is not supported",
    "/no-post": "POST",
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    project = Extended(tmp_path_factory.mktemp("playwright"))
    with Site() as site, Site() as private:
        site.answers |= PAGES
        site["/member/next"] = SHOW("document.cookie")
        site["/guarded"] = f"<img src={private.url()}><iframe src={private.url()}></iframe>"
        site["/robots.txt"] = Answer("User-agent: *\nDisallow: /forbidden", kind="text/plain")
        cookie = {"name": "plan", "value": "gold", "domain": "127.0.0.1", "path": "/"}
        contexts = {"member": {"storage_state": {"cookies": [cookie]}}}
        result = project.run(
            "crawl",
            "driving",
            csv=project.seeds(map(site.url, [*REFUSED, *PAGES])),
            depth=0,
            SCORER_URI="none",
            private=private.url(),
            PLAYWRIGHT_CONTEXTS=json.dumps(contexts),
            USER_AGENT="Mine/1",
        )
        assert result.returncode == 0, result.stderr
        project.site, project.private = site, private
        project.by_path = project.pages_of(site)
        yield project


def text(project, path):
    assert project.by_path[path]["outcome"] == "captured", project.by_path[path]
    return " ".join(
        e["text"] for e in project.record(project.by_path[path])["elements"] if e["lines"]
    )


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("/methods", "1"),
        ("/init", "/init"),
        ("/dialog", "Accepted"),
        ("/include", "0"),
        ("/kwargs", "true,fr-FR"),
        ("/member", "plan=gold; visit=2"),
        ("/member/next", "plan=gold; visit=2"),
    ],
)
def test_the_capture_shows_what_was_asked_for(crawled, path, shown):
    assert text(crawled, path) == shown


def test_the_callback_gets_results_and_a_page_that_still_works(crawled):
    assert crawled.notes()["result"] == ["Counter"]
    assert crawled.notes()["page"] == ["1"]


def test_labels_and_pixels_are_those_of_the_fast_path(crawled):
    plain, scripted = (crawled.by_path[f"/same?{way}"] for way in ("plain", "scripted"))
    assert crawled.record(scripted)["elements"] == crawled.record(plain)["elements"]
    shots = [Image.open(crawled.store / row["screenshot"]).tobytes() for row in (plain, scripted)]
    assert shots[0] == shots[1]


def test_the_guard_robots_and_the_deadline_hold(crawled):
    assert crawled.record(crawled.by_path["/guarded"])["title"] == "refused"
    assert crawled.private.log == []
    assert crawled.site.hits("/forbidden") == 0
    reasons = [
        crawled.by_path[path]["reason"] for path in ("/to-forbidden", "/endless", "/raising")
    ]
    assert reasons == ["robots_disallowed", "timeout", "component_error"]


def test_headers_cookies_and_the_user_agent_are_sent(crawled):
    sent = crawled.site.headers_of("/dressed")
    assert sent["x-mine"] == "yes"
    assert sent["cookie"] == "flavour=rye"
    assert not {"x-mine", "cookie"} & crawled.site.headers_of("/same?plain").keys()
    assert crawled.site.agents == {"Mine/1"}
    profile = crawled.record(crawled.by_path["/dressed"])["profile"]
    assert profile == {"user_agent": "Mine/1", "headers": ["x-mine"], "login": True}


@pytest.mark.parametrize("path", REFUSED)
def test_what_is_not_supported_is_refused_by_name(crawled, path):
    assert REFUSED[path] in crawled.by_path[path]["detail"]
    assert crawled.site.hits(path) == 0


def test_the_default_context_and_aborting_apply_to_every_page(project, site):
    site["/"] = "<script src=/tracker.js></script>" + SHOW("[document.cookie, innerWidth]")
    cookie = {"name": "plan", "value": "gold", "domain": "127.0.0.1", "path": "/"}
    contexts = {"default": {"storage_state": {"cookies": [cookie]}, "color_scheme": "dark"}}
    project.crawl(
        site.url(),
        viewports="mobile",
        PLAYWRIGHT_CONTEXTS=json.dumps(contexts),
        PLAYWRIGHT_ABORT_REQUEST="tests.crawler.extending.spiders.aborts",
    )
    (row,) = project.rows()
    record = project.record(row)
    assert record["elements"][-1]["text"] == "plan=gold,980"
    assert record["screenshot"]["width"] == 780
    assert site.hits("/tracker.js") == 0
    assert record["profile"] == {"id": row["id"][-10:], "color_scheme": "dark", "login": True}
