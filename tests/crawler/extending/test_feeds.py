"""After any run that ends well, a feed has each capture once."""

import csv
import gzip
import io
import json
import signal
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import boto3
import pytest
from scrapy.extensions.feedexport import FTPFeedStorage, GCSFeedStorage, S3FeedStorage

from crawler.feeds.files import append_revocably, delete_batches, take_back
from crawler.feeds.kinds import Takes, feed_of, uri_among_files_of
from pagetruth.records.errors import InputError
from pagetruth.store.feeds.journal import Journal
from pagetruth.store.feeds.merging import add_missing_rows

OWN = "tests.crawler.extending.feeding"
PAGES = [f"page {n}" for n in range(4)]


@pytest.fixture
def urls(project, site):
    site.answers |= {f"/{n}": f"<p>{text}</p>" for n, text in enumerate(PAGES)} | {"/more": "more"}
    site["/new"] = "<p>new</p>"
    project.settings |= {
        "SPIDER_MODULES": f"crawler.spiders,{OWN}",
        "EXTENSIONS": json.dumps({f"{OWN}.Kill": 0}),
        "SCORER_URI": "none",
        "CONCURRENT_REQUESTS": 1,
    }
    return [site.url(f"/{n}") for n in range(4)]


def killed(project, *urls, at="page", **options):
    project.environment["KILL"] = at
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
    feeds |= dict.fromkeys([f"s3://{aws}/feed", "stdout:"], lines)
    feeds[f"s3://key:s3cr3t@{aws}/%(batch_time)s"] = lines | {"batch_item_count": 8}
    project.settings["FEEDS"] = json.dumps(feeds)

    def read(pattern):
        return [path.read_text() for path in out.glob(pattern)]

    def uploaded(prefix):
        return {o.key: o.get()["Body"].read() for o in bucket.objects.filter(Prefix=prefix)}

    project.crawl(*urls, max_pages=1, _job="first")
    assert texts(*read("replaced.jsonl")) == PAGES[:1]
    killed(project, _job="second")
    assert texts(*read("replaced.jsonl")) == PAGES[:1]
    killed(project, at="feeds", _job="stored")
    assert texts(*read("timed-*")) == PAGES
    assert b"s3cr3t" not in b"".join(map(Path.read_bytes, project.store.glob("feeds.sqlite*")))
    (out / "parts-4").write_text('{"text": "of a longer feed"}')
    for job in ("third", "fourth"):
        printed = project.crawl(*urls, _job=job).stdout
        assert texts(printed) == PAGES
        assert texts(*read("added.jsonl")) == ["other", *PAGES]
        for pattern in ("replaced.jsonl", "timed-*", "job-*", "numbered-*", "parts-*"):
            assert texts(*read(pattern)) == PAGES, pattern
        assert texts(gzip.decompress((out / "added.gz").read_bytes())) == PAGES
        assert texts(bucket.Object("feed").get()["Body"].read()) == PAGES
        assert texts(*uploaded("2").values()) == PAGES
        assert len(list(csv.DictReader(io.StringIO(*read("added.csv"))))) == 12
        assert len(json.loads(*read("added.json"))) == 12
        assert len(ElementTree.parse(out / "replaced.xml").getroot()) == 12
    assert not list(out.glob(".*"))

    for key in ("part-1", "part-2", "part-3", "part-4", "part-5.txt"):
        bucket.put_object(Key=key, Body=b"old")
    feeds[f"s3://{aws}/part-%(batch_id)d"] = lines | {"batch_item_count": 8}
    project.crawl(urls[0], refresh="1s", max_pages=1, _job="fifth", FEEDS=json.dumps(feeds))
    parts = {key: content.count(b"\n") for key, content in uploaded("part").items()}
    assert parts == {"part-1": 8, "part-2": 4, "part-5.txt": 0}
    assert texts(*read("replaced.jsonl")) == PAGES
    assert len(texts(*read("added.jsonl"))) == 6

    shouted = json.dumps({str(out / "shouted.jsonl"): {"overwrite": True}})
    pipelines = json.dumps({f"{OWN}.Shout": 1})
    project.crawl(urls[0].replace("/0", "/new"), FEEDS=shouted, ITEM_PIPELINES=pipelines)
    expected = ["NEW", *map(str.upper, PAGES)]
    assert texts(*read("shouted.jsonl")) == expected, "a new pipeline gets earlier captures too"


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


def test_a_document_with_other_content_is_not_added_to(project, urls):
    (feed := project.folder / "elements.json").write_text("[1]")
    assert "Replace it with -O" in project.crawl(*urls, flags=["-o", feed], status=2).stderr
    assert feed.read_text() == "[1]"


@pytest.mark.parametrize(
    ("uri", "options", "reason"),
    [
        ("gs://bucket/%(batch_id)d", {"batch_item_count": 5}, "would stay"),
        ("ftp://ann:s3cr3t@127.0.0.1/%(batch_id)d", {"batch_item_count": 5}, "would stay"),
        ("ftp://ann:s3cr3t@127.0.0.1/feed", {"overwrite": False}, "appended"),
    ],
)
def test_an_upload_that_could_repeat_captures_is_refused(uri, options, reason):
    def feed_at(uri):
        storage = FTPFeedStorage(uri) if "ftp" in uri else GCSFeedStorage(uri, None, None)
        given = {"batch_item_count": 0} | options
        slot = SimpleNamespace(storage=storage, feed_options=given, uri=uri, uri_template=uri)
        return feed_of(slot, None, None)

    with pytest.raises(InputError, match=reason) as refusal:
        feed_at(uri)
    assert "s3cr3t" not in str(refusal.value)
    timed = feed_at(f"{uri}-%(time)s")
    assert timed.takes is Takes.UNSENT
    assert uri_among_files_of(timed, timed.name) == f"{uri}-%(time)s"
    assert uri_among_files_of(timed, "ftp://localhost/feed-1") is None


def test_a_write_is_taken_back_unless_its_file_has_changed_since(tmp_path):
    journal, old, new = Journal(tmp_path), tmp_path / "old", tmp_path / "new"
    old.write_text("a")
    new.write_text("b")
    append_revocably(old, new, journal, "feed")
    (write,) = journal.open_writes("feed")
    old.write_text("other")
    take_back(write)
    assert old.read_text() == "other"
    new.replace(old)
    take_back(write)
    assert old.read_text() == "a"


def test_a_bucket_that_cannot_be_listed_gives_a_warning(aws, caplog):
    delete_batches([S3FeedStorage(f"s3://{aws}/part-2")])
    assert "may be left" in caplog.text


def test_a_feed_that_cannot_be_stored_fails_the_run(project, urls, aws):
    result = project.run("crawl", "dom", "-O", f"s3://{aws}/feed.jsonl")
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
