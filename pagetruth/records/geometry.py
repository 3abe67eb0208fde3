"""Arithmetic on boxes, which are x, y, width and height."""

from collections.abc import Iterable

from pagetruth.records.record import Box

# As fractions of a line's height.
_LEAST_OVERLAP, _WIDEST_GAP = 0.6, 0.5


def right(box: Box) -> float:
    return box[0] + box[2]


def bottom(box: Box) -> float:
    return box[1] + box[3]


def centre(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def area(box: Box) -> float:
    return box[2] * box[3]


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*((*b[:2], right(b), bottom(b)) for b in boxes), strict=True)
    x, y = min(lefts), min(tops)
    return x, y, round(max(rights) - x, 2), round(max(bottoms) - y, 2)


def gaps(a: Box, b: Box) -> tuple[float, float]:
    """The horizontal and vertical gaps between boxes, negative where they overlap."""
    return (
        max(a[0], b[0]) - min(right(a), right(b)),
        max(a[1], b[1]) - min(bottom(a), bottom(b)),
    )


def share_within(inner: Box, outer: Box) -> float:
    if inner[1] >= outer[1] + outer[3] or outer[1] >= inner[1] + inner[3]:
        return 0  # as for most pairs on a long page
    across, down = gaps(inner, outer)
    return across * down / area(inner) if max(across, down) < 0 else 0


def iou(one: Box, other: Box) -> float:
    shared = area(one) and share_within(one, other) * area(one)
    return shared and shared / (area(one) + area(other) - shared)


def holds(box: Box, point: tuple[float, float]) -> bool:
    return box[0] <= point[0] <= right(box) and box[1] <= point[1] <= bottom(box)


def joined_lines(runs: Iterable[Box]) -> list[Box]:
    """Merge text runs that form one visual line, though split by a link or a bold word."""
    lines: list[list[float]] = []
    within_reach: list[list[float]] = []
    for x, y, width, height in sorted(runs):
        within_reach = [e for e in within_reach if x - e[2] <= _WIDEST_GAP * (e[3] - e[1])]
        for edges in within_reach:
            overlap = min(edges[3], y + height) - max(edges[1], y)
            if overlap >= _LEAST_OVERLAP * max(height, edges[3] - edges[1]):
                edges[1:] = min(edges[1], y), max(edges[2], x + width), max(edges[3], y + height)
                break
        else:
            lines.append([x, y, x + width, y + height])
            within_reach.append(lines[-1])
    return [(left, top, round(r - left, 2), round(b - top, 2)) for left, top, r, b in lines]
