"""The text in a HAR, however the tool that wrote it has encoded it."""

import base64
import sqlite3

import pytest
from playwright.sync_api import sync_playwright

import pagetruth
from pagetruth.archives.reading.archive import Archive, ArchiveRequest
from pagetruth.browser.process.chromium import find_chromium
from tests.archives.making import har, har_entry, zipped
from tests.support.web import Answer, Site

A, WORD = "https://a.test/", "日本語"
SHOWN = "日本語 自分 継承 台本 札 取得 裸の文 無言 Größe Maße Wide"
PAGE = """<meta charset=shift_jis><link rel=stylesheet href=/own.css>
<link rel=stylesheet href=/inherited.css><p id=meta>日本語<p id=own><p id=inherited>
<p id=script><p id=labelled><p id=fetched><p id=bare></p>
<iframe src=/header></iframe><iframe src=/mark></iframe><iframe src=/wide></iframe>
<iframe src=/silent></iframe><script src=/inherited.js></script><script src=/labelled.js></script>
<script>
const asked = new XMLHttpRequest();
asked.open("GET", "/fetched");
asked.onload = () => fetched.append(asked.responseText);
asked.send();
fetch("/bare").then((answer) => answer.text()).then((text) => bare.append(text));
</script>"""
FILES = {
    "/": (PAGE, "shift_jis", "text/html"),
    "/own.css": ('@charset "euc-jp"; #own:after { content: "自分" }', "euc-jp", "text/css"),
    "/inherited.css": ('#inherited:after { content: "継承" }', "shift_jis", "text/css"),
    "/inherited.js": ('script.append("台本")', "shift_jis", "text/javascript"),
    "/labelled.js": ('labelled.append("札")', "euc-jp", "text/javascript; charset=euc-jp"),
    "/fetched": ("取得", "euc-jp", "text/plain; charset=euc-jp"),
    "/bare": ("裸の文", "utf-8", "text/plain"),
    "/header": ("<p>Größe", "latin-1", "text/html; charset=iso-8859-1"),
    "/mark": ("<p>Maße", "utf-16", "text/html"),
    "/wide": ("<p>Wide", "utf-16-le", "text/html; charset=utf-16le"),
    "/silent": ("<p>無言", "shift_jis", "text/html"),
}


def texts(shot):
    return sorted(e.text for e in shot.record.elements if e.text and e.visible_box)


@pytest.fixture(scope="module")
def visited(tmp_path_factory):
    """The folder of Playwright's HARs, the page's URL and what it shows."""
    folder = tmp_path_factory.mktemp("hars")
    with Site() as site:
        for path, (text, encoding, kind) in FILES.items():
            site[path] = Answer(text.encode(encoding), kind=kind)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium(""))
            for name in ("visit.har", "visit.zip"):
                with browser.new_context(record_har_path=folder / name) as context:
                    context.new_page().goto(site.url(), wait_until="networkidle")
        return folder, site.url(), texts(pagetruth.capture(site.url()))


@pytest.mark.parametrize("name", ["visit.har", "visit.zip"])
def test_playwrights_har_shows_the_words_of_the_live_page(visited, name):
    folder, url, live = visited
    assert set(live) == set(SHOWN.split())
    assert texts(pagetruth.capture(url, archive=folder / name)) == live


def answer_of(path, content):
    path.write_bytes(content)
    return Archive(str(path)).newest(ArchiveRequest(A))


def test_bytes_as_the_server_sent_them_keep_their_charset(tmp_path):
    sent, kind = WORD.encode("shift_jis"), "text/html; charset=shift_jis"
    package = zipped({"a.har": har(har_entry(A, None, kind, _file="a")), "a": sent})
    for number, content in enumerate([package, har(har_entry(A, sent, kind)).encode()]):
        answer = answer_of(tmp_path / str(number), content)
        assert answer.body == sent
        assert answer.headers == [("content-type", kind)]


@pytest.mark.parametrize(
    ("text", "size", "body"),
    [
        ("<p>Plain text</p>", None, b"<p>Plain text</p>"),
        ('{"name": "Größe"}', 19, '{"name": "Größe"}'.encode()),
        ("Two word", None, b"Two word"),
        ("hello", None, b"hello"),
        ("true", 4, b"true"),
        ("dHJ1ZQ==", 4, b"true"),
        ("dHJ1ZQ==", None, b"true"),
        (base64.encodebytes(b"Wrapped " * 30).decode(), 240, b"Wrapped " * 30),
        (base64.b64encode(b"Cut " * 90).decode()[:-3], 360, None),
    ],
)
def test_what_is_called_base64_is_decoded_only_if_it_is(tmp_path, text, size, body):
    entry = har_entry(A, text, "application/octet-stream", encoding="base64", size=size)
    answer = answer_of(tmp_path / "a.har", har(entry).encode())
    assert (answer and answer.body) == body


def test_a_body_that_firefox_cut_short_is_not_taken_for_whole(tmp_path):
    (path := tmp_path / "a.har").write_text(har(har_entry(A, "x" * 2**20, size=3_000_000)))
    archive = Archive(str(path))
    assert archive.newest(ArchiveRequest(A)) is None
    assert archive.faults()[0] == f"a.har: entry 1 for {A}: the browser saved only its first 1 MB"


def test_an_entry_with_a_bad_method_is_named(tmp_path):
    (path := tmp_path / "a.har").write_text(har(har_entry(A, "Page")).replace("GET", "GET."))
    assert Archive(str(path)).faults()[0] == f"a.har: entry 1 for {A}: 'GET.' is no HTTP method"


def test_an_index_that_an_earlier_version_cached_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    answer_of(path := tmp_path / "a.har", har(har_entry(A, "Right")).encode())
    (cache,) = (tmp_path / "pagetruth").iterdir()
    copy = cache / "1.warc"
    copy.write_bytes(copy.read_bytes().replace(b"Right", b"Wrong"))
    with sqlite3.connect(cache / "index.sqlite") as index:
        facts = path.stat()
        index.execute("UPDATE files SET version = ?", [f"{facts.st_size} {facts.st_mtime_ns}"])
    assert Archive(str(path)).newest(ArchiveRequest(A)).body == b"Right"
