"""The pieces of a page that one would draw on one sheet: a form, a row of cards, a header."""

from collections import Counter
from itertools import groupby

from pagetruth.export.classes import PARAGRAPH
from pagetruth.export.drawing.parts import FIELDS, Part
from pagetruth.records.geometry import bottom, centre, gaps, union
from pagetruth.records.record import Box
from pagetruth.screens.visual import Look

_MOST_SECTIONS = 8
_FEWEST_PARTS, _MOST_PARTS, _MOST_ROWS, _MOST_ACROSS = 3, 26, 12, 7
_ROWS_TAKEN = {PARAGRAPH: 2, Look.IMAGE: 3, Look.VIDEO: 3}
_MOST_ALIKE, _MOST_ALIKE_PARTS = 3, 5
"""How many of a run of like groups are drawn, and of like single parts."""
_LONGEST_LINE = 9
"""In words."""
# In CSS pixels.
_WIDEST_GAP, _LEAST_PICTURE = 160, 32


def sections_in(parts: list[Part], scale: float) -> list[list[Part]]:
    """In document order. Of a long page, those that together show the most kinds of part."""
    plain = [each for part in parts if (each := _plain(part, scale))]
    pieces = _pieces(_thinned(plain), scale) if plain else []
    waiting = [piece for piece in pieces if len(piece) >= _FEWEST_PARTS] or pieces
    chosen, seen = list[list[Part]](), Counter[str]()
    while waiting and len(chosen) < _MOST_SECTIONS:
        best = max(waiting, key=lambda piece: sum(1 / (1 + seen[k]) for k in _distinct(piece)))
        chosen.append(best)
        seen.update(_distinct(best))
        waiting = [piece for piece in waiting if _kinds(piece) != _kinds(best)]
    return sorted(chosen, key=pieces.index)


def branches(parts: list[Part]) -> list[list[Part]]:
    """Divides parts that are in document order among the children of their common ancestor."""
    first, last = parts[0].path, parts[-1].path
    if first == last:
        return [[part] for part in parts]
    forks = (n for n, (a, b) in enumerate(zip(first, last, strict=False)) if a != b)
    depth = next(forks, len(first))
    # The ancestor's own lines of text may lie anywhere among its children.
    own = [[part] for part in parts if len(part.path) == depth]
    below = groupby((p for p in parts if len(p.path) > depth), lambda part: part.path[depth])
    children = [list(child) for _, child in below]
    return sorted(own + children, key=lambda child: child[0].box[1]) if own else children


def bounds(parts: list[Part]) -> Box:
    return union(part.box for part in parts)


def _plain(part: Part, scale: float) -> Part | None:
    """Nobody draws small icons, or writes a sentence out."""
    if part.kind == Look.ICON:
        is_picture = min(part.box[2:]) >= _LEAST_PICTURE * scale
        return part._replace(kind=Look.IMAGE) if is_picture else None
    if part.kind == Look.TEXT and len(part.words.split()) > _LONGEST_LINE:
        return part._replace(kind=PARAGRAPH, rows=2)
    return part if part.kind != Look.TEXT or any(map(_is_legible, part.words)) else None


def _is_legible(letter: str) -> bool:
    return letter.isalnum() or not letter.isascii()


def _kinds(parts: list[Part]) -> list[str]:
    return [part.kind for part in parts]


def _distinct(parts: list[Part]) -> list[str]:
    return sorted(set(_kinds(parts)))


def _thinned(parts: list[Part]) -> list[Part]:
    """A long list or table is drawn as its first few rows."""
    if len(parts) == 1:
        return parts
    kept = []
    for kinds, alike in groupby(map(_thinned, branches(parts)), _distinct):
        children = list(alike)
        is_form = bool(FIELDS.intersection(kinds))
        most = _MOST_ALIKE if len(children[0]) > 1 else _MOST_ALIKE_PARTS
        kept += [part for child in children[: None if is_form else most] for part in child]
    return _in_order(kept)


def _pieces(parts: list[Part], scale: float) -> list[list[Part]]:
    """An element stays whole if it fits on a sheet, and shares it with neighbours that fit too."""
    if len(parts) == 1 or (_fits(parts) and not _has_gap(parts, scale)):
        return [parts]
    pieces: list[list[Part]] = []
    for piece in (piece for child in branches(parts) for piece in _pieces(child, scale)):
        is_near = pieces and gaps(bounds(pieces[-1]), bounds(piece))[1] <= _WIDEST_GAP * scale
        if is_near and _fits(pieces[-1] + piece):
            pieces[-1] = _in_order(pieces[-1] + piece)
        else:
            pieces.append(piece)
    return pieces


def _in_order(parts: list[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: part.path)


def _has_gap(parts: list[Part], scale: float) -> bool:
    tops = sorted(part.box[1] for part in parts)[1:]
    reached = (max((bottom(p.box) for p in parts if p.box[1] < t), default=t) for t in tops)
    return any(top - end > _WIDEST_GAP * scale for top, end in zip(tops, reached, strict=True))


def _fits(parts: list[Part]) -> bool:
    if len(parts) > _MOST_PARTS:
        return False
    rows, end = 0, -1.0
    for part in sorted(parts, key=lambda part: bottom(part.box)):
        if centre(part.box)[1] > end:
            rows, end = rows + _ROWS_TAKEN.get(part.kind, 1), bottom(part.box)
    return rows <= _MOST_ROWS and most_across(parts) <= _MOST_ACROSS


def most_across(parts: list[Part]) -> int:
    """How many parts the fullest row has."""
    levels = [centre(part.box)[1] for part in parts]
    return max(sum(p.box[1] <= level <= bottom(p.box) for p in parts) for level in levels)
