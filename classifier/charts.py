"""Small SVG charts, for the training report and the review app."""

import html
import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

BLUE, ORANGE, GREY = "#2563c9", "#d9640a", "#8a919c"
_WIDTH, _HEIGHT = 460, 290
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 16, 30, 44
_SCORE_BINS = 20

Point = tuple[float, float]


class Axis(NamedTuple):
    title: str
    ticks: Sequence[float] = (0, 0.25, 0.5, 0.75, 1)
    is_logarithmic: bool = False

    def share(self, value: float) -> float:
        warp: Callable[[float], float] = math.log if self.is_logarithmic else float
        low, high = warp(self.ticks[0]), warp(self.ticks[-1])
        return (warp(max(value, self.ticks[0])) - low) / (high - low)


def line_chart(title: str, x: Axis, y: Axis, lines: Mapping[str, Sequence[Point]]) -> str:
    marks = []
    for points, colour in zip(lines.values(), (BLUE, ORANGE, GREY), strict=False):
        places = [_place(x, y, point) for point in points]
        path = " ".join(f"{px:.1f},{py:.1f}" for px, py in places)
        marks.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        if 2 < len(places) < 25:
            marks += [
                f'<circle cx="{a:.1f}" cy="{b:.1f}" r="3" fill="{colour}"/>' for a, b in places
            ]
    return _chart(title, _axes(x, y) + marks + _legend(list(lines)))


def score_distribution(groups: Mapping[str, Sequence[float]], weight: int = 1) -> str:
    """A histogram of scores, each of which represents `weight` captures."""
    counts = [(np.histogram(s, _SCORE_BINS, (0, 1))[0] * weight).tolist() for s in groups.values()]
    x, y = Axis("score"), Axis("captures", _round_ticks(max(map(max, counts))))
    width = (_WIDTH - _LEFT - _RIGHT) / _SCORE_BINS / len(counts)
    marks = []
    for series, (heights, colour) in enumerate(zip(counts, (BLUE, ORANGE), strict=False)):
        for n, count in enumerate(heights):
            left, top = _place(x, y, (n / _SCORE_BINS, count))
            marks.append(
                _bar(left + series * width, top, width - 1, _HEIGHT - _BOTTOM - top, colour)
            )
    return _chart("Score distribution", _axes(x, y) + marks + _legend(list(groups)))


def score_by_element_count(scores: Sequence[float], elements: Sequence[int]) -> str:
    counts, values = np.clip(elements, 1, 100_000), np.asarray(scores)
    bins = np.round(np.log2(counts))
    means = [(float(counts[bins == n].mean()), values[bins == n].mean()) for n in np.unique(bins)]
    x = Axis("elements", (1, 10, 100, 1000, 10_000, 100_000), is_logarithmic=True)
    return line_chart("Mean score against element count", x, Axis("mean score"), {"": means})


def bar_chart(title: str, values: Mapping[str, float]) -> str:
    start, step = 250, min(26, (_HEIGHT - _TOP - 6) / max(1, len(values)))
    largest, marks = max(values.values(), default=0) or 1, []
    for n, (name, value) in enumerate(values.items()):
        top, length = _TOP + 4 + n * step, (_WIDTH - start - 56) * value / largest
        marks += [_text(start - 8, top + step / 2 + 2, name, "end")]
        marks += [_bar(start, top, length, step - 5, BLUE)]
        marks += [_text(start + length + 5, top + step / 2 + 2, f"{value:.2f}", "start")]
    return _chart(title, marks)


def _round_ticks(most: int) -> list[float]:
    steps = (base * 10**power for power in range(12) for base in (1, 2, 5))
    step = next(step for step in steps if step * 5 >= most)
    return [step * n for n in range(max(1, math.ceil(most / step)) + 1)]


def _place(x: Axis, y: Axis, point: Point) -> Point:
    return (
        _LEFT + x.share(point[0]) * (_WIDTH - _LEFT - _RIGHT),
        _HEIGHT - _BOTTOM - y.share(point[1]) * (_HEIGHT - _TOP - _BOTTOM),
    )


def _axes(x: Axis, y: Axis) -> list[str]:
    marks = [
        _text((_LEFT + _WIDTH) / 2, _HEIGHT - 6, x.title),
        f'<g transform="rotate(-90)">{_text(-_HEIGHT / 2, 11, y.title)}</g>',
    ]
    for tick in y.ticks:
        _, top = _place(x, y, (x.ticks[0], tick))
        marks += [_bar(_LEFT, top, _WIDTH - _LEFT - _RIGHT, 1, "#8884")]
        marks += [_text(_LEFT - 6, top + 4, _short(tick), "end")]
    bottom = _HEIGHT - _BOTTOM + 17
    return marks + [_text(_place(x, y, (tick, 0))[0], bottom, _short(tick)) for tick in x.ticks]


def _short(number: float) -> str:
    return f"{number / 1000:g}k" if number >= 1000 else f"{number:g}"


def _legend(names: list[str]) -> list[str]:
    marks, right = [], float(_WIDTH - _RIGHT)
    for name, colour in reversed(list(zip(names, (BLUE, ORANGE, GREY), strict=False))):
        if name:
            right -= len(name) * 6.5 + 24
            marks += [_bar(right, 7, 10, 10, colour), _text(right + 14, 16, name, "start")]
    return marks


def _bar(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{html.escape(text)}</text>'


def _chart(title: str, marks: list[str]) -> str:
    name = html.escape(title)
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{name}" font-size="12" '
        f'fill="currentColor"><text y="16" font-size="14" font-weight="600">{name}</text>'
        f"{''.join(marks)}</svg>"
    )
