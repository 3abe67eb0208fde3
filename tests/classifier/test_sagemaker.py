import contextlib
import os
import subprocess
import sys
from datetime import UTC, datetime
from types import SimpleNamespace

import boto3
import pytest
from botocore.stub import Stubber

from classifier.examples import shipped_examples
from classifier.model import Model
from classifier.sagemaker.deploy import deploy, pack
from classifier.sagemaker.scorer import deployed_model_key
from pagetruth.records.errors import PagetruthError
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
    assert page["outcome"] == "captured"
    assert page["score"] is None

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
    (variant,) = client.describe_endpoint_config(EndpointConfigName=name)["ProductionVariants"]
    assert variant["InstanceType"] == "ml.m5.large", "SageMaker refuses the T2 family"


@pytest.fixture
def deploy_through(monkeypatch):
    """Deploys to an endpoint that goes through the given states. moto's have only one."""
    client, stored = boto3.client("sagemaker"), {}
    store = SimpleNamespace(location="s3://bucket", put=stored.__setitem__)
    monkeypatch.setattr(
        "pagetruth.store.aws.session", lambda: SimpleNamespace(client=lambda *_, **__: client)
    )
    clock = SimpleNamespace(time_ns=lambda: 1, sleep=lambda _: None)
    for module in ("deploy", "endpoint"):
        monkeypatch.setattr(f"classifier.sagemaker.{module}.time", clock)
    arn, now = "arn:aws:sagemaker:eu-west-1:123456789012:endpoint/scores", datetime.now(UTC)
    about = {
        "EndpointName": "scores",
        "EndpointArn": arn,
        "CreationTime": now,
        "LastModifiedTime": now,
    }
    configs = {"old": "earlier", "new": f"pagetruth-{Model.shipped().version}-1"}

    def described(state):
        status, config, *reason = state.split(" ", 2)
        found = about | {"EndpointStatus": status, "EndpointConfigName": configs[config]}
        return found | ({"FailureReason": reason[0]} if reason else {})

    def run(before, *after):
        """Gives the error's message, and whether the store now has the model as the endpoint's."""
        with Stubber(client) as stub:
            listed = [about | {"EndpointStatus": before.split()[0]}] if before else []
            stub.add_response("list_endpoints", {"Endpoints": listed})
            if before:
                stub.add_response("describe_endpoint", described(before))
            if after:
                stub.add_response("create_model", {"ModelArn": arn})
                stub.add_response("create_endpoint_config", {"EndpointConfigArn": arn})
                stub.add_response(
                    "update_endpoint" if before else "create_endpoint", {"EndpointArn": arn}
                )
            for state in after:
                stub.add_response("describe_endpoint", described(state))
            try:
                message = deploy(Model.shipped(), store, "scores", arn, "ml.m5.large", None)
            except PagetruthError as error:
                message = str(error)
            stub.assert_no_pending_responses()
        return message, deployed_model_key("scores") in stored

    return run


def test_an_update_ends_when_the_new_model_is_served(deploy_through):
    assert deploy_through("InService old", "Updating old", "InService new") == (None, True)


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        (
            ["InService old", "Updating old", "RollingBack old", "InService old No\ncapacity."],
            "was rolled back, and serves its earlier model: No capacity. Its log",
        ),
        (["InService old", "InService old"], "earlier model: no reason is given"),
        (["InService old", "UpdateRollbackFailed old Ping"], "UpdateRollbackFailed: Ping"),
        ([None, "Creating new", "Failed new The ping failed"], "Failed: The ping failed"),
        ([None, *["Creating new"] * 240], "still Creating after 60 minutes"),
        (["Failed old No image"], "delete-endpoint --endpoint-name scores"),
        (["Updating old"], "is Updating. Deploy when"),
    ],
)
def test_a_deployment_that_fails_says_why_and_keeps_the_earlier_copy(
    deploy_through, states, expected
):
    message, is_stored = deploy_through(*states)
    assert expected in message
    assert not is_stored
