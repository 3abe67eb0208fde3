import pytest

from pagetruth.net.politeness.content_signals import is_forbidden, parse_signals
from pagetruth.net.politeness.opt_out import directives, is_reserved, parse_tdm_rules
from pagetruth.net.urls import parse_url

PAGE = parse_url("a.test/docs/page")


@pytest.mark.parametrize(
    ("robots", "forbids"),
    [
        ("User-Agent: *\nContent-signal: search=yes, ai-train=no\nAllow: /", True),
        ("User-agent: *\nContent-Signal: search=yes,ai-train=no,use=reference", True),
        ("User-agent: *\nContent-Signal: search=no, ai-input=no, ai-train=yes", False),
        ("# Content-Signal: ai-train=no\nUser-agent: *\nAllow: /", False),
        ("Content-Usage: train-ai=n", True),
        ("User-agent: *\nContent-Usage: bots=n", True),
        ("User-agent: *\nContent-Usage: bots=n, train-ai=y", False),
        ("User-agent: *\nContent-Usage: train-ai=n\nContent-Usage: /docs/ train-ai=y", False),
        ("User-agent: *\nContent-Usage: /*/page$ train-ai=n\nContent-Usage: train-ai=y", True),
        ("User-agent: *\nContent-Usage: /shop/ train-ai=n", False),
        ("User-agent: *\nAllow: /\nUser-agent: other\nContent-Usage: train-ai=n", False),
        ("User-agent: pagetruth\n\nUser-agent: other\nContent-Usage: train-ai=n", True),
        ("Content-Usage: train-ai=n\nUser-agent: Pagetruth\nContent-Usage: train-ai=y", False),
    ],
)
def test_content_signals(robots, forbids):
    assert is_forbidden(parse_signals(robots, "Pagetruth"), PAGE) == forbids


@pytest.mark.parametrize(
    ("content", "reserves"),
    [
        (b'\xef\xbb\xbf[{"location": "/", "tdm-reservation": 1}]', True),
        (
            b'[{"location": null}, null, {"location": "/x", "tdm-reservation": null}, '
            b'{"location": "/docs", "tdm-reservation": "1", "tdm-policy": null}]',
            True,
        ),
        (b'{"location": "/", "tdm-reservation": true}', True),
        (
            b'[{"location": "/docs", "tdm-reservation": 0}, '
            b'{"location": "/", "tdm-reservation": 1}]',
            False,
        ),
        (b"<h1>Not found\xff", False),
    ],
)
def test_tdm_rules(content, reserves):
    assert is_reserved(parse_tdm_rules(content), PAGE) == reserves


@pytest.mark.parametrize(
    ("value", "is_for_us"),
    [
        ("googlebot: nosnippet, pagetruth: noai", True),
        ("Pagetruth: nosnippet, noai", True),
        ("pagetruth: nosnippet, otherbot: noindex, noai", False),
        ("max-snippet: 9, unavailable_after: Friday, 25 Jun 2100 15:00:00 PST, noai", True),
        ("noai, otherbot: all", True),
    ],
)
def test_robots_directives(value, is_for_us):
    assert ("noai" in directives([value])) == is_for_us
