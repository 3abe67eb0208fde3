"""Which of a site's URLs are one kind of screen."""

import random
from types import SimpleNamespace

import pytest

from pagetruth.net.urls.link_clues import PageClues
from pagetruth.net.urls.templates import Clues, templates_of


def templates(*paths, clues=None):
    found = templates_of([f"https://a.test{path}" for path in paths], clues)
    return [template.removeprefix("a.test") for template in found.values()]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/issues/1", "/issues/27/"),
        ("/commit/9fceb02d0ae598e9", "/commit/e83c5163316f89bf"),
        ("/u/123e4567-e89b-12d3-a456-426614174000", "/u/7"),
        ("/2024/05/how-we-got-here", "/2026/11/what-comes-after-that.html"),
        ("/alice/r1/issues", "/bob/r2/issues"),
        ("/alice/tidewatch/issues/4", "/bob/logbook/issues/9"),
        ("/code/src/main/alert.py", "/code/src/main/3/README.md"),
        ("/wiki/Deployment", "/wiki/Heliograph"),
        ("/de/pricing", "/en-us/pricing"),
        ("/issues", "/issues?page=2&sort=oldest&labels=3&state=closed"),
        ("/item?id=4", "/item?id=abc"),
        ("/index.php?title=Ada&action=edit", "/index.php?action=edit&title=Bob"),
        ("/#/posts/3", "/#/posts/4?filter=x"),
        ("/#!/posts/3", "/#!posts/4"),
        ("/about#team", "/about"),
    ],
)
def test_one_kind(one, other):
    assert len(set(templates(one, other))) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/user/settings/account", "/user/settings/security"),
        ("/issues/1", "/issues/new"),
        ("/issues/1", "/issues/1/edit"),
        ("/orders/1/edit", "/invoices/1/edit"),
        ("/u/7", "/u/7?tab=stars"),
        ("/wiki/Start", "/wiki/Start?action=edit"),
        ("/item", "/item?id=4"),
        ("/index.php?m=stock", "/index.php?m=payroll"),
        ("/#/posts", "/#/posts/3"),
        ("/#/posts", "/#/comments"),
        ("/x/1/src/tag/v1", "/x/1/blame/tag/v1"),
    ],
)
def test_two_kinds(one, other):
    assert len(set(templates(one, other))) == 2


def test_a_name_learned_in_one_branch_is_known_in_others():
    found = templates("/alice/r1/issues", "/bob/r2/issues", "/alice", "/org/bob", "/explore")
    assert found == ["/*/*/issues", "/*/*/issues", "/*", "/org/*", "/explore"]


def test_many_unusual_siblings_are_names_unless_a_menu_has_them():
    cities = ["oslo", "rome", "bern", "kyiv", "lima", "doha", "baku", "riga", "suva"]
    paths = [f"/office/{city}" for city in cities]
    assert set(templates(*paths)) == {"/office/*"}
    assert templates(*paths, clues=Clues(routes=cities)) == paths


def test_a_name_is_still_a_route_earlier_in_the_path():
    assert templates("/src/main/src", clues=Clues({"src": 2})) == ["/src/main/*"]


def test_the_order_of_the_urls_makes_no_difference():
    urls = [f"https://a.test/{a}/{b}" for a in ("ada", "bob", "docs") for b in ("1", "x/wiki", "")]
    assert templates_of(random.Random(0).sample(urls, len(urls))) == templates_of(urls)


def clues_in(*links):
    """Each link is the tags around it, with their classes, then its address and its text."""
    elements = []
    for around, href, text in links:
        parent = None
        for tag, _, name in (part.partition(".") for part in [*around.split(), "a"]):
            attributes = {"class": name} | ({"href": href} if tag == "a" else {})
            own = {"tag": tag, "attributes": attributes, "text": text * (tag == "a"), "name": None}
            elements.append(SimpleNamespace(id=len(elements), parent=parent, **own))
            parent = len(elements) - 1
    return PageClues(SimpleNamespace(final_url="https://a.test/", elements=elements)).words


def test_a_link_that_says_its_own_path_has_names():
    clues = clues_in(("p", "/ada/notes", "ada/notes"), ("p", "/trending", "Trending"))
    assert clues.names == {"ada": 0, "notes": 1}


def test_rows_have_names_and_menus_have_routes():
    rows = [("ul.list li", f"/staff/{name}", "See") for name in ("ada", "bob", "cy")]
    menu = [("ul.side-menu li", f"/{word}", "See") for word in ("stock", "payroll", "ledger")]
    clues = clues_in(*rows, *menu, ("nav", "https://b.test/elsewhere", "See"))
    assert clues.names == {"ada": 1, "bob": 1, "cy": 1}
    assert clues.routes == ["stock", "payroll", "ledger"]
