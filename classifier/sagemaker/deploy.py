import io
import json
import tarfile
import time

from classifier.model import Model
from classifier.sagemaker.endpoint import can_be_updated, wait_until_serving
from classifier.sagemaker.scorer import check_endpoint_name, deployed_model_key
from pagetruth.records.errors import InputError
from pagetruth.store import aws
from pagetruth.store.files import FileStore

_IMAGE = "{account}.dkr.ecr.{region}.amazonaws.com/sagemaker-xgboost:1.7-1"
# The accounts that AWS publishes the container from.
_ACCOUNTS = {
    "ap-northeast-1": "354813040037",
    "ap-northeast-2": "366743142698",
    "ap-south-1": "720646828776",
    "ap-southeast-1": "121021644041",
    "ap-southeast-2": "783357654285",
    "ca-central-1": "341280168497",
    "eu-central-1": "492215442770",
    "eu-north-1": "662702820516",
    "eu-west-1": "141502667606",
    "eu-west-2": "764974769150",
    "eu-west-3": "659782779980",
    "sa-east-1": "737474898029",
    "us-east-1": "683313688378",
    "us-east-2": "257758044811",
    "us-west-1": "746614075791",
    "us-west-2": "246618743249",
}
_PERMISSIONS = (
    "iam:PassRole and sagemaker:CreateModel, CreateEndpointConfig, ListEndpoints, CreateEndpoint, "
    "UpdateEndpoint and DescribeEndpoint"
)


def pack(model: Model) -> bytes:
    """`model.tar.gz`. It has one file, because the container loads every file as a model."""
    content = json.loads(model.content)
    learner = content["learner"]
    # Older XGBoost silently misreads the brackets, and the container's CSV has no names.
    parameters = learner["learner_model_param"]
    parameters["base_score"] = parameters["base_score"].strip("[]")
    learner["feature_names"] = learner["feature_types"] = []
    data, archive = json.dumps(content).encode(), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as package:
        member = tarfile.TarInfo("xgboost-model")
        member.size = len(data)
        package.addfile(member, io.BytesIO(data))
    return archive.getvalue()


def deploy(
    model: Model, store: FileStore, endpoint: str, role: str, instance: str, image: str | None
) -> None:
    """Create or update the endpoint, and wait until it serves the model."""
    check_endpoint_name(endpoint)
    if not store.location.startswith("s3://"):
        raise InputError("SageMaker reads the model from S3. Set STORE_URI to s3://bucket/prefix.")
    with aws.explained(f"the SageMaker endpoint {endpoint}", _PERMISSIONS):
        client = aws.session().client("sagemaker", config=aws.CLIENT_CONFIG)
        region = client.meta.region_name
        if not image and region not in _ACCOUNTS:
            raise InputError(f"Name SageMaker's XGBoost image for {region} with --image.")
        exists = can_be_updated(client, endpoint)
        key, name = f"models/{model.version}.tar.gz", f"pagetruth-{model.version}-{time.time_ns()}"
        store.put(key, pack(model))
        client.create_model(
            ModelName=name,
            ExecutionRoleArn=role,
            PrimaryContainer={
                "Image": image or _IMAGE.format(account=_ACCOUNTS[region], region=region),
                "ModelDataUrl": f"{store.location}/{key}",
            },
        )
        variant = {"VariantName": "all", "ModelName": name, "InitialInstanceCount": 1}
        client.create_endpoint_config(
            EndpointConfigName=name,
            ProductionVariants=[variant | {"InstanceType": instance}],  # type: ignore[list-item]
        )
        start = client.update_endpoint if exists else client.create_endpoint
        start(EndpointName=endpoint, EndpointConfigName=name)
        wait_until_serving(client, endpoint, name)
    store.put(deployed_model_key(endpoint), model.content)
