"""A signed-in crawl of a single-page application with hash routes."""

import json

import pytest

from pagetruth.archives.reading.archive import Archive
from pagetruth.net.urls import parse_url
from tests.support.project import Project
from tests.support.web import Site, redirect

HOME = """<a href="#/posts">Posts</a> <a href="#/">Home</a> <a href="#top">Top</a>
    <a href="#/moved">Moved</a> <a href="#/logout">Bye</a> <a href="#/x/3">Delete</a>
    <a href="#/hidden">Denied</a> <a href=/exit>Go on</a> <a href="#/vault">Vault</a>
    <b routerLink=/team>Team</b>
    <p data-href="#/row">Order 1 <button>Delete</button></p>
    <p data-href="#/y/4">Delete</p>
    <p onclick="location.hash = '/inline'">Inline</p>
    <button aria-haspopup=menu aria-expanded=false onclick="menu.innerHTML = ITEMS">More</button>
    <table style="cursor: pointer"><tr onclick="go('orders/1')"><td>Tea
        <td><button>Edit</button></table>
    <ul style="cursor: pointer"><li onclick="go('v/7')">Delete everything</ul>
    <div id=menu></div>"""
ITEMS = """<div role=menu style="position: absolute; padding: 20px; background: #ddd">
    <a role=menuitem href="#/reports">Reports</a> <a role=menuitem href="#/z/5">Delete</a>
    <a role=menuitem href="#/w/6" onclick="return confirm('Sure?')">Proceed</a></div>"""
# It draws only on load, so a route that was not loaded afresh would show another's title.
APP = f"""<body><script>
    const ITEMS = {json.dumps(ITEMS)};
    const go = (to) => history.pushState(null, "", "#/" + to);
    const moves = {{"": "/home", "/": "/home", "/moved": "/home", "/posts": "/posts?page=1",
        "/vault": "/login"}};
    const route = moves[location.hash.slice(1)] ?? location.hash.slice(1);
    history.replaceState(null, "", "#" + route);
    document.title = route;
    document.body.innerHTML = `<h1>Screen</h1><button>Sign out</button>`
        + (route === "/home" ? {json.dumps(HOME)} : "");
    </script>"""
REASONS = {
    "/": None,
    "/#!/listed": None,
    "/#/posts": None,
    "/#/team": None,
    "/#/row": None,
    "/#/inline": None,
    "/#/reports": None,
    "/#/orders/1": None,
    "/#/moved": "duplicate",
    "/#/logout": "action_link",
    "/#/x/3": "action_link",
    "/#/y/4": "action_link",
    "/exit": "action_link",
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("routes"))
    with Site() as app:
        app["/"], app["/exit"] = APP, redirect("/#/logout")
        result = project.crawl(
            *map(app.url, ["/", "/#/", "/#!/listed"]),
            depth=1,
            deny="#/hidden",
            states="open",
            open_signed_in=True,
            headers="Authorization: Bearer 0a1b2c3d4e5f6a7b",
            ARCHIVE=True,
            status=1,
        )
        project.app, project.log = app, result.stderr
        yield project


def test_each_route_ends_once(crawled):
    assert crawled.reasons_of(crawled.app) == REASONS


def test_each_route_is_loaded_afresh(crawled):
    rows = [row for row in crawled.rows() if row["record"]]
    titles = [crawled.record(row)["title"] for row in rows]
    assert titles == [row["final_url"].partition("#")[2] for row in rows]


def test_a_route_to_a_sign_in_is_noticed(crawled):
    assert f"leads to a sign-in at {crawled.app.url('/#/login')}" in crawled.log


def test_an_archive_knows_its_routes(crawled):
    archive, url = Archive(str(crawled.store)), crawled.app.url
    assert archive.visit_of(parse_url(url("/#/team"))).notes.url == url("/#/team")
    assert not archive.has_page(parse_url(url("/#/hidden")))
    archive.close()
