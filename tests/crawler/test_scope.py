"""Crawling a part of a site: patterns, sitemaps, and what the seed list says of each page."""

import asyncio
import gzip
import json

import pyarrow.parquet as pq
import pytest

from pagetruth.net.failures import PageError
from pagetruth.net.urls import parse_url
from pagetruth.records.outcomes import Reason
from pagetruth.seeds.sitemaps import MAX_BYTES, SitemapError, read_sitemaps
from tests.support.web import Answer, redirect, rich_page


def sitemap(*urls, kind="urlset"):
    tag = "url" if kind == "urlset" else "sitemap"
    entries = "".join(f"<{tag}><loc> {url} </loc></{tag}>" for url in urls)
    return f'<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'.encode()


def test_patterns_and_columns_travel_with_the_links(project, site):
    site["/"] = rich_page("/docs/a", "/docs/old/b", "/shop", "/docs/moved")
    site["/docs/a"], site["/docs/moved"] = rich_page("/docs/c", "/shop"), redirect("/docs/old/b")
    site["/docs/c"] = site["/shop"] = "Hello"
    (seeds := project.folder / "list.csv").write_text(
        f"Sector;URL;;Rank\n=bakery;{site.url()};x;\n"
    )
    project.crawl(csv=seeds, allow="/docs/", deny="/old/", max_pages=1)
    project.crawl()
    assert project.reasons_of(site) == dict.fromkeys(["/", "/docs/a", "/docs/c"]) | {
        "/docs/moved": "out_of_scope"
    }
    assert site.hits("/docs/old/b") == 0
    columns = {"Sector": "=bakery", "column_3": "x"}
    assert [row["columns"] for row in project.rows()] == [columns] * 4

    for kind in ("coco", "parquet"):
        assert (
            project.run("export", kind, project.folder / kind, "--split", "1,0,0").returncode == 0
        )
    coco = json.loads((project.folder / "coco/annotations/train.json").read_text())
    table = pq.read_table(project.folder / "parquet/data", columns=["columns"])
    assert coco["images"][0]["columns"] == json.loads(table["columns"][0].as_py()) == columns

    project.crawl(csv=seeds, deny="/old/")
    assert "/shop" in project.reasons_of(site), "a wider scope goes on from the stored pages"
    assert site.hits("/") == 1


def test_a_sites_sitemaps_are_found_and_kept_to_the_scope(project, site, other_site):
    site["/robots.txt"] = f"Sitemap: {site.url('/index.xml')}"
    site["/index.xml"] = Answer(
        sitemap(
            *map(site.url, ["/gone.xml", "/a.xml.gz"]),
            other_site.url("/s.xml"),
            kind="sitemapindex",
        )
    )
    site["/a.xml.gz"] = Answer(
        gzip.compress(sitemap(*map(site.url, ["/1", "/2", "/3", "/no"]), other_site.url()))
    )
    site.answers |= dict.fromkeys(["/", "/1", "/2", "/3"], "Hello")

    project.crawl(site.url(), sitemap="true", pages_per_site=1)
    assert sorted(project.reasons_of(site)) == ["/", "/1"]
    log = project.crawl(sitemap=site.url("/index.xml"), deny="/no").stderr
    assert sorted(project.reasons_of(site)) == ["/", "/1", "/2", "/3"]
    assert "gone.xml" in log
    assert other_site.log == []
    assert (
        "gone.xml: http_error: HTTP 404"
        in project.crawl(sitemap=site.url("/gone.xml"), status=2).stderr
    )


def read(files):
    async def fetch(page):
        if page.rest not in files:
            raise PageError(Reason.HTTP_ERROR)
        return files[page.rest]

    async def collect():
        return [p.rest async for pages in read_sitemaps(parse_url("a.test"), fetch) for p in pages]

    return asyncio.run(collect())


ONE = sitemap("https://www.a.test/1?a=1&amp;b=2")


@pytest.mark.parametrize(
    "content",
    [
        ONE,
        b"\n " + ONE,
        b"\xef\xbb\xbf" + ONE,
        ONE.decode().encode("utf-16"),
        gzip.compress(ONE),
        b"\xef\xbb\xbfhttps://a.test/1?a=1&b=2\r\n",
    ],
    ids=["plain", "blank line", "marked", "utf-16", "packed", "text"],
)
def test_sitemaps_as_servers_write_them(content):
    assert read({"/sitemap.xml": content}) == ["/1?a=1&b=2"]


def test_indexes_that_name_each_other_are_read_once():
    index = sitemap("https://a.test/sitemap.xml", "https://a.test/one", kind="sitemapindex")
    assert len(read({"/sitemap.xml": index, "/one": ONE})) == 1


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"<!doctype html><h1>Not found", "not a sitemap"),
        (lambda: b"", "not a sitemap"),
        (lambda: ONE[:-12], "breaks off"),
        (lambda: gzip.compress(ONE)[:-20], "damaged"),
        (lambda: gzip.compress(bytes(MAX_BYTES + 1), 1), "over 60 MB"),
    ],
)
def test_a_bad_sitemap_is_refused_with_its_cause(make, cause):
    with pytest.raises(SitemapError, match=cause):
        read({"/sitemap.xml": make()})
