"""A crawl of an application whose links act."""

import contextlib
import json
import sqlite3

import pytest

from tests.support.project import Project
from tests.support.web import Site, redirect

ACTING = {
    "/orders/1/delete": ('<a href="{}">More</a>', 'its address says "delete"'),
    "/shop?add-to-cart=3": ('<a href="{}" rel=nofollow>Tea</a>', "add-to-cart"),
    "/inline": ('<a href={} onclick="return confirm()">Go</a>', "confirmation"),
    "/turbo": ("<a href={} data-turbo-confirm=Sure?>Go</a>", "confirmation"),
    "/rails": ("<a href={} data-method=delete>Go</a>", "data-method=delete"),
    "/htmx": ("<a href={} hx-post=/x>Go</a>", "hx-post"),
    "/menu": ("<nav hidden><a href={}><b>Konto</b> löschen</a></nav>", "Konto löschen"),
    "/bin": ('<a href={}><i class="fa fa-trash-alt"></i></a>', "trash"),
    "/titled": ("<a href={} title=Remove><svg></svg></a>", "Remove"),
    "/twice": ("<a href={0}>Delete</a> <a href={0}>Details</a>", "Delete"),
    "/shadow": (
        "<p><template shadowrootmode=closed><a href={}>Unsubscribe</a></template></p>",
        "Unsubscribe",
    ),
    "/framed": ('<a href={0}>Go</a><iframe srcdoc="<a href={0}>Delete</a>"></iframe>', "Delete"),
    "/listener": (
        "<a id=one href={}>Go</a><script>one.addEventListener('click', e => confirm('?'))</script>",
        "confirmation",
    ),
    "/delegated": (
        "<a class=risky href={}>Go</a><script>addEventListener('click',"
        " e => e.target.closest('.risky') && confirm('?'))</script>",
        "confirmation",
    ),
}
PAGES = {
    "/orders/2": "<a href={0}>Order 2</a> <a href={0} data-method=delete data-confirm=?>Delete</a>",
    "/orders": "<a href={0}>Cancel</a> <a href={0}>Orders</a>",
    "/blog/how-to-delete-your-account": "<a href={}>How to delete your account</a>",
    "/terms": "<a href={}>Cancellation policy</a>",
    "/issues/new": "<a href={}>New issue</a>",
    "/deleted": "<a href={}><i class=icon-trash></i> Deleted items</a>",
    "/guarded": "<a id=two href={}>Books</a><script>"
    "two.onclick = () => !window.dirty || confirm('Leave?')</script>",
}
IN_ADVANCE = """<link rel=prefetch href=/orders/1/delete><script type=speculationrules>
    {"prefetch": [{"urls": ["/inline"]}], "prerender": [{"urls": ["/turbo"]}]}</script>
    <script>fetch("/shop?add-to-cart=3", {headers: {"Next-Router-Prefetch": "1"}})</script>"""
MARKUP = [html.format(path) for path, (html, _) in ACTING.items()]
MARKUP += [html.format(path) for path, html in PAGES.items()]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("acting"))
    project.settings["FOLLOW_THRESHOLD"] = 0
    with Site() as app:
        others = "<a href=/exit>Next</a><a href=/orders/9/cancel>Listed</a>"
        app["/"] = IN_ADVANCE + "".join(MARKUP) + others
        app["/exit"] = redirect("/orders/3/delete")
        for path in [*PAGES, "/orders/9/cancel"]:
            app[path] = f"<h1>{path}</h1>"
        project.crawl(
            app.url(), app.url("/orders/9/cancel"), depth=1, pages_per_site=len(PAGES) + 1
        )
        project.app, project.found = app, project.pages()
        yield project


@pytest.mark.parametrize("path", ACTING)
def test_a_link_that_acts_is_skipped_with_its_reason(crawled, path):
    row = crawled.found[crawled.app.url(path)]
    assert crawled.app.hits(path) == 0
    assert row["outcome"] == "skipped"
    assert row["reason"] == "action_link"
    assert ACTING[path][1] in row["detail"]


@pytest.mark.parametrize("path", [*PAGES, "/orders/9/cancel"])
def test_pages_and_listed_urls_are_captured(crawled, path):
    assert crawled.found[crawled.app.url(path)]["outcome"] == "captured"


def test_a_redirect_to_an_address_that_acts_is_not_followed(crawled):
    assert crawled.app.hits("/orders/3/delete") == 0
    assert crawled.found[crawled.app.url("/exit")]["reason"] == "action_link"


def test_the_record_names_them(crawled):
    record = crawled.record(crawled.found[crawled.app.url()])
    assert record["action_links"] == [crawled.app.url(p) for p in [*ACTING, "/orders/9/cancel"]]


def test_links_that_an_earlier_version_queued_or_stored_are_skipped_too(project, site):
    site["/"] = "<a href=/queued>Delete</a><a href=/stored>Remove</a>"
    project.settings["FOLLOW_THRESHOLD"] = 0
    project.crawl(site.url(), depth=1)
    (path,) = project.record_paths()
    record = json.loads(path.read_text())
    del record["action_links"]
    path.write_text(json.dumps(record))
    (frontier,) = project.store.rglob("frontier*.sqlite*")
    with contextlib.closing(sqlite3.connect(frontier)) as database, database:
        database.execute("DELETE FROM entries WHERE url LIKE '%/stored'")
        database.execute("UPDATE entries SET state = 'waiting', action = NULL WHERE depth = 1")
    project.crawl(site.url(), depth=2)
    assert site.hits("/queued") == 0
    assert site.hits("/stored") == 0
    assert json.loads(project.run("status", "--json").stdout)["skipped"] == {"action_link": 2}
