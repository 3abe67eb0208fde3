"""Feeds in batches on S3, against moto."""

import json

import boto3
from scrapy.extensions.feedexport import S3FeedStorage

from crawler.feeds.files import delete_batches


def test_a_shorter_feed_leaves_no_old_batches(project, site, aws):
    bucket = boto3.resource("s3").Bucket(aws)
    bucket.create(CreateBucketConfiguration={"LocationConstraint": "eu-west-1"})
    for key in ("part-1", "part-2", "part-3", "part-4", "part-5.txt"):
        bucket.put_object(Key=key, Body=b"old")
    site["/"] = "<p>Three elements"
    feeds = {f"s3://{aws}/part-%(batch_id)d": {"format": "jsonl", "batch_item_count": 2}}
    project.crawl(site.url(), FEEDS=json.dumps(feeds), SCORER_URI="none")
    lines = {o.key: o.get()["Body"].read().count(b"\n") for o in bucket.objects.all()}
    assert lines == {"part-1": 2, "part-2": 1, "part-5.txt": 0}


def test_a_bucket_that_cannot_be_listed_gives_a_warning(aws, caplog):
    delete_batches([S3FeedStorage(f"s3://{aws}/part-2")])
    assert "may be left" in caplog.text
