"""Logins that the user's own Playwright code makes."""

import base64
import gzip

import pytest
from scrapy import Request
from scrapy_playwright.page import PageMethod

from crawler.spiders.dom import DomSpider
from tests.crawler.product import QUICK, SIGN_IN, Product
from tests.support.project import Project
from tests.support.web import Answer, Site, redirect

SECRET = "s3cr3t-0f-ann"
MENU = """<p id=panel hidden>Panel</p><button aria-expanded=false aria-controls=panel
  onclick="panel.hidden = false; this.ariaExpanded = true">More</button>"""
ECHO = f"<p data-echo={SECRET}>Hello{MENU}"


async def add_cookie(page, request):
    await page.context.add_cookies([{"name": "sid", "value": SECRET, "url": request.url}])


async def add_header(page, request):
    await page.set_extra_http_headers({"Authorization": f"Bearer {SECRET}"})


async def add_token(page, request):
    await page.add_init_script(f"localStorage.access_token = '{SECRET}'")


SIGNED_IN = {
    "/form": {
        "playwright_page_methods": [PageMethod("fill", "input", SECRET), PageMethod("click", "#go")]
    },
    "/cookie": {"playwright_page_init_callback": add_cookie},
    "/header": {"playwright_page_init_callback": add_header},
    "/token": {"playwright_page_init_callback": add_token},
    "/basic": {
        "playwright_context_kwargs": {"http_credentials": {"username": "ann", "password": SECRET}}
    },
}
ANONYMOUS = {"/consent": {"playwright_page_methods": [PageMethod("click", "#go")]}}


def entering(password):
    return [PageMethod("fill", "[name=pw]", password), PageMethod("click", "button")]


MEMBER = {"playwright_context": "member"}
BY_HOST = {
    "127.0.0.1": SIGNED_IN | ANONYMOUS,
    "127.0.0.2": {"/1": MEMBER, "/2": MEMBER},
    "127.0.0.3": {"/login": MEMBER | {"playwright_page_methods": entering(SECRET)}, "/1": MEMBER},
    "127.0.0.4": {
        "/cookie": SIGNED_IN["/cookie"],
        "/header": SIGNED_IN["/header"],
        "/form": {"playwright_page_methods": entering("outdated")},
    },
    "127.0.0.5": {
        "/clicked": {"playwright_page_methods": [PageMethod("click", "a")], **MEMBER},
        "/redirected": MEMBER,
    },
}


class SigningIn(DomSpider):
    name = "signing_in"

    async def start(self):
        meta = MEMBER | {"playwright_page_methods": entering(SECRET)}
        yield Request(f"{self.product}/login", self.signed_in, meta=meta)

    def signed_in(self, response):
        return [response.follow(path) for path in BY_HOST["127.0.0.2"]]

    def request_for(self, lease):
        request, page = super().request_for(lease), lease.entry.address
        request.meta.update(BY_HOST[page.hostname][page.rest])
        return request


def with_sign_in(site):
    def answer():
        if not site.headers_of("/login")["body"]:
            return SIGN_IN
        return Answer("Hello", headers={"Set-Cookie": f"sid={site.new_session()}"})

    site["/login"], site["/login?next=x"] = answer, SIGN_IN
    site.private("/1")
    site.private("/2")
    return site


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """Two runs. The second signs in again on `expiring`, and has no sign-in left on `resumed`."""
    project = Project(tmp_path_factory.mktemp("steps"))
    with (
        Site() as site,
        with_sign_in(Product("127.0.0.2")) as expiring,
        with_sign_in(Product("127.0.0.3")) as resumed,
        Site("127.0.0.4") as refusing,
        Site("127.0.0.5") as public,
    ):
        site.answers |= dict.fromkeys([*SIGNED_IN, "/home"], ECHO)
        site["/form"] = "<form method=post action=/home><input name=password><button id=go>Go"
        site["/consent"] = Answer(
            f"<button id=go onclick=\"document.cookie = 'seen=1'\">OK</button>{MENU}",
            headers={"Set-Cookie": "PHPSESSID=an0nym0us; HttpOnly"},
        )
        expected = "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()
        site["/basic"] = lambda: (
            ECHO
            if site.headers_of("/basic").get("authorization") == expected
            else Answer("", 401, headers={"WWW-Authenticate": 'Basic realm="a"'})
        )
        refusing.answers |= {"/cookie": SIGN_IN, "/header": Answer("No", 401), "/form": SIGN_IN}
        public["/clicked"], public["/redirected"] = "<a href=/login>In</a>", redirect("/login")
        public["/login"] = Answer(SIGN_IN, headers={"Set-Cookie": "PHPSESSID=gu3st-1; HttpOnly"})
        project.settings |= {"SPIDER_MODULES": __name__, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}
        options = {"spider": "signing_in", "product": expiring.url(""), "states": "open", **QUICK}
        expiring.pages_left = 1
        urls = [s.url(p) for s in (site, refusing, public) for p in BY_HOST[s.host.split(":")[0]]]
        project.error = project.crawl(*urls, resumed.url("/login"), status=1, **options).stderr
        project.before, project.refused = project.reasons_of(expiring), project.pages_of(refusing)
        expiring.pages_left = float("inf")
        refusing["/robots.txt"] = Answer("User-agent: *\nDisallow: /", kind="text/plain")
        project.second = project.crawl(resumed.url("/1"), status=1, **options).stderr
        project.expiring, project.resumed, project.public = expiring, resumed, public
        project.by_path = project.pages_of(site)
    return project


@pytest.mark.parametrize("path", SIGNED_IN)
def test_the_page_counts_as_signed_in(crawled, path):
    row = crawled.by_path[path]
    record = crawled.record(row)
    assert row["profile"] == record["profile"] == {"login": True}
    assert not record["states"]
    html = gzip.decompress((crawled.store / row["record"]).with_name(record["html"]).read_bytes())
    assert SECRET not in f"{record}{html}"


def test_steps_that_sign_nobody_in_do_not(crawled):
    row = crawled.by_path["/consent"]
    assert row["profile"] is None
    assert crawled.record(row)["states"]


def test_a_named_context_whose_login_expires_waits_for_the_next_run(crawled):
    assert list(crawled.before.values()) == [None]
    pages = crawled.pages_of(crawled.expiring)
    assert [crawled.record(pages[path])["final_url"][-2:] for path in ("/1", "/2")] == ["/1", "/2"]


def test_nothing_is_stored_for_a_refused_cookie_header_or_password(crawled):
    assert crawled.refused == {}


def test_the_error_gives_the_remedy(crawled):
    assert "No login  4 waiting" in crawled.error
    assert "Check the password or token that your Playwright steps use" in crawled.error


def test_a_resumed_crawl_that_skips_the_sign_in_stores_no_sign_in_page(crawled):
    assert crawled.reasons_of(crawled.resumed) == {"/login": None}
    assert "No login  1 waiting" in crawled.second


def test_a_spider_that_does_not_sign_in_captures_sign_in_pages(crawled):
    reached = [
        crawled.record(row)["final_url"] for row in crawled.pages_of(crawled.public).values()
    ]
    assert reached == [crawled.public.url("/login")] * 2
