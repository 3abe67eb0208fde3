"""An XGBoost model in XGBoost's own JSON format. Its calibration is part of its trees."""

import hashlib
import importlib
import math
import sys
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import TYPE_CHECKING, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from classifier.features import FEATURES, Topic, extract_features, topic_of
from pagetruth.records.errors import InputError, PagetruthError
from pagetruth.records.rows import Score
from pagetruth.store.captures import Capture

if TYPE_CHECKING:
    import xgboost

_MOST_REASONS = 3
_LEAST_REASON_SHARE = 0.2


class _Objective(msgspec.Struct):
    name: str


class _Learner(msgspec.Struct):
    objective: _Objective
    feature_names: list[str] = []


class _ModelFile(msgspec.Struct):
    learner: _Learner


def require_xgboost() -> None:
    """Import xgboost, or raise an error that says what its native library lacks."""
    try:
        importlib.import_module("xgboost")
    except ValueError as error:  # XGBoostError, which cannot be imported either
        if "OpenMP" not in str(error):
            cause = " ".join(str(error).split())
            raise PagetruthError(f"XGBoost cannot be loaded: {cause}") from error
        remedy = "`brew install libomp`" if sys.platform == "darwin" else "the package libgomp1"
        raise PagetruthError(
            f"XGBoost cannot be loaded, most likely for want of OpenMP. Install it with {remedy}."
        ) from error


class Model:
    def __init__(self, content: bytes, name: str) -> None:
        try:
            learner = msgspec.json.decode(content, type=_ModelFile).learner
        except msgspec.DecodeError:
            raise InputError(f"Cannot use {name}: it is not an XGBoost model in JSON.") from None
        unknown = [feature for feature in learner.feature_names if feature not in FEATURES]
        if unknown or not learner.feature_names:
            raise InputError(
                f"Cannot use {name}: it needs features that this version does not compute "
                f"({', '.join(unknown) or 'it does not name them'})."
            )
        if learner.objective.name != "binary:logistic":
            raise InputError(f"Cannot use {name}: its objective is not binary:logistic.")
        self.content = content
        self.feature_names = learner.feature_names
        self.version = hashlib.sha256(content).hexdigest()[:12]
        self._name = name
        self._booster: xgboost.Booster | None = None
        self._loading = threading.Lock()

    @classmethod
    def shipped(cls) -> Self:
        file = resources.files("classifier") / "shipped" / "model.json"
        return cls(file.read_bytes(), "the shipped model")

    def score(self, capture: Capture, threshold: float = 0.5) -> Score:
        return self.score_features(extract_features(capture), threshold)

    def score_features(self, features: Mapping[str, float], threshold: float) -> Score:
        *effects, bias = self.contributions([features])[0].tolist()
        value = round(1 / (1 + math.exp(-sum(effects) - bias)), 4)
        fit = value >= threshold
        by_topic = Counter[Topic]()
        for name, effect in zip(self.feature_names, effects, strict=True):
            by_topic[topic_of(name, features)] += effect if fit else -effect
        strongest = by_topic.most_common(_MOST_REASONS)
        reasons = tuple(
            topic.in_favour if fit else topic.against
            for topic, effect in strongest
            if effect > max(0, strongest[0][1] * _LEAST_REASON_SHARE)
        )
        return Score(value, fit, self.version, reasons)

    def probabilities(self, rows: Sequence[Mapping[str, float]]) -> NDArray[np.float64]:
        return np.asarray(self._loaded().inplace_predict(self.matrix(rows)), dtype=np.float64)

    def contributions(self, rows: Sequence[Mapping[str, float]]) -> NDArray[np.float32]:
        """For each row, what each feature adds to the log odds, and then the bias."""
        booster = self._loaded()
        import xgboost

        matrix = xgboost.DMatrix(self.matrix(rows), nthread=1)
        return booster.predict(matrix, pred_contribs=True, validate_features=False)

    def matrix(self, rows: Sequence[Mapping[str, float]]) -> NDArray[np.float32]:
        return np.array([[row[name] for name in self.feature_names] for row in rows], np.float32)

    def _loaded(self) -> "xgboost.Booster":
        with self._loading:
            if self._booster is None:
                require_xgboost()  # takes a second, which is better spent while pages load
                import xgboost

                try:
                    self._booster = xgboost.Booster(model_file=bytearray(self.content))
                except xgboost.core.XGBoostError:
                    raise InputError(f"Cannot use {self._name}: XGBoost cannot load it.") from None
                self._booster.set_param({"nthread": 1})
            return self._booster
