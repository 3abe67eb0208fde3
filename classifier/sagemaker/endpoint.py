"""Checking an endpoint's status before and after a deployment."""

import time
from typing import TYPE_CHECKING

from pagetruth.records.errors import PagetruthError

if TYPE_CHECKING:
    from mypy_boto3_sagemaker import SageMakerClient
    from mypy_boto3_sagemaker.type_defs import DescribeEndpointOutputTypeDef as Description

_BUSY = {"Creating", "Updating", "SystemUpdating", "RollingBack", "Deleting"}
_POLL_SECONDS = 15
_MOST_MINUTES = 60


def can_be_updated(client: "SageMakerClient", endpoint: str) -> bool:
    """False if the endpoint does not exist. Raises PagetruthError if it is busy or failed."""
    listed = client.get_paginator("list_endpoints").paginate(NameContains=endpoint)
    if endpoint not in listed.search("Endpoints[].EndpointName"):
        return False
    found = client.describe_endpoint(EndpointName=endpoint)
    if (status := found["EndpointStatus"]) == "Failed":
        raise _failure(found)
    if status in _BUSY:
        raise PagetruthError(f"The endpoint {endpoint} is {status}. Deploy when that has ended.")
    return True


def wait_until_serving(client: "SageMakerClient", endpoint: str, config: str) -> None:
    """Wait for `config` to be live. boto3's waiter takes a rolled-back update for success."""
    for _ in range(_MOST_MINUTES * 60 // _POLL_SECONDS):
        found = client.describe_endpoint(EndpointName=endpoint)
        if (status := found["EndpointStatus"]) not in _BUSY:
            if (status, found.get("EndpointConfigName")) == ("InService", config):
                return
            raise _failure(found)
        time.sleep(_POLL_SECONDS)
    raise PagetruthError(
        f"The endpoint {endpoint} is still {status} after {_MOST_MINUTES} minutes. "
        "Deploy again when that has ended."
    )


def _failure(found: "Description") -> PagetruthError:
    name, status = found["EndpointName"], found["EndpointStatus"]
    reason = " ".join(found.get("FailureReason", "").split()).rstrip(".") or "no reason is given"
    state = "was rolled back, and serves its earlier model" if status == "InService" else None
    advice = f"Its log is /aws/sagemaker/Endpoints/{name} in CloudWatch."
    if status == "Failed":
        advice += f" Deploy again after `aws sagemaker delete-endpoint --endpoint-name {name}`."
    return PagetruthError(
        f"The endpoint {name} {state or f'has the status {status}'}: {reason}. {advice}"
    )
