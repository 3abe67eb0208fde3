"""Which pages of other tools' archives count as signed in."""

import pytest

from pagetruth.archives.reading.archive import Archive
from pagetruth.archives.reading.logins import Evidence
from pagetruth.net.urls import parse_url
from tests.archives.making import exchange, har, har_entry, wacz
from tests.crawler.product import QUICK

PAGE, API = "https://app.shop.test/orders", "https://api.shop.test/me"
EARLIER, LATER = "2018-02-09T20:00:00Z", "2018-02-09T21:00:00Z"
SESSION, BEARER = {"Cookie": "_ga=GA1.2.3; sessionid=s3cret"}, {"Authorization": "Bearer s3cret"}
REQUESTS = {
    "session cookie": ({"asked": SESSION}, Evidence.COOKIE),
    "token": ({"asked": BEARER}, Evidence.CREDENTIAL),
    "form": ({"posted": "user=a&password=b", "date": EARLIER, "status": 302}, Evidence.CREDENTIAL),
    "json": ({"posted": '{"user": {"password": "b"}}', "date": EARLIER}, Evidence.CREDENTIAL),
    "analytics": ({"asked": {"Cookie": "_ga=GA1.2.3; _hjSession_1=a; csrftoken=b"}}, Evidence.NONE),
    "refused": ({"asked": BEARER, "status": 401}, Evidence.NONE),
    "later": ({"posted": "password=b", "date": LATER}, Evidence.NONE),
    "search": ({"posted": "passengers=2", "date": EARLIER}, Evidence.NONE),
    "another site": ({"asked": BEARER, "url": "https://maps.test/"}, Evidence.NONE),
}
IN, OUT = "<a href=/in>Sign in</a>", "<nav hidden><a href=/out>Sign out</a></nav>"
REPLAYED = {
    "token.test": (BEARER, IN, True),
    "cookie.test": (SESSION, "", True),
    "stripped.test": ({}, OUT, True),
    "guest.test": (SESSION, IN, False),
    "cached.test": ({}, IN + OUT, False),
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def entry(url, body, sent):
    own = har_entry(url, body)
    own["request"]["headers"] = [{"name": name, "value": value} for name, value in sent.items()]
    return own


@pytest.mark.parametrize(("other", "evidence"), REQUESTS.values(), ids=REQUESTS)
def test_the_evidence_in_a_request(tmp_path, other, evidence):
    records = exchange(PAGE, "Orders") + exchange(**{"url": API} | other)
    (path := tmp_path / "a.wacz").write_bytes(wacz(records, PAGE))
    assert Archive(str(path)).visit_of(parse_url(PAGE)).evidence is evidence


def test_the_headers_of_a_har_are_not_copied_to_the_cache(tmp_path, cache):
    (path := tmp_path / "a.har").write_text(har(entry(PAGE, "Orders", SESSION | BEARER)))
    assert Archive(str(path)).visit_of(parse_url(PAGE)).evidence is Evidence.CREDENTIAL
    assert not any(b"s3cret" in file.read_bytes() for file in cache.glob("*/*/*"))


def test_replayed_private_pages_count_as_signed_in(project):
    entries = [
        entry(f"https://{h}/", f"<p>Hi{body}", sent) for h, (sent, body, _) in REPLAYED.items()
    ]
    (path := project.folder / "a.har").write_text(har(*entries))
    project.crawl(archive=path, depth=0, **QUICK)
    marked = {row["site"]: "login" in row["profile"] for row in project.rows()}
    assert marked == {host: is_private for host, (_, _, is_private) in REPLAYED.items()}
