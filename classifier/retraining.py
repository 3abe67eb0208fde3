"""Learning from a user's labels, and comparing the result with the model in use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.examples import Example
from classifier.metrics import Metrics, element_count_scores, measure
from classifier.model import Model
from classifier.training import folds_of, train
from pagetruth.records.errors import InputError

LEAST_LABELS = 20
LEAST_OF_EACH = 3


@dataclass(frozen=True)
class Comparison:
    title: str
    examples: Sequence[Example]
    scores: dict[str, NDArray[np.float64]]
    """Scores by model name, the new model's first."""

    def metrics(self) -> dict[str, Metrics]:
        fit = [example.fit for example in self.examples]
        return {name: measure(fit, scores) for name, scores in self.scores.items()}


def check_enough(verdicts: Sequence[bool], held_out: int) -> None:
    fit, unfit = sum(verdicts), len(verdicts) - sum(verdicts)
    if len(verdicts) >= LEAST_LABELS and min(fit, unfit) >= LEAST_OF_EACH:
        return
    apart = f", besides {held_out} kept apart for evaluation" if held_out else ""
    is_one_class = verdicts and not (fit and unfit)
    raise InputError(
        f"{'All the labels are of one class' if is_one_class else 'There are too few labels'}: "
        f"{fit} fit and {unfit} unfit{apart}. Training needs {LEAST_LABELS}, with at least "
        f"{LEAST_OF_EACH} of each. Label more with `scrapy serve`."
    )


def retrain(
    labelled: list[Example], held_out: list[Example], shipped: list[Example], current: Model
) -> tuple[Model, list[Comparison]]:
    """Train a model and compare it with `current`. The most reliable comparison is first."""
    model, unseen = train(labelled + shipped)
    comparisons = []
    if len({example.fit for example in held_out}) == 2:
        rows = [example.features for example in held_out]
        scores = {"new": model.probabilities(rows), "current": current.probabilities(rows)}
        comparisons.append(Comparison("Your random sample, not trained on", held_out, scores))
    scores = {
        "new": unseen[: len(labelled)],
        "current": current.probabilities([example.features for example in labelled]),
        "element count": element_count_scores(labelled, folds_of(labelled)),
    }
    split = "site" if len({example.group for example in labelled + shipped}) > 1 else "page"
    comparisons.append(Comparison(f"Your labels, in folds split by {split}", labelled, scores))
    if real := [n for n, example in enumerate(shipped) if example.source == "real"]:
        title = "The shipped table's real pages, in folds split by site"
        scores = {"new": unseen[len(labelled) :][real]}
        comparisons.append(Comparison(title, [shipped[n] for n in real], scores))
    return model, comparisons
