"""The pen style. Each drawing is by a hand of its own, with its own letters and unsteadiness."""

import math
from collections.abc import Callable
from itertools import pairwise
from random import Random

import numpy as np
from PIL import Image

from pagetruth.export.drawing.handwriting import FONTS, letter_of
from pagetruth.export.drawing.paper import photograph
from pagetruth.export.drawing.pen import Ink, Pen, Points, Tone, corners
from pagetruth.records.labels import MASK
from pagetruth.records.record import Box

_MASK_WIDTH = 0.8


class SketchPen(Pen):
    def __init__(self, random: Random, size: float, is_cramped: bool) -> None:
        """`size` is that of the usual text. A whole page `is_cramped`, and needs a neater hand."""
        self._random, self._size = random, size
        self._habits: dict[str, bool] = {}
        self._strokes: list[Ink] = []
        self._shake = random.uniform(0.4, 1 if is_cramped else 1.6)
        self._font, other = random.choices(list(FONTS), weights=[4, 1, 3, 3, 4, 3, 1], k=2)
        self._borrowed = dict.fromkeys(random.sample("abdefghklmnprstyABDEGMNRS", 8), other)
        self._slant = random.gauss(0.03, 0.13)
        self._stretch = random.uniform(0.75, 1) if is_cramped else random.uniform(0.8, 1.3)
        self._spacing = random.uniform(0, 0.06 if is_cramped else 0.2)
        self._space = 0.5 + 2 * self._spacing + (0 if is_cramped else random.uniform(0, 0.7))
        self._tilt = 0 if is_cramped else random.gauss(0, 0.012)

    def prefers(self, habit: str, share: float) -> bool:
        return self._habits.setdefault(habit, self._random.random() < share)

    def _advance(self, character: str) -> float:
        if character in {MASK, " "}:
            return _MASK_WIDTH if character == MASK else self._space
        letter = letter_of(self._borrowed.get(character, self._font), character)
        return letter.advance * self._stretch + self._spacing

    def width_of(self, words: str, size: float) -> float:
        return sum(map(self._advance, words)) * size

    def write(
        self, words: str, x: float, baseline: float, size: float, is_link: bool = False
    ) -> Ink:
        gauss, shake, strokes, along, drift = self._random.gauss, self._shake, [], 0.0, 0.0
        slope = (self._tilt + gauss(0, 0.012 * shake)) * min(1, 10 / len(words))
        for character in words:
            drift = 0.7 * drift + gauss(0, 0.035 * shake)
            shape = np.array(
                [
                    (self._stretch * gauss(1, 0.07 * shake), gauss(0, 0.05 * shake)),
                    (gauss(-self._slant, 0.06 * shake), gauss(1, 0.07 * shake)),
                ]
            )
            start, phase = (along, drift + slope * along), gauss(0, 9)
            for stroke in self._strokes_of(character):
                bent = stroke + 0.035 * shake * np.sin(stroke[:, ::-1] * 5 + phase)
                strokes.append((bent @ shape + start) * size + (x, baseline))
            along += self._advance(character)
        self._strokes += strokes
        if is_link:
            y, width = baseline + self._random.uniform(0.22, 0.48) * size, along * size
            ends = np.array([(x, y), (x + width, y + slope * width)])
            strokes.append(self._through(self._overshot(ends, width)))
        # As high as a line of text, even if it is only a dash.
        return np.concatenate([*strokes, [(x, baseline), (x, baseline - 0.8 * size)]])

    def _strokes_of(self, character: str) -> list[Ink]:
        if character == MASK:  # scribbled out
            return [np.array([(n * _MASK_WIDTH / 10, -0.9 * (n % 2)) for n in range(11)])]
        return letter_of(self._borrowed.get(character, self._font), character).strokes

    def filler(self, x: float, y: float, width: float, size: float) -> Ink:
        x += self._random.gauss(0, 0.15 * size * self._shake)
        if not self.prefers("wavy filler", 0.15):
            ends = np.array([(x, y), (x + width, y + self._tilt * width)])
            return self._through(self._missed(ends, 1.5 * size))
        along = np.linspace(0, width, 2 + round(5 * width / size))
        phase = np.cumsum([self._random.uniform(0.6, 1.5) for _ in along])
        return self._stroke(np.column_stack([x + along, y + 0.18 * size * np.sin(phase)]))

    def line(self, points: Points) -> Ink:
        exact = np.array(points, float)
        return self._through(self._missed(exact, math.hypot(*np.ptp(exact, axis=0))))

    def frame(self, box: Box, tone: Tone | None = None, radius: float = 0) -> Ink:
        if tone is Tone.SOLID:  # hatched
            along = np.linspace(0, box[2], 2 + round(5 * box[2] / self._size))
            return self._stroke(
                np.column_stack([along, np.arange(len(along)) % 2 * box[3]]) + box[:2]
            )
        ends = self._missed(corners(box), min(box[2:]) * 1.5)
        ends[:, 1] += self._tilt * (ends[:, 0] - ends[:, 0].mean()) * min(1, 6 * box[3] / box[2])
        ring = np.concatenate([ends, ends[:1]])
        if radius and self.prefers("round corners", 0.2):
            return self._stroke(_rounded(ring, min(2 * radius, min(box[2:]) / 2)))
        # The pen is lifted at some corners, and does not come down on the same spot.
        lifts = [1, 2, 3] if self.prefers("four strokes", 0.35) else [self._random.randint(1, 3)]
        pieces = (ring[start : end + 1].copy() for start, end in pairwise([0, *lifts, 4]))
        return np.concatenate(
            [self._through(self._overshot(piece, min(box[2:]))) for piece in pieces]
        )

    def oval(self, box: Box, tone: Tone | None = None) -> Ink:
        random, (x, y, width, height) = self._random, box
        turns = 4 if tone is Tone.SOLID else random.uniform(0.97, 1.15)
        angles = random.uniform(0, math.tau) + np.linspace(0, turns * math.tau, round(20 * turns))
        reach = np.linspace(1, 0 if tone is Tone.SOLID else random.gauss(1, 0.06), len(angles))
        reach *= 1 + 0.05 * self._shake * np.sin(2 * angles + random.uniform(0, math.tau))
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) * reach[:, None]
        return self._stroke((ring + 1) * (width / 2, height / 2) + (x, y))

    def _missed(self, points: Ink, extent: float) -> Ink:
        spread = self._shake * min(0.035 * extent, 0.12 * self._size)
        return points + [
            (self._random.gauss(0, spread), self._random.gauss(0, spread)) for _ in points
        ]

    def _overshot(self, points: Ink, extent: float) -> Ink:
        for end, inner in [(0, 1), (-1, -2)]:
            way = points[end] - points[inner]
            beyond = (
                self._random.gauss(0.3, 1) * self._shake * min(0.06 * extent, 0.16 * self._size)
            )
            points[end] += way / (math.hypot(*way) or 1) * beyond
        return points

    def _through(self, points: Ink) -> Ink:
        """One stroke from point to point, which bows and trembles on the way."""
        random, legs = self._random, []
        for start, end in pairwise(points):
            length = math.dist(start, end) or 1
            along = np.linspace(0, 1, 3 + min(40, round(1.5 * length / self._size)))
            bow = random.gauss(0, min(0.018 * length, 0.12 * self._size))
            waves = along * length / self._size * random.uniform(0.6, 2) + random.uniform(0, 6)
            aside = np.sin(along * math.pi) * (
                bow + min(0.01 * length, 0.04 * self._size) * np.sin(waves)
            )
            normal = (end - start)[::-1] * (1, -1) / length
            legs.append(
                start + np.outer(along, end - start) + np.outer(aside * self._shake, normal)
            )
        return self._stroke(np.concatenate(legs))

    def _stroke(self, points: Ink) -> Ink:
        self._strokes.append(points)
        return points

    def finish(self, page: tuple[int, int] | None) -> tuple[Image.Image, Callable[[Ink], Ink]]:
        return photograph(self._strokes, self._size, page, self._random)


def _rounded(ring: Ink, radius: float) -> Ink:
    """A closed path, with a curve in place of each corner."""
    along, curves = np.linspace(0, 1, 5)[:, None], []
    for before, corner, after in zip(np.roll(ring[:-1], 1, axis=0), ring, ring[1:], strict=False):
        ways = ((end - corner) * radius / math.dist(end, corner) for end in (before, after))
        curves.append(corner + (1 - along) ** 2 * next(ways) + along**2 * next(ways))
    return np.concatenate([*curves, curves[0][:2]])
