"""Evaluation metrics for scores. Fit is the positive class."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classifier.examples import Example

CALIBRATION_BINS = 10


class Metrics(NamedTuple):
    fit_pages: int
    unfit_pages: int
    balanced_accuracy: float
    precision: float
    recall: float
    unfit_caught: float
    calibration_error: float


def measure(fit: ArrayLike, scores: ArrayLike, threshold: float = 0.5) -> Metrics:
    truth, values = np.asarray(fit, dtype=bool), np.asarray(scores, dtype=float)
    passed = values >= threshold
    recall, caught = _mean(passed[truth]), _mean(~passed[~truth])
    error = sum(abs(said - was) * count for said, was, count in calibration_bins(truth, values))
    return Metrics(
        fit_pages=int(truth.sum()),
        unfit_pages=int((~truth).sum()),
        balanced_accuracy=(recall + caught) / 2,
        precision=_mean(truth[passed]),
        recall=recall,
        unfit_caught=caught,
        calibration_error=error / len(truth),
    )


def balancing_weights(fit: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Sample weights that give fit and unfit pages the same total weight."""
    return np.where(fit, 0.5 / max(fit.mean(), 1e-9), 0.5 / max(1 - fit.mean(), 1e-9))


def calibration_bins(fit: ArrayLike, scores: ArrayLike) -> list[tuple[float, float, float]]:
    """For each tenth of the scores: their mean, the share that is fit, and their weight."""
    truth, values = np.asarray(fit, dtype=bool), np.asarray(scores)
    weights = balancing_weights(truth)
    bins = np.minimum(values * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return [
        (
            float(np.average(values[chosen], weights=weights[chosen])),
            float(np.average(truth[chosen], weights=weights[chosen])),
            float(weights[chosen].sum()),
        )
        for chosen in (bins == n for n in np.unique(bins))
    ]


def element_count_scores(examples: list[Example], folds: NDArray[np.int64]) -> NDArray[np.float64]:
    """A baseline: a threshold on the element count, chosen on the other folds."""
    fit, counts = np.array([e.fit for e in examples]), np.array([e.elements for e in examples])
    scores = np.zeros(len(examples))
    for fold in set(folds):
        others = folds != fold
        passed = counts[others] >= np.unique(counts)[:, None]
        merit = (passed & fit[others]).sum(axis=1) / max(1, fit[others].sum())
        merit += (~passed & ~fit[others]).sum(axis=1) / max(1, (~fit[others]).sum())
        scores[~others] = counts[~others] >= np.unique(counts)[merit.argmax()]
    return scores


def _mean(values: NDArray[np.generic]) -> float:
    return float(np.mean(values.astype(float))) if len(values) else float("nan")
