"""An XGBoost model in XGBoost's own JSON format."""

import hashlib
import threading
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from classifier.features import FEATURE_NAMES, extract_features
from pagestore.captures import Capture
from pagestore.errors import InputError

if TYPE_CHECKING:
    import xgboost


class _Learner(msgspec.Struct):
    feature_names: list[str]


class _ModelFile(msgspec.Struct):
    learner: _Learner


class Model:
    def __init__(self, content: bytes, name: str) -> None:
        try:
            self._features = msgspec.json.decode(content, type=_ModelFile).learner.feature_names
        except msgspec.DecodeError:
            raise InputError(f"Cannot use {name}: it is not an XGBoost model in JSON.") from None
        unknown = [feature for feature in self._features if feature not in FEATURE_NAMES]
        if unknown or not self._features:
            raise InputError(
                f"Cannot use {name}: it needs features that this version does not compute "
                f"({', '.join(unknown) or 'it does not name them'})."
            )
        self.version = hashlib.sha256(content).hexdigest()[:12]
        self._content = content
        self._booster: xgboost.Booster | None = None
        self._loading = threading.Lock()

    def score(self, capture: Capture) -> float:
        features = extract_features(capture)
        row = np.array([[features[name] for name in self._features]], dtype=np.float32)
        return float(self._loaded().inplace_predict(row)[0])

    def _loaded(self) -> "xgboost.Booster":
        with self._loading:
            if self._booster is None:
                import xgboost  # takes a second, which is better spent while pages load

                self._booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(self._content))
            return self._booster
