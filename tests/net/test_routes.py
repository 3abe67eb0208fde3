"""Fragments that are routes of single-page applications."""

import pytest

from pagetruth.net.urls import internal_links, parse_url
from pagetruth.net.urls.action_urls import is_action_url


def key(rest):
    return parse_url(f"https://a.test{rest}").key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *(("/", rest) for rest in ["/#/", "#/", "/#!", "/#!/", "/#top", "/#/?utm_source=a"]),
        ("/#/posts", "/#/posts#comments"),
        ("/#/posts?a=1&b=2", "/?gclid=1#/posts?b=2&a=1"),
        ("/#/café", "/#/caf%C3%A9"),
    ],
)
def test_the_same_page(one, other):
    assert key(one) == key(other)


def test_each_route_is_a_page():
    pages = ["/", "/a", "/#/a", "/#/b", "/#!a", "/#!b", "/#/a?n=2", "/?n=2#/a", "/#/?n=2", "/b#/a"]
    assert len(set(map(key, pages))) == len(pages)


def test_links_keep_routes_and_lose_anchors():
    hrefs = [f"https://a.test/{rest}" for rest in ["#/a", "#/b#end", "#/b", "c#top"]]
    assert internal_links(parse_url(hrefs[0]), hrefs) == ["https://a.test/#/b", "https://a.test/c"]


@pytest.mark.parametrize(
    ("rest", "acts"),
    [
        ("/#/logout", True),
        ("/index.html#!/posts/3/delete", True),
        ("/#/posts?action=delete&id=3", True),
        ("/posts/3/archive#/list", True),
        ("/#/posts/3/show", False),
        ("/settings#delete", False),
    ],
)
def test_routes_that_act(rest, acts):
    assert is_action_url(f"https://a.test{rest}") is acts
