"""The keys of a package's index, beside those of the libraries that replay tools use."""

import io
import json
from datetime import UTC, datetime

import pytest
import surt as reference
from hypothesis import given, settings
from hypothesis import strategies as st

from pagetruth.archives.writing.post_queries import pywb_query, replayweb_query, with_posted_type
from pagetruth.archives.writing.surt import surt
from pagetruth.records.recording import MAX_POSTED_BYTES, Exchange

ID = "0123456789abcdefABCDEF0123456789"
FORM, JSON = "application/x-www-form-urlencoded", "application/json"
PARTS = b'--b\r\nContent-Disposition: form-data; name="q"\r\n\r\nrye \xc3\xa9\r\n--b--\r\n'
HOSTS = "a.test www.a.test WWW2.a.test www.www.a.test wwwx.a.test www.test www a.test. 127.0.0.1"
PIECES = r"""/ / / // . .. /./ /../ a B a-b a=1 a=B = & & ? # ; + ~ é 日 % %2F %2f %2e %7E %20 %25
    %2541 %C3%A9 %E9 %23 %3F %26 %3D %00 %zz [ ] | \ " ' ( ) , : @ * x.aspx"""
SESSIONS = [
    *(f"{name}={ID}" for name in ("jsessionid", "PHPSESSID", "sid")),
    f"ASPSESSIONIDabcdefgh={'A' * 24}",
    "CFID=1&CFTOKEN=2",
    f"/(S({ID[:24]}))/",
    f"/({ID[:24]})/",
]
URLS = st.builds(
    "{}://{}{}/{}".format,
    st.sampled_from(["http", "https"]),
    st.sampled_from([*HOSTS.split(), "[::1]", "xn--caf-dma.test", "a_b.c.test"]),
    st.sampled_from(["", "", ":80", ":443", ":8080"]),
    st.lists(st.sampled_from([*PIECES.split(), *SESSIONS, " ", "\n"]), max_size=12).map("".join),
)


@settings(max_examples=1000, derandomize=True, deadline=None, database=None)
@given(URLS)
def test_a_key_is_the_one_that_pywb_looks_up(url):
    assert surt(url) == reference.surt(url)


def posting(body, kind=None):
    headers = [] if kind is None else [("content-type", kind)]
    fields = {"url": "https://a.test/", "time": datetime.now(UTC), "status": 200, "headers": []}
    posted = body[:MAX_POSTED_BYTES]
    return with_posted_type(
        Exchange(method="POST", request_headers=headers, posted=posted, **fields)
    )


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (b"q=rye+bread&at=caf%C3%A9", FORM),
        (b'{"op": "a b", "ids": [1, 2.5, {"ids": "\\u00e9"}, 3], "a.b": {"op": ""}}', JSON),
        (b'[{"op": 1}, "unnamed", {"op": 2}]', "text/plain;charset=UTF-8"),
        (json.dumps({"rows": [f"row {n}" for n in range(9000)]}).encode(), JSON),
        (b"Plain words", "text/plain"),
        (PARTS, "multipart/form-data; boundary=b"),
        (b"\x00\xff", "application/octet-stream"),
    ],
    ids=["form", "json", "json as text", "json that is cut", "text", "parts", "bytes"],
)
def test_a_body_gives_the_query_that_indexers_give(body, kind):
    from cdxj_indexer.postquery import query_extract

    expected = query_extract(kind, len(body), io.BytesIO(body), "")
    assert pywb_query(posting(body, kind)) == expected
    assert pywb_query(posting(body)) == expected, "archived without its type"


def test_json_values_are_spelled_as_in_javascript():
    body = b'{"a": true, "b": null, "c": 2.0, "d": 12345678901234567890}'
    assert pywb_query(posting(body, JSON)) == "a=true&b=null&c=2&d=12345678901234567890"


def test_json_in_a_body_without_a_type_is_not_read():
    assert pywb_query(posting(b"{}", "")) == "__wb_post_data=e30="


@pytest.mark.parametrize(
    ("body", "kind", "query"),
    [
        (b"op=oat+%26+100%25+%C3%A9", FORM, "op=oat+%26+100%25+é"),
        (b'{"op": "a b/\\u00e9", "e": "", "e2": [1, null]}', JSON, "op=a+b%2Fé&e2=1&e2.2_=null"),
        (b"Plain words", "text/plain", ""),
        (PARTS, "multipart/form-data; boundary=b", "q=rye+é"),
        (b"<a>1</a>", "text/xml", "__wb_post_data=PGE+MTwvYT4="),
    ],
)
def test_the_body_as_replayweb_page_asks_for_it(body, kind, query):
    assert replayweb_query(posting(body, kind)) == query
