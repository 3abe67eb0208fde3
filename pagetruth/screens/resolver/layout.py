"""Narrowing the elements that a phrase could mean by where it says they are."""

import math
from itertools import pairwise

from pagetruth.records.record import Box, Element

# In CSS pixels.
_NEIGHBOUR_REACH, _ROW_REACH, _COLUMN_SLACK = 420, 14, 16
_CLEARLY_FARTHER = 2


def beside(found: list[Element], relation: str, anchor: Box, scale: float) -> list[Element]:
    if relation == "in the row of":
        return _in_row(found, anchor, scale)
    axis, ranked = 1 if relation in {"under", "below", "above"} else 0, []
    slack = _COLUMN_SLACK * scale if axis else 0
    for element in found:
        box = box_of(element)
        gaps, is_after = apart(anchor, box), box[axis] > anchor[axis]
        if gaps[1 - axis] < slack and is_after == (
            relation in {"under", "below", "to the right of"}
        ):
            ranked.append((max(0, gaps[axis]), element))
    nearest = min((distance for distance, _ in ranked), default=0)
    if nearest > _NEIGHBOUR_REACH * scale:
        return []
    limit = nearest * _CLEARLY_FARTHER + 16 * scale
    return [element for distance, element in ranked if distance <= limit]


def _in_row(found: list[Element], anchor: Box, scale: float) -> list[Element]:
    """In a row of two lines, a control may lie a little above or below the words."""
    gaps = [(apart(anchor, box_of(element))[1], element) for element in found]
    nearest = min((gap for gap, _ in gaps), default=0)
    if nearest > _ROW_REACH * scale:
        return []
    limit = 0 if nearest < -6 * scale else max(0, nearest) * _CLEARLY_FARTHER + 10 * scale
    return [element for gap, element in gaps if gap < limit]


def in_corner(found: list[Element], corner: str, size: tuple[float, float]) -> list[Element]:
    """All in that third of the screen, unless one is clearly the nearest to the corner."""
    x, y = size[0] * corner.endswith("right"), size[1] * corner.startswith("bottom")
    ranked = []
    for element in found:
        left, top, width, height = box_of(element)
        across, down = abs(left + width / 2 - x) / size[0], abs(top + height / 2 - y) / size[1]
        if max(across, down) < 1 / 3:
            ranked.append((math.hypot(across, down), element))
    nearest = min((distance for distance, _ in ranked), default=0)
    return [e for distance, e in ranked if distance <= nearest * _CLEARLY_FARTHER + 0.08]


def nth(found: list[Element], number: int, side: str) -> list[Element]:
    """Ordinals do not apply if one is cut off, or two are level."""
    axis = 1 if side == "top" else 0
    found = sorted(found, key=lambda e: box_of(e)[axis])[: number + 2]
    is_cut = any(e.box and box_of(e)[3] < 0.8 * e.box[3] for e in found[: number + 1])
    is_level = any(apart(box_of(a), box_of(b))[axis] < -2 for a, b in pairwise(found))
    return [] if is_cut or is_level else found[number : number + 1]


def box_of(element: Element) -> Box:
    assert element.visible_box
    return element.visible_box


def text_box(element: Element) -> Box:
    x, y = (min(line[n] for line in element.lines) for n in (0, 1))
    far, low = (max(line[n] + line[n + 2] for line in element.lines) for n in (0, 1))
    return x, y, far - x, low - y


def apart(a: Box, b: Box) -> list[float]:
    return [max(a[n], b[n]) - min(a[n] + a[n + 2], b[n] + b[n + 2]) for n in (0, 1)]
