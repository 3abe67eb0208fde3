import contextlib
import os
import subprocess
import sys

import boto3
import pytest

from classifier.examples import shipped_examples
from classifier.model import Model
from classifier.sagemaker.deploy import pack
from tests.support.waiting import free_port
from tests.support.web import ROOT, rich_page


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    """Points boto3 at a port, and gives a way to serve the packed model there."""
    port, archive = free_port(), tmp_path / "model.tar.gz"
    archive.write_bytes(pack(Model.shipped()))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
    command = [sys.executable, "-P", ROOT / "tests/support/container.py", archive, str(port)]
    environment = os.environ | {"PYTHONPATH": str(ROOT / ".venv" / "sagemaker-container")}

    @contextlib.contextmanager
    def running():
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout.readline() == b"ready\n"
                yield
            finally:
                server.terminate()

    return running


def test_the_packed_model_predicts_the_same_in_the_containers_xgboost(endpoint):
    model, rows = Model.shipped(), [example.features for example in shipped_examples()]
    body = "\n".join(",".join(str(row[name]) for name in model.feature_names) for row in rows)
    with endpoint():
        answer = boto3.client("sagemaker-runtime").invoke_endpoint(
            EndpointName="scores", ContentType="text/csv", Body=body
        )
        served = [float(line) for line in answer["Body"].read().split()]
    assert served == pytest.approx(model.probabilities(rows).tolist(), abs=1e-5)


def test_captures_outlast_an_outage_and_are_scored_later(project, site, endpoint):
    site["/"], site["/next"] = rich_page("/next"), "Hello"
    project.settings["SCORER_URI"] = "sagemaker://scores"
    assert "the scorer was down" in project.crawl(site.url(), status=1).stderr
    (page,) = project.rows()
    assert (page["outcome"], page["score"]) == ("captured", None)

    with endpoint():
        project.crawl(site.url())
    pages = project.pages()
    assert [page["fit"] for page in pages.values()] == [True, False]
    assert {page["model"] for page in pages.values()} == {Model.shipped().version}
    assert pages[site.url("/next")]["reasons"]
    assert site.hits("/") == 1


def test_deploying_creates_an_endpoint_for_the_packed_model(project, aws):
    options = ["sagemaker", "--endpoint", aws, "--role", "arn:aws:iam::123456789012:role/reader"]
    assert "Set STORE_URI to s3://" in project.run(*options).stderr
    boto3.client("s3").create_bucket(
        Bucket=aws, CreateBucketConfiguration={"LocationConstraint": "eu-west-1"}
    )
    result = project.run(*options, STORE_URI=f"s3://{aws}/crawl")
    assert result.returncode == 0, result.stderr

    client = boto3.client("sagemaker")
    name = client.describe_endpoint(EndpointName=aws)["EndpointConfigName"]
    container = client.describe_model(ModelName=name)["PrimaryContainer"]
    assert container["Image"].endswith(".eu-west-1.amazonaws.com/sagemaker-xgboost:1.7-1")
    key = container["ModelDataUrl"].removeprefix(f"s3://{aws}/")
    assert boto3.client("s3").get_object(Bucket=aws, Key=key)["ContentLength"] > 1000
