import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagetruth.net.urls import BadUrlError, internal_links, parse_url


@pytest.mark.parametrize(
    ("text", "url", "guessed"),
    [
        ("EXAMPLE.com.", "https://example.com/", True),
        ("example.com:8080/a", "https://example.com:8080/a", True),
        ("example.com:80", "http://example.com/", False),
        ("localhost:8000", "https://localhost:8000/", True),
        ("//example.com/a", "https://example.com/a", True),
        ("HTTP://Example.com:80/Path?Q=1#F", "http://example.com/Path?Q=1#F", False),
        ("https://Bücher.de/größe x", "https://xn--bcher-kva.de/gr%C3%B6%C3%9Fe%20x", False),
        ("straße.de", "https://xn--strae-oqa.de/", True),
        ("http://[0:0::1]:81?a", "http://[::1]:81/?a", False),
    ],
)
def test_addresses_are_completed(text, url, guessed):
    address = parse_url(text)
    assert address.url == url
    assert address.scheme_guessed == guessed


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("ftp://example.com", "not http"),
        ("file:///etc/passwd", "not http"),
        ("javascript:alert(1)", "not http"),
        ("info@example.com", "e-mail"),
        ("https://user:secret@example.com", "password"),
        ("http:/example.com", "lacks the //"),
        ("two words.com", "host name"),
        ("http://", "host name"),
        ("1.5", "host name"),
        ("example.com:99999", "port"),
        ("hello", "not a URL"),
        ("example.com/" + "a" * 5000, "longer"),
    ],
)
def test_bad_addresses_say_why(text, reason):
    with pytest.raises(BadUrlError, match=reason):
        parse_url(text)


@pytest.mark.parametrize(
    "same",
    [
        "https://example.com:443/a?x=1&y=2",
        "http://example.com:80/a?x=1&y=2#top",
        "https://EXAMPLE.com/a?y=2&utm_source=mail&x=1&fbclid=abc",
        "https://example.com/%61?x=1&y=2",
    ],
)
def test_noise_makes_no_new_page(same):
    assert parse_url(same).key == parse_url("https://example.com/a?x=1&y=2").key


def test_real_differences_make_new_pages():
    urls = ["a.com/a", "a.com/A", "a.com/a/", "a.com/a?page=2", "a.com:81/a", "www.a.com/a"]
    assert len({parse_url(url).key for url in urls}) == len(urls)


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://shop.example.co.uk:8443/", "example.co.uk"),
        ("https://docs.someone.github.io/", "someone.github.io"),
        ("https://gov.uk/", "gov.uk"),
        ("http://www.shop.test/", "shop.test"),
        ("http://127.0.0.1:8000/", "127.0.0.1:8000"),
        ("http://localhost:8000/", "localhost:8000"),
    ],
)
def test_sites(url, site):
    assert parse_url(url).site == site


def test_internal_links_are_the_sites_other_pages_once_each():
    hrefs = [
        "https://www.example.com/#top",
        "https://blog.example.com/post?utm_medium=x&id=1#c",
        "https://blog.example.com/post?id=1",
        "https://example.org/",
        "https://notexample.com/",
        "mailto:a@example.com",
    ]
    page = parse_url("https://www.example.com/")
    assert internal_links(page, hrefs) == ["https://blog.example.com/post?id=1"]


@given(st.sampled_from(["", "http://", "https://a.com", "https://a.com/?"]), st.text())
def test_any_text_is_refused_or_gives_a_stable_address(start, text):
    try:
        address = parse_url(start + text)
    except BadUrlError:
        return
    assert address.url.isascii()
    assert parse_url(address.url).key == address.key
