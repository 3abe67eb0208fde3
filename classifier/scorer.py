"""The scorer interface, and opening the scorer that SCORER_URI names."""

from typing import Protocol

from classifier.model import Model
from pagetruth.records.fitness import USUAL_THRESHOLD, judged
from pagetruth.records.rows import Score
from pagetruth.store.captures import Capture
from pagetruth.store.files import FileStore
from pagetruth.store.files.fetch import open_file
from pagetruth.store.uris import scheme_of


class Scorer(Protocol):
    @property
    def version(self) -> str: ...

    def score(self, capture: Capture, threshold: float) -> Score:
        """Blocks; may be called from any thread. May raise ScorerDownError."""


def score_capture(scorer: Scorer, capture: Capture, threshold: float | None) -> Score:
    """The score to store. `threshold` is None unless the user set one."""
    score = scorer.score(capture, USUAL_THRESHOLD if threshold is None else threshold)
    return judged(score, capture.record, threshold)


def open_model(uri: str = "") -> Model:
    if not uri:
        return Model.shipped()
    with open_file(uri, "model") as file:
        return Model(file.read(), uri)


def open_scorer(uri: str, store: FileStore) -> Scorer | None:
    """The scorer at `uri`: the shipped model if it is empty, and None if it is `none`."""
    if uri == "none":
        return None
    if scheme_of(uri) == "sagemaker":
        from classifier.sagemaker.scorer import SageMakerScorer  # boto3 is slow to import

        return SageMakerScorer(uri.split("://", 1)[1].strip("/"), store)
    return open_model(uri)


def current_model(uri: str, store: FileStore) -> Model:
    """The model behind the scorer that `uri` names."""
    if scheme_of(uri) == "sagemaker":
        from classifier.sagemaker.scorer import deployed_model

        return deployed_model(uri.split("://", 1)[1].strip("/"), store)
    return open_model("" if uri == "none" else uri)
