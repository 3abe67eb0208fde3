"""Fitting a model to examples, and measuring it on sites it has not seen."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xgboost
from numpy.typing import NDArray

from classifier.features import FEATURE_NAMES

_PARAMETERS = {"objective": "binary:logistic", "max_depth": 4, "eta": 0.1, "colsample_bynode": 0.5}
_ROUNDS = 150
_FOLDS = 5


@dataclass(frozen=True)
class Example:
    site: str
    fit: bool
    features: dict[str, float]


def train(examples: Sequence[Example]) -> xgboost.Booster:
    fit = np.array([example.fit for example in examples])
    matrix = _matrix(examples)
    matrix.set_label(fit)
    matrix.set_weight(np.where(fit, 0.5 / fit.mean(), 0.5 / (1 - fit.mean())))
    return xgboost.train(_PARAMETERS, matrix, _ROUNDS)


def held_out_scores(examples: Sequence[Example]) -> NDArray[np.float64]:
    """Each example's score from a model that saw nothing of its site."""
    folds = np.array([zlib.crc32(example.site.encode()) % _FOLDS for example in examples])
    scores = np.zeros(len(examples))
    for fold in set(folds):
        model = train([e for e, n in zip(examples, folds, strict=True) if n != fold])
        scores[folds == fold] = model.predict(_matrix(examples))[folds == fold]
    return scores


def _matrix(examples: Sequence[Example]) -> xgboost.DMatrix:
    rows = [[example.features[name] for name in FEATURE_NAMES] for example in examples]
    return xgboost.DMatrix(np.array(rows), feature_names=list(FEATURE_NAMES))
