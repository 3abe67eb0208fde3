import logging
import re
import time

from botocore.config import Config

from classifier.features import extract_features
from classifier.model import Model
from pagetruth.records.errors import InputError, ScorerDownError, StorageError
from pagetruth.records.rows import Score
from pagetruth.store import aws
from pagetruth.store.captures import Capture
from pagetruth.store.files import FileStore, MissingFileError

logger = logging.getLogger("pagetruth.score")

_CONFIG = Config(
    retries={"mode": "standard", "max_attempts": 1}, connect_timeout=3, read_timeout=10
)
_PAUSE_SECONDS = 10
_SAME_ANSWER = 0.001


def check_endpoint_name(name: str) -> None:
    if not re.fullmatch(r"[a-zA-Z0-9](-*[a-zA-Z0-9])*", name) or len(name) > 63:
        raise InputError(
            f"{name!r} is not an endpoint's name: up to 63 letters, digits and hyphens."
        )


def deployed_model_key(endpoint: str) -> str:
    return f"models/sagemaker/{endpoint}.json"


def deployed_model(endpoint: str, store: FileStore) -> Model:
    """The copy that deploying left in the store, or else the shipped model."""
    try:
        return Model(store.get(deployed_model_key(endpoint)), deployed_model_key(endpoint))
    except MissingFileError:
        return Model.shipped()


class SageMakerScorer:
    """Scores on an endpoint. It returns only a number, so a local copy gives the reasons."""

    def __init__(self, endpoint: str, store: FileStore) -> None:
        check_endpoint_name(endpoint)
        self._endpoint = endpoint
        self._model = deployed_model(endpoint, store)
        self.version = self._model.version
        self._outage: tuple[float, str] = (0, "")
        self._has_warned = False
        with aws.explained(f"the SageMaker endpoint {endpoint}", "access"):
            self._client = aws.session().client("sagemaker-runtime", config=_CONFIG)

    def score(self, capture: Capture, threshold: float) -> Score:
        if time.monotonic() < self._outage[0]:  # do not wait out a timeout for every page
            raise ScorerDownError(self._outage[1])
        features = extract_features(capture)
        value = self._invoke(",".join(str(features[name]) for name in self._model.feature_names))
        local = self._model.score_features(features, threshold)
        if abs(local.value - value) <= _SAME_ANSWER and local.fit == (value >= threshold):
            return Score(value, local.fit, local.model, local.reasons)
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "%s serves another model than this store's copy, so its scores have no reasons.",
                self._endpoint,
            )
        return Score(value, value >= threshold, f"sagemaker://{self._endpoint}")

    def _invoke(self, row: str) -> float:
        name = f"the SageMaker endpoint {self._endpoint}"
        try:
            with aws.explained(name, "sagemaker:InvokeEndpoint"):
                answer = self._client.invoke_endpoint(
                    EndpointName=self._endpoint, ContentType="text/csv", Accept="text/csv", Body=row
                )
                value = float(answer["Body"].read())
            if not 0 <= value <= 1:
                raise ValueError(value)
        except (StorageError, ValueError) as error:
            is_odd = isinstance(error, ValueError)
            cause = f"The answer of {name} is not a probability." if is_odd else str(error)
            self._outage = (time.monotonic() + _PAUSE_SECONDS, cause)
            raise ScorerDownError(cause) from error
        return round(value, 4)
