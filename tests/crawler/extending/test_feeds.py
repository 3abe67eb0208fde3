"""After any run that ends well, a feed has each capture once."""

import csv
import gzip
import io
import json
import os
import pickle
import signal
from collections import defaultdict
from datetime import datetime
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import boto3
import pytest

from pagetruth.records.errors import StorageError
from pagetruth.store.feeds.journal import Journal
from pagetruth.store.feeds.merging import add_missing_rows
from pagetruth.store.feeds.packing import packed, unpacked

OWN = "tests.crawler.extending.feeding"
PAGES = [f"page {n}" for n in range(4)]


@pytest.fixture
def urls(project, site):
    site.answers |= {f"/{n}": f"<p>{text}</p>" for n, text in enumerate(PAGES)} | {"/more": "more"}
    project.settings |= {
        "SPIDER_MODULES": f"crawler.spiders,{OWN}",
        "EXTENSIONS": json.dumps({f"{OWN}.Kill": 0}),
        "SCORER_URI": "none",
        "CONCURRENT_REQUESTS": 1,
    }
    return [site.url(f"/{n}") for n in range(4)]


def killed(project, *urls, **options):
    project.environment["KILL"] = "1"
    project.crawl(*urls, status=-signal.SIGKILL, **options)
    del project.environment["KILL"]


def texts(*contents):
    rows = (json.loads(line) for content in contents for line in content.splitlines())
    return sorted(row["text"] for row in rows if row["text"])


def test_every_kind_of_feed_survives_a_kill_a_resume_and_a_rerun(project, urls, aws):
    out, bucket = project.folder / "feeds", boto3.resource("s3").Bucket(aws)
    bucket.create(CreateBucketConfiguration={"LocationConstraint": "eu-west-1"})
    out.mkdir()
    (out / "added.jsonl").write_text('{"text": "other"}\n{"text": "to')
    lines, packing = {"format": "jsonl"}, ["scrapy.extensions.postprocessing.GzipPlugin"]
    local = {
        "replaced.jsonl": {"overwrite": True},
        "added.jsonl": {},
        "added.csv": {"fields": ["text"]},
        "added.json": {},
        "replaced.xml": {"overwrite": True},
        "added.gz": lines | {"postprocessing": packing},
        "timed-%(time)s": lines,
        "job-%(_job)s": lines,
        "numbered-%(batch_id)d": lines | {"batch_item_count": 5},
        "parts-%(batch_id)d": lines | {"batch_item_count": 5, "overwrite": True},
    }
    feeds = {str(out / name): options for name, options in local.items()}
    project.settings["FEEDS"] = json.dumps(feeds | {f"s3://{aws}/feed": lines, "stdout:": lines})

    def read(pattern):
        return [path.read_text() for path in out.glob(pattern)]

    project.crawl(*urls, max_pages=1, _job="first")
    assert texts(*read("replaced.jsonl")) == PAGES[:1]
    killed(project, _job="second")
    assert texts(*read("replaced.jsonl")) == PAGES[:1]
    (out / "parts-4").write_text('{"text": "of a longer feed"}')
    for job in ("third", "fourth"):
        printed = project.crawl(*urls, _job=job).stdout
        assert texts(printed) == PAGES
        assert texts(*read("added.jsonl")) == ["other", *PAGES]
        for pattern in ("replaced.jsonl", "timed-*", "job-*", "numbered-*", "parts-*"):
            assert texts(*read(pattern)) == PAGES, pattern
        assert texts(gzip.decompress((out / "added.gz").read_bytes())) == PAGES
        assert texts(bucket.Object("feed").get()["Body"].read()) == PAGES
        assert len(list(csv.DictReader(io.StringIO(*read("added.csv"))))) == 12
        assert len(json.loads(*read("added.json"))) == 12
        assert len(ElementTree.parse(out / "replaced.xml").getroot()) == 12
    assert not list(out.glob(".*"))

    project.crawl(urls[0], refresh="1s", max_pages=1, _job="fifth")
    assert texts(*read("replaced.jsonl")) == PAGES
    assert len(texts(*read("added.jsonl"))) == 6


def test_a_spiders_own_items_survive_too_and_are_forgotten_with_their_site(project, urls):
    feed = project.folder / "offers.jsonl"
    options = {"spider": "offers", "flags": ["-O", feed]}
    killed(project, *urls[:3], **options)
    for _ in range(2):
        project.crawl(*urls, **options)
        assert texts(feed.read_text()) == ["from start", "more", *PAGES]
        assert feed.read_text().count('"price": 150') == 4

    row = project.rows()[0]
    assert Journal(project.store, "offers").kept(row["id"])
    project.run("forget", urls[0], "--yes")
    assert Journal(project.store, "offers").kept(row["id"]) is None


def test_pipelines_apply_to_captures_made_without_them(project, urls):
    feed = project.folder / "elements.jsonl"
    project.crawl(*urls[:2])
    project.crawl(*urls, flags=["-O", feed], ITEM_PIPELINES=json.dumps({f"{OWN}.Shout": 1}))
    assert texts(feed.read_text()) == [text.upper() for text in PAGES]


def test_a_document_with_other_content_is_not_added_to(project, urls):
    (feed := project.folder / "elements.json").write_text("[1]")
    assert "Replace it with -O" in project.crawl(*urls, flags=["-o", feed], status=2).stderr
    assert feed.read_text() == "[1]"


def test_a_feed_that_cannot_be_stored_fails_the_run(project, urls, aws):
    result = project.run("crawl", "dom", "-O", f"s3://{aws}/feed.jsonl", url=urls[0], fresh=True)
    assert result.returncode == 1
    assert "The feed was not written" in result.stderr


@pytest.mark.parametrize(
    ("old", "result"),
    [
        ('h\r\n"a\nb"\r\nc\r\n', 'h\r\n"a\nb"\r\nc\r\nc\r\n'),
        ('h\r\n"a\n', 'h\r\n"a\nb"\r\nc\r\nc\r\n'),
        ('h\r\n5" disk\r\nc\r\nlast', 'h\r\n5" disk\r\nc\r\nlast\r\n"a\nb"\r\nc\r\n'),
    ],
)
def test_a_table_gets_the_rows_that_it_lacks(tmp_path, old, result):
    (tmp_path / "old").write_bytes(old.encode())
    (tmp_path / "new").write_bytes(b'h\r\n"a\nb"\r\nc\r\nc\r\n')
    add_missing_rows(tmp_path / "old", tmp_path / "new", is_csv=True)
    assert (tmp_path / "new").read_bytes() == result.encode()


def test_items_keep_their_values_and_a_store_can_name_no_function():
    time = datetime(2026, 1, 2, 3, tzinfo=ZoneInfo("Asia/Tokyo"))
    item = {"time": time, "groups": defaultdict(list, a=[1]), "other": range(2)}
    assert list(unpacked(io.BytesIO(packed(item) * 2))) == [item | {"other": "range(0, 2)"}] * 2
    with pytest.raises(StorageError, match="getcwd"):
        list(unpacked(io.BytesIO(pickle.dumps(os.getcwd))))
