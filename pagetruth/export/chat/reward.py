"""The ground truth of an `rl` row, and whether a reply hits it."""

import msgspec

from pagetruth.export.chat.answers import point_in
from pagetruth.export.chat.presets import Size, preset_named
from pagetruth.records.errors import InputError
from pagetruth.records.geometry import holds
from pagetruth.records.record import Box

_FORMAT = 1


class _Version(msgspec.Struct):
    format: int


class _GroundTruth(_Version):
    model: str
    size: Size
    box: Box


def ground_truth_of(model: str, size: Size, box: Box) -> str:
    """A string, so that the rows can be mixed with verl's other datasets."""
    return msgspec.json.encode(_GroundTruth(_FORMAT, model, size, box)).decode()


def is_hit(reply: str, ground_truth: str) -> bool:
    try:
        if (version := msgspec.json.decode(ground_truth, type=_Version).format) > _FORMAT:
            raise InputError(
                f"The ground truth has format {version}, and this Pagetruth reads up to {_FORMAT}. "
                "Upgrade it."
            )
        truth = msgspec.json.decode(ground_truth, type=_GroundTruth)
    except (msgspec.DecodeError, TypeError) as error:
        raise InputError(f"The ground truth is not from `pagetruth export rl`: {error}") from None
    point = point_in(reply, preset_named(truth.model), truth.size)
    return point is not None and holds(truth.box, point)
