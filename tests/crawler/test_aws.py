"""S3 and DynamoDB, against moto and not the real services."""

import json
import urllib.request

import boto3
import pytest

from pagetruth.records.errors import StorageError
from pagetruth.store.files import open_store
from pagetruth.store.index import open_index
from tests.support.web import rich_page


def test_provision_then_crawl_then_resume(project, site, aws):
    project.settings |= {"STORE_URI": f"s3://{aws}/set", "INDEX_URI": f"dynamodb://{aws}"}
    site["/"] = rich_page("/next", "/missing")
    site["/next"] = rich_page()

    refusal = project.crawl(site.url(), status=1).stderr
    assert f"Cannot find the S3 bucket {aws}" in refusal
    assert "scrapy provision" in refusal
    assert site.log == []

    assert project.run("provision").stdout == f"Created s3://{aws}/set\nCreated dynamodb://{aws}\n"
    project.crawl(site.url())
    project.crawl(site.url())

    pages = project.pages()
    assert sorted(page["outcome"] for page in pages.values()) == ["captured", "captured", "failed"]
    assert site.hits("/") == 1
    home = pages[site.url()]
    image = boto3.client("s3").get_object(Bucket=aws, Key=f"set/{home['screenshot']}")
    assert image["ContentType"] == "image/png"
    assert image["Body"].read(4) == b"\x89PNG"
    assert json.loads(open_store(f"s3://{aws}/set").get(home["record"]))["url"] == site.url()
    assert home["fit"] is True


def test_a_missing_table_stops_the_run_at_its_start(project, site, aws):
    refusal = project.crawl(site.url(), INDEX_URI=f"dynamodb://{aws}", status=1).stderr
    assert f"Cannot find the DynamoDB table {aws}" in refusal
    assert site.log == []


def enforce_policies(endpoint, after):
    reset = urllib.request.Request(
        f"{endpoint}/moto-api/reset-auth", after.encode(), {"Content-Type": "text/plain"}
    )
    urllib.request.urlopen(reset).close()


def test_a_missing_permission_is_named(aws, moto_endpoint, monkeypatch):
    open_store(f"s3://{aws}").provision()
    open_index(f"dynamodb://{aws}").provision()
    iam = boto3.client("iam")
    iam.create_user(UserName=aws)
    reading = ["s3:GetObject", "dynamodb:DescribeTable", "dynamodb:GetItem"]
    policy = {
        "Version": "2012-10-17",
        "Statement": [{"Effect": "Allow", "Action": reading, "Resource": "*"}],
    }
    iam.put_user_policy(UserName=aws, PolicyName="read", PolicyDocument=json.dumps(policy))
    key = iam.create_access_key(UserName=aws)["AccessKey"]
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", key["AccessKeyId"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", key["SecretAccessKey"])

    enforce_policies(moto_endpoint, after="0")
    try:
        with pytest.raises(StorageError, match="Grant s3:PutObject"):
            open_store(f"s3://{aws}").check()
        with pytest.raises(StorageError, match="Grant dynamodb:PutItem"):
            open_index(f"dynamodb://{aws}").check()
    finally:
        enforce_policies(moto_endpoint, after="inf")


def test_missing_credentials_are_explained(aws, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(StorageError, match="No AWS credentials"):
        open_store(f"s3://{aws}").check()
