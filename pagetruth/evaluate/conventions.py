"""Noticing answers that are right in other coordinates than the export's."""

from collections.abc import Iterator

import msgspec
import numpy as np

from pagetruth.evaluate.questions import Question
from pagetruth.evaluate.scoring import target_of
from pagetruth.export.chat.answers import middle, places_in
from pagetruth.export.chat.presets import PRESETS

_LEAST_HITS, _LEAST_GAIN = 5, 0.2
_UNITS = {
    "pixels": "the image's pixels",
    "thousandths": "thousandths of the image",
    "share": "shares of the image, from 0 to 1",
}


class Convention(msgspec.Struct):
    name: str
    models: list[str]
    """The presets that have it."""
    rows: int
    """Those that have a target, and were answered with a place."""
    hits: int
    hits_as_exported: int


def better_convention(answered: list[tuple[Question, str]]) -> Convention | None:
    aimed = [
        (question, target, middle(places[0][1]))
        for question, reply in answered
        if (target := target_of(question)) and (places := places_in(reply))
    ]
    if not aimed:
        return None
    questions, boxes, said = (
        [a[0] for a in aimed],
        *(np.array([a[n] for a in aimed]) for n in (1, 2)),
    )

    def hits(points: np.ndarray) -> int:
        inside = (boxes[:, :2] <= points) & (points <= boxes[:, :2] + boxes[:, 2:])
        return int(inside.all(1).sum())

    found = {name: hits(points) for name, points in _readings(questions, said)}
    own = found[_UNITS[questions[0].preset.unit]]
    best = max(found, key=found.__getitem__)
    # A server that resizes images gives pixels of a size that only the answers tell.
    factors = np.median((boxes[:, :2] + boxes[:, 2:] / 2) / np.maximum(said, 1e-9), 0)
    if _is_far_better(fitted := hits(said * factors), found[best], len(aimed)):
        best = f"numbers to be multiplied by {factors[0]:.3g} across and {factors[1]:.3g} down"
        found[best] = fitted
    if not _is_far_better(found[best], own, len(aimed)):
        return None
    models = [name for name, preset in PRESETS.items() if _UNITS[preset.unit] == best]
    return Convention(best, models, len(aimed), found[best], own)


def _is_far_better(hits: int, than: int, rows: int) -> bool:
    return hits >= max(_LEAST_HITS, 2 * than, than + _LEAST_GAIN * rows)


def _readings(questions: list[Question], said: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The points in the image's pixels, as each convention has them."""
    image = np.array([q.size for q in questions])
    screen = np.array([(q.source.width, q.source.height) for q in questions])
    wholes = {
        _UNITS["pixels"]: image,
        _UNITS["thousandths"]: 1000,
        _UNITS["share"]: 1,
        "percentages of the image": 100,
        "pixels of the screen before it was resized": screen,
        "CSS pixels": screen / np.array([[q.source.scale] for q in questions]),
    }
    for order, points in [("", said), (", with y before x", said[:, ::-1])]:
        for name, whole in wholes.items():
            yield name + order, points * image / whole
