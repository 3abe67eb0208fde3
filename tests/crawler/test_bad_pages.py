import itertools
import shutil
import ssl
import subprocess

import pytest

from pagetruth.net.urls import parse_url
from pagetruth.net.urls.traps import endless_pattern
from tests.support.project import Project
from tests.support.web import Answer, Site

NESTED = "let e = document.body; for (let n = 0; n < 5000; n++) e = e.appendChild(new Option())"
GROWING = (
    "const grow = () => document.body.innerHTML += '<p>More'.repeat(99); grow(); onscroll = grow"
)


def script(code):
    return f"<body>Hello<script>{code}</script>"


PAGES = {
    "hog": (script("for (const a = []; ; ) a.push(new Uint8Array(1e7).fill(1))"), "MEMORY_LIMIT"),
    "elements": (
        script("document.body.innerHTML = '<i hidden></i>'.repeat(2e5)"),
        "50,000 elements",
    ),
    "nesting": (script(f"document.body.hidden = true; {NESTED}"), "1,000 levels"),
    "huge": ("<script src=/endless></script>", "100 MB"),
    "scroll": (script(GROWING), None),
    "popups": (script("setInterval(() => open('/popup'), 10)"), None),
    "downloads": (
        "<a id=a href=/zip download></a>" + script("setInterval(() => a.click(), 99)"),
        None,
    ),
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("bad"))
    with Site() as site:
        site.answers |= {f"/{name}": html for name, (html, _) in PAGES.items()}
        site["/endless"] = Answer(itertools.repeat(b" " * 2**20), kind="text/javascript")
        site["/zip"] = Answer("PK", kind="application/zip")
        project.crawl(
            *(site.url(f"/{name}") for name in PAGES), PAGE_MEMORY_LIMIT=700, PAGE_DEADLINE=120
        )
        assert {site.hits(f"/{name}") for name in PAGES} == {1}
        assert site.hits("/popup") == 0
    return {url.rpartition("/")[2]: page for url, page in project.pages().items()}


@pytest.mark.parametrize("name", PAGES)
def test_a_bad_page_is_captured_or_names_the_limit(pages, name):
    limit = PAGES[name][1]
    assert pages[name]["reason"] == ("too_large" if limit else None)
    assert (limit or "") in (pages[name]["detail"] or "")


def test_a_bad_certificate_is_named(project, tmp_path):
    key = tmp_path / "key.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([shutil.which("openssl"), *request, "-keyout", key, "-out", key], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(key)
    with Site(tls=context) as site:
        project.crawl(f"https://{site.host}/", status=1)
    # Whoever has that certificate may not be the site, so its robots.txt does not count either.
    assert project.rows()[0]["reason"] == "tls_error"
    assert site.hits("/robots.txt") == 0


@pytest.mark.parametrize(
    ("first", "second", "are_alike"),
    [
        ("/calendar/17", "/calendar/18", True),
        ("/?m=202601", "/?m=202602", True),
        ("/?t=" + "a1" * 16, "/?t=" + "b2" * 16, True),
        ("/a/b/a/b/a", "/a/b/a/b/a/b", True),
        ("/2026/01/new-year", "/2026/02/carnival", False),
        ("/product/1234", "/product/1235", False),
        ("/?id=" + "a1" * 16, "/?id=" + "b2" * 16, False),
    ],
)
def test_which_links_are_of_one_endless_kind(first, second, are_alike):
    one, other = (endless_pattern(parse_url(f"https://a.test{rest}")) for rest in (first, second))
    assert (one is not None and one == other) == are_alike
