"""Each model's image size, coordinates and form of answer."""

import json
import math
from dataclasses import dataclass
from typing import Literal

from pagetruth.records.errors import InputError
from pagetruth.records.geometry import bottom, right
from pagetruth.records.record import Box

Point = tuple[float, float]
Size = tuple[int, int]
_FINEST_PATCH = 28
_MOST_TOKENS = 1280
"""The default limit of Qwen's processor. Its checkpoints allow more, so keep these sizes too."""


@dataclass(frozen=True)
class Preset:
    unit: Literal["pixels", "thousandths", "share"]
    form: Literal["plain", "tokens", "json"]
    patch: int = 1
    """The pixels along one image token."""
    least_pixels: int = 1

    def size_for(self, size: Size, most_pixels: int | None) -> Size:
        """An image size that the model's processor will not resize."""
        patch, pixels = self.patch, size[0] * size[1]
        most = most_pixels or (_MOST_TOKENS * patch**2 if patch > 1 else pixels)
        across, down = (max(1, round(side / patch)) for side in size)
        if across * down * patch**2 > most:
            zoom = math.sqrt(most / pixels)
            across, down = (max(1, math.floor(side * zoom / patch)) for side in size)
        elif across * down * patch**2 < self.least_pixels:
            zoom = math.sqrt(self.least_pixels / pixels)
            across, down = (math.ceil(side * zoom / patch) for side in size)
        return across * patch, down * patch

    def tokens_for(self, size: Size) -> int:
        """Includes the two delimiter tokens. Generic presets count as Qwen2-VL."""
        patch = self.patch if self.patch > 1 else _FINEST_PATCH
        return math.ceil(size[0] / patch) * math.ceil(size[1] / patch) + 2


PRESETS = {
    "qwen2-vl": Preset("thousandths", "tokens", 28, 56**2),
    "qwen2.5-vl": Preset("pixels", "json", 28, 56**2),
    "qwen3-vl": Preset("thousandths", "json", 32, 256**2),
    "pixels": Preset("pixels", "plain"),
    "normalized": Preset("share", "plain"),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"--model must be one of {', '.join(PRESETS)}, not {name!r}")
    return PRESETS[name]


@dataclass(frozen=True)
class Notation:
    """Formats points and boxes for a model. Inputs are in the screen's pixels."""

    preset: Preset
    screen: Size
    image: Size

    def in_image(self, place: Box | Point) -> list[float]:
        return [round(v * self.image[n % 2] / self.screen[n % 2], 1) for n, v in enumerate(place)]

    def numbers(self, place: Box | Point) -> list[float]:
        """A box is written as two corners."""
        values = (*place[:2], right(place), bottom(place)) if len(place) == 4 else place
        shares = [value / self.screen[n % 2] for n, value in enumerate(values)]
        if self.preset.unit == "share":
            return [round(share, 3) for share in shares]
        if self.preset.unit == "thousandths":
            return [min(999, round(share * 1000)) for share in shares]
        return [round(share * self.image[n % 2]) for n, share in enumerate(shares)]

    def place(self, place: Box | Point) -> str:
        numbers = self.numbers(place)
        if self.preset.form == "tokens":
            pairs = (f"({numbers[n]},{numbers[n + 1]})" for n in range(0, len(numbers), 2))
            return f"<|box_start|>{','.join(pairs)}<|box_end|>"
        return str(numbers if len(place) == 4 else tuple(numbers))

    def located(self, name: str, place: Box | Point) -> str:
        return self.place(place) if self.preset.form == "plain" else self.listed([(name, place)])

    def listed(self, entries: list[tuple[str, Box | Point]]) -> str:
        if self.preset.form == "json":
            return _fenced([self._field(place) | {"label": name} for name, place in entries])
        named = (
            "<|object_ref_start|>{}<|object_ref_end|>" if self.preset.form == "tokens" else "{} "
        )
        return "\n".join(named.format(name) + self.place(place) for name, place in entries)

    def action(self, verb: str, point: Point) -> str:
        if self.preset.form == "json":
            return _fenced([{"action": verb} | self._field(point)])
        return f"{verb} {self.place(point)}"

    def scroll(self, distance: float) -> str:
        direction = "down" if distance > 0 else "up"
        if self.preset.form == "json":
            return _fenced([{"action": "scroll", "direction": direction}])
        return f"scroll {direction}"

    def _field(self, place: Box | Point) -> dict[str, object]:
        return {"bbox_2d" if len(place) == 4 else "point_2d": self.numbers(place)}


def _fenced(objects: list[dict[str, object]]) -> str:
    lines = ",\n".join(f"\t{json.dumps(each, ensure_ascii=False)}" for each in objects)
    return f"```json\n[\n{lines}\n]\n```"
