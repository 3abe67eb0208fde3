"""Training a calibrated model, with cross-validation grouped by site."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xgboost
from numpy.typing import NDArray

from classifier.examples import Example
from classifier.features import FEATURE_NAMES, FEATURES
from classifier.metrics import balancing_weights
from classifier.model import Model

FOLDS = 10
_ROUNDS = 600
_PARAMETERS = {
    "objective": "binary:logistic",
    "base_score": 0.5,
    "nthread": 1,  # the table is small, and beside a crawl more threads only wait for each other
    "max_depth": 2,  # one fault is enough to spoil a page, so deeper trees add only noise
    "max_bin": 256,
    "eta": 0.1,
    "subsample": 0.8,
    "colsample_bynode": 0.2,
    # These keep the stated reasons truthful, and guard against learning shortcuts.
    "monotone_constraints": tuple(feature.direction for feature in FEATURES.values()),
}
_WEIGHTS = {"constructed": 2, "real": 4, "user": 8}
_LEAST_FOR_CALIBRATION = 200

Numbers = NDArray[np.float64]


class Trained(NamedTuple):
    model: Model
    unseen_scores: Numbers
    """Out-of-fold scores: neither the model nor its calibration saw the example's group."""


def train(examples: Sequence[Example]) -> Trained:
    rows = np.array([[example.features[name] for name in FEATURE_NAMES] for example in examples])
    fit = np.array([example.fit for example in examples])
    weights = _weights(examples)
    folds, margins = folds_of(examples), np.zeros(len(examples))

    def fitted(chosen: NDArray[np.bool_]) -> xgboost.Booster:
        matrix = xgboost.DMatrix(
            rows[chosen],
            fit[chosen],
            weight=weights[chosen],
            feature_names=list(FEATURE_NAMES),
            nthread=1,
        )
        return xgboost.train(_PARAMETERS, matrix, _ROUNDS)

    for fold in set(folds):
        booster = fitted(folds != fold)
        margins[folds == fold] = booster.inplace_predict(rows[folds == fold], predict_type="margin")

    typical, scores = _typical(examples), np.zeros(len(examples))
    for fold in set(folds):
        others = typical & (folds != fold)
        slope, offset = _calibration(margins[others], fit[others])
        scores[folds == fold] = _sigmoid(slope * margins[folds == fold] + offset)
    calibration = _calibration(margins[typical], fit[typical])
    return Trained(_calibrated(fitted(folds >= 0), *calibration), scores)


def folds_of(examples: Sequence[Example]) -> NDArray[np.int64]:
    """Each example's fold. Whole groups go to the smallest fold, the largest group first."""
    groups = Counter(example.group for example in examples)
    if len(groups) == 1:  # a single site can only be split by page
        return np.arange(len(examples)) % FOLDS
    sizes, fold_of = [0] * FOLDS, {}
    for group, size in sorted(groups.items(), key=lambda item: (-item[1], item[0])):
        fold_of[group] = sizes.index(min(sizes))
        sizes[fold_of[group]] += size
    return np.array([fold_of[example.group] for example in examples])


def _weights(examples: Sequence[Example]) -> Numbers:
    """Sample weights, lower for many pages of one site, which teach less than many sites."""
    kinds = [
        (e.source, e.group if e.source == "user" else e.page.split("/")[0], e.fit) for e in examples
    ]
    alike = Counter(kind for kind in kinds if kind[0] != "constructed")
    return np.array([_WEIGHTS[kind[0]] / max(1, alike[kind]) ** 0.5 for kind in kinds])


def _typical(examples: Sequence[Example]) -> NDArray[np.bool_]:
    """The examples to calibrate on. Constructed pages are too easy for that."""
    return np.array([example.source != "constructed" for example in examples])


def _sigmoid(margins: Numbers) -> Numbers:
    return np.asarray(1 / (1 + np.exp(-margins)), dtype=np.float64)


def _calibration(margins: Numbers, fit: NDArray[np.bool_]) -> tuple[float, float]:
    """Platt scaling's slope and offset, by Newton's method, regularised towards the identity.

    Classes are balanced, since the share of junk among labels says little about a crawl's.
    """
    if len(margins) < _LEAST_FOR_CALIBRATION or fit.all() or not fit.any():
        return 1, 0
    weights = balancing_weights(fit)
    inputs, unchanged = np.column_stack([margins, np.ones_like(margins)]), np.array([1.0, 0.0])
    line = np.zeros(2)
    for _ in range(30):
        scores = _sigmoid(inputs @ line)
        gradient = inputs.T @ (weights * (scores - fit)) + line - unchanged
        curvature = (inputs.T * weights * scores * (1 - scores)) @ inputs + np.eye(2)
        line -= np.linalg.solve(curvature, gradient)
    return max(float(line[0]), 0.05), float(line[1])


def _calibrated(booster: xgboost.Booster, slope: float, offset: float) -> Model:
    """Write the calibration into the leaves, so that any XGBoost gives calibrated scores."""
    content = json.loads(booster.save_raw("json"))
    trees = content["learner"]["gradient_booster"]["model"]["trees"]
    for tree in trees:
        for node, child in enumerate(tree["left_children"]):
            if child < 0:
                leaf = tree["split_conditions"][node] * slope + offset / len(trees)
                tree["split_conditions"][node] = tree["base_weights"][node] = round(leaf, 7)
    return Model(json.dumps(content, separators=(",", ":")).encode(), "the new model")
