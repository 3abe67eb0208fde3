"""Opt-outs for a part of a site, however the file and the URL spell its path."""

import asyncio
import json

import pytest

from pagetruth.net.client import HttpResponse
from pagetruth.net.failures import PageError
from pagetruth.net.politeness.robots import Robots
from pagetruth.net.urls import parse_url
from pagetruth.records.outcomes import Reason

ROBOTS, TDM = "/robots.txt", "/.well-known/tdmrep.json"
FORMS = {
    "usage": (ROBOTS, "User-agent: *\r\nContent-Usage: {} train-ai=n\r\n".format),
    "signal": (ROBOTS, "User-agent: *\nContent-Signal: {} search=yes, ai-train=no".format),
    "tdm": (TDM, lambda p: json.dumps([{"location": p, "tdm-reservation": 1}], ensure_ascii=False)),
}


class Files:
    """Gives the answers for one path in turn."""

    is_live = True

    def __init__(self, path, *answers):
        self.path, self.answers = path, list(answers)

    async def get(self, file, policy):
        return self.answers.pop(0) if file.rest == self.path else None


def served(content, kind="text/plain"):
    return HttpResponse(200, [("content-type", kind)], content, True)


def refusal(files, path):
    try:
        asyncio.run(Robots(files).check(None, parse_url(f"https://a.test{path}")))
    except PageError as error:
        return error.reason
    return None


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("written", "path", "matches"),
    [
        ("/café/", "/caf%C3%A9/menu", True),
        ("/caf%c3%a9/", "/café/menu", True),
        ("/caf%C3%A9/", "/caf%c3%a9/menu", True),
        ("/café/", "/cafe/menu", False),
        ("/~bob/", "/%7Ebob/", True),
        ("/%7ebob/", "/~bob/", True),
        ("/~bob/", "/~Bob/", False),
        ("/a%2fb", "/a%2Fb", True),
        ("/a%2Fb", "/a/b", False),
        ("/a/b", "/a%2Fb", False),
        ("/my files/", "/my%20files/a", True),
        ("/my files/", "/my", False),
        ("/*/é*.html$", "/a/%C3%A9t%C3%A9.html#top", True),
        ("/*/é*.html$", "/a/%C3%A9t%C3%A9.html?page=2", False),
        ("/ab*b$", "/ab", False),
        ("*.php", "/a.php", True),
        ("*.php", "/a.html", False),
        ("/a%2A", "/a*", True),
        ("/a%2A", "/ab", False),
        ("/find?q=é", "/find?q=%c3%a9", True),
    ],
)
def test_a_path_matches_in_any_spelling(form, written, path, matches):
    name, text = FORMS[form]
    found = refusal(Files(name, served(text(written).encode())), path)
    assert found == (Reason.OPTED_OUT if matches else None)


@pytest.mark.parametrize("location", ["https://a.test/docs/", "docs/", " /docs/"])
def test_a_location_need_not_start_with_a_slash(location):
    file = served(FORMS["tdm"][1](location).encode())
    assert refusal(Files(TDM, file), "/docs/a") == Reason.OPTED_OUT
    assert refusal(Files(TDM, file), "/shop/a") is None


def test_escapes_make_no_path_longer():
    text = b"Content-Usage: /%7Ebob/ train-ai=y\nContent-Usage: /~bob/a train-ai=n"
    assert refusal(Files(ROBOTS, served(text)), "/%7Ebob/a") == Reason.OPTED_OUT
    assert refusal(Files(ROBOTS, served(text)), "/%7Ebob/b") is None


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_is_read_in_any_encoding(form, encoding):
    name, text = FORMS[form]
    file = served(text("/café/").encode(encoding), "text/plain; charset=utf-8")
    assert refusal(Files(name, file), "/café/") == Reason.OPTED_OUT
    assert refusal(Files(name, file), "/shop/") is None


@pytest.mark.parametrize(
    ("encoding", "path"),
    [("utf-16", "/日本/"), ("shift_jis", "/日本/"), ("shift_jis", "/%93%FA%96%7B/")],
)
def test_so_is_disallow(encoding, path):
    text = "User-agent: *\nDisallow: /日本/".encode(encoding)
    files = Files(ROBOTS, served(text, f"text/plain; charset={encoding}"))
    assert refusal(files, path) == Reason.ROBOTS_DISALLOWED
