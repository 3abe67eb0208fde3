"""Logins that the user's own Playwright code makes."""

import base64
import gzip

import pytest
from scrapy_playwright.page import PageMethod

from crawler.spiders.dom import DomSpider
from tests.support.project import Project
from tests.support.web import Answer, Site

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


class SigningIn(DomSpider):
    name = "signing_in"

    def request_for(self, lease):
        request = super().request_for(lease)
        request.meta.update((SIGNED_IN | ANONYMOUS)[lease.entry.address.rest])
        return request


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("steps"))
    with Site() as site:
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
        urls = map(site.url, SIGNED_IN | ANONYMOUS)
        project.crawl(*urls, spider="signing_in", depth=0, states="open", SPIDER_MODULES=__name__)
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
