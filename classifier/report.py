"""The training report, as one self-contained HTML file."""

import html
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from classifier import charts
from classifier.charts import Axis
from classifier.metrics import Metrics, calibration_bins, measure
from classifier.model import Model
from classifier.retraining import Comparison

_FEATURES_SHOWN = 14
_STYLE = """body{font:15px/1.5 system-ui,sans-serif;color:#1c2330;max-width:980px;margin:32px auto;
padding:0 16px}table{border-collapse:collapse;width:100%}td,th{padding:6px 10px;text-align:right;
border-bottom:1px solid #dde1e7}:is(td,th):first-child{text-align:left}h2{font-size:17px;
margin-top:32px}div{display:grid;gap:28px;grid-template-columns:repeat(auto-fill,minmax(380px,1fr))}
"""


def write_report(model: Model, current: Model, comparisons: Sequence[Comparison]) -> str:
    plotted = max(comparisons[:2], key=lambda c: ("current" in c.scores, len(c.examples)))
    tables = "".join(f"<h2>{html.escape(c.title)}</h2>{_table(c)}" for c in comparisons)
    return (
        f"<!doctype html><html lang=en><meta charset=utf-8><title>Model {model.version}</title>"
        f"<style>{_STYLE}</style><h1>Model {model.version}</h1>"
        f"<p>Beside the current model, {current.version}, at a threshold of 0.5. If that model was "
        "trained on some of these labels, its figures for them are too good.</p>"
        f"{tables}<h2>Plots: {html.escape(plotted.title.lower())}</h2>"
        f"<div>{''.join(_plots(model, plotted))}</div>"
    )


def _table(comparison: Comparison) -> str:
    head = "".join(f"<th>{name.replace('_', ' ')}" for name in ["model", *Metrics._fields])
    rows = (
        f"<tr><td>{name}{''.join(f'<td>{_number(value)}' for value in metrics)}"
        for name, metrics in comparison.metrics().items()
    )
    return f"<table><tr>{head}{''.join(rows)}</table>"


def _number(value: float) -> str:
    return str(value) if isinstance(value, int) else "-" if math.isnan(value) else f"{value:.3f}"


def _plots(model: Model, comparison: Comparison) -> list[str]:
    examples, new = comparison.examples, comparison.scores["new"]
    fit = np.array([example.fit for example in examples])
    models = {name: comparison.scores[name] for name in ("new", "current")}
    calibration = {
        name: [(said, was) for said, was, _ in calibration_bins(fit, scores)]
        for name, scores in models.items()
    }
    pushes = np.abs(model.contributions([e.features for e in examples])[:, :-1]).mean(axis=0)
    importance = sorted(zip(model.feature_names, pushes.tolist(), strict=True), key=lambda f: -f[1])
    return [
        charts.line_chart(
            "Precision and recall",
            Axis("recall of fit pages"),
            Axis("precision"),
            {name: _precision_and_recall(fit, scores) for name, scores in models.items()},
        ),
        charts.line_chart(
            "Calibration",
            Axis("score"),
            Axis("share fit"),
            calibration | {"ideal": [(0, 0), (1, 1)]},
        ),
        charts.bar_chart("Feature importance (mean effect)", dict(importance[:_FEATURES_SHOWN])),
        charts.score_distribution({"fit": new[fit].tolist(), "unfit": new[~fit].tolist()}),
        charts.score_by_element_count(new.tolist(), [example.elements for example in examples]),
    ]


def _precision_and_recall(
    fit: NDArray[np.bool_], scores: NDArray[np.float64]
) -> list[charts.Point]:
    thresholds = np.unique(np.quantile(scores, np.linspace(0, 1, 101), method="lower"))
    return [(m.recall, m.precision) for m in (measure(fit, scores, t) for t in thresholds)]
