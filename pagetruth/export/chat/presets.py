"""Each model's image size, coordinates and form of answer."""

import math
from dataclasses import dataclass
from typing import Literal

from pagetruth.export.chat.computer_use import THOUSANDTHS, ComputerUse
from pagetruth.export.chat.forms import BoxTokens, FencedJson, Move, Numbers, Plain, PythonCalls
from pagetruth.export.options import TASKS
from pagetruth.records.errors import InputError
from pagetruth.records.geometry import bottom, holds, iou, right
from pagetruth.records.record import Box
from pagetruth.records.trajectories import StepAction

Point = tuple[float, float]
Size = tuple[int, int]
LEAST_IOU = 0.5
"""Of a box that counts as right."""
_FINEST_PATCH = 28
_MOST_TOKENS = 1280
"""The default limit of Qwen's processor. Its checkpoints allow more, so keep these sizes too."""
_TILES_ALONG, _TILE_TOKENS = 4, 81 + 12
"""SmolVLM's tiles along the longer side, and the tokens of one with its tags. The 2.2B models
have 81 for 384 pixels, and the smaller ones 64 for 512."""
_BOXED_TASKS = {"box", "list"}


@dataclass(frozen=True)
class Preset:
    unit: Literal["pixels", "thousandths", "share"]
    form: Plain
    patch: int = 1
    """The pixels along one image token."""
    least_pixels: int = 1
    decimals: int = 3
    """Of a share."""
    agent_form: Plain | None = None
    """For trajectories, if the model acts in another form than it points in."""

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

    def in_pixels(self, numbers: Numbers, image: Size) -> Numbers:
        """From the model's coordinates to the image's pixels."""
        whole = {"pixels": image, "thousandths": THOUSANDTHS, "share": (1, 1)}[self.unit]
        return [value * image[n % 2] / whole[n % 2] for n, value in enumerate(numbers)]

    def tokens_for(self, size: Size) -> int:
        """Includes the two delimiter tokens. Generic presets count as Qwen2-VL."""
        patch = self.patch if self.patch > 1 else _FINEST_PATCH
        return math.ceil(size[0] / patch) * math.ceil(size[1] / patch) + 2


class TiledPreset(Preset):
    """Its processor scales every image to one length, and adds a thumbnail to the tiles."""

    def tokens_for(self, size: Size) -> int:
        return (_TILES_ALONG * math.ceil(_TILES_ALONG * min(size) / max(size)) + 1) * _TILE_TOKENS


PRESETS = {
    "qwen2-vl": Preset("thousandths", BoxTokens(), 28, 56**2),
    "qwen2.5-vl": Preset("pixels", FencedJson(), 28, 56**2, agent_form=ComputerUse()),
    "qwen3-vl": Preset("thousandths", FencedJson(), 32, 256**2, agent_form=ComputerUse()),
    "qwen3-vl-agent": Preset("thousandths", ComputerUse(), 32, 256**2),
    "smolvlm": TiledPreset("share", PythonCalls(), decimals=4),
    "pixels": Preset("pixels", Plain()),
    "normalized": Preset("share", Plain()),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"--model must be one of {', '.join(PRESETS)}, not {name!r}")
    return PRESETS[name]


def tasks_for(model: str, asked: tuple[str, ...]) -> tuple[str, ...]:
    """With none asked for, all that the model can answer."""
    unable = _BOXED_TASKS if preset_named(model).form.only_acts else set()
    able = tuple(task for task in TASKS if task not in unable)
    if refused := [task for task in asked if task in unable]:
        raise InputError(
            f"--model {model} cannot answer {' or '.join(refused)}, as its tool has no boxes. "
            f"Choose --tasks from {','.join(able)}."
        )
    return asked or able


def box_between(corners: Numbers) -> Box:
    (left, far), (top, low) = sorted(corners[::2]), sorted(corners[1::2])
    return left, top, far - left, low - top


@dataclass(frozen=True)
class Notation:
    """Formats points and boxes for a model. Inputs are in the screen's pixels."""

    preset: Preset
    screen: Size
    image: Size

    def in_image(self, place: Box | Point) -> list[float]:
        return [round(v * self.image[n % 2] / self.screen[n % 2], 1) for n, v in enumerate(place)]

    def numbers(self, place: Box | Point) -> Numbers:
        values = (*place[:2], right(place), bottom(place)) if len(place) == 4 else place
        shares = [value / self.screen[n % 2] for n, value in enumerate(values)]
        if self.preset.unit == "share":
            return [round(share, self.preset.decimals) for share in shares]
        if self.preset.unit == "thousandths":
            return [min(999, round(share * 1000)) for share in shares]
        return [round(share * self.image[n % 2]) for n, share in enumerate(shares)]

    def is_precise_for(self, box: Box, point: Point | None = None) -> bool:
        """Whether the model's rounded numbers for the point, or else the box, still hit the box."""
        x, y, width, height = self.in_image(box)
        said = self.preset.in_pixels(self.numbers(point or box), self.image)
        if point:
            return holds((x, y, width, height), (said[0], said[1]))
        return iou((x, y, width, height), box_between(said)) >= LEAST_IOU

    def place(self, place: Box | Point) -> str:
        return self.preset.form.place(self.numbers(place))

    def located(self, name: str, place: Box | Point) -> str:
        return self.preset.form.located(name, self.numbers(place))

    def listed(self, entries: list[tuple[str, Box | Point]]) -> str:
        return self.preset.form.listed([(name, self.numbers(place)) for name, place in entries])

    def action(self, verb: str, point: Point) -> str:
        return self.preset.form.action(verb, self.numbers(point))

    def scroll(self, distance: float) -> str:
        """`distance` is positive downwards. The model gets it in its image's pixels."""
        return self.preset.form.scroll(self._distance(distance, axis=1))

    @property
    def resolution(self) -> Size:
        """What a tool is said to have."""
        return THOUSANDTHS if self.preset.unit == "thousandths" else self.image

    def move(self, action: StepAction, scale: float) -> Move:
        """`scale` is the screen's pixels to one of the action's."""
        x, y = action.point or (0, 0)
        across, down = (distance * scale for distance in action.delta or (0, 0))
        return Move(
            action.type,
            self.numbers((x * scale, y * scale)) if action.point else [],
            action.key or action.text or "",
            (self._distance(across, axis=0), self._distance(down, axis=1)),
            (across / self.screen[0], down / self.screen[1]),
        )

    def _distance(self, distance: float, axis: int) -> int:
        pixels = math.ceil(abs(distance) * self.image[axis] / self.screen[axis])
        return pixels if distance > 0 else -pixels
