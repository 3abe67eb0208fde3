"""Where each part is drawn, how large, and with how many of its words."""

import itertools
import operator
import textwrap
from collections.abc import Callable
from random import Random

from pagetruth.export.classes import PARAGRAPH
from pagetruth.export.drawing.parts import FIELDS, PICTURES, TOGGLES, WORDS, Part
from pagetruth.export.drawing.pen import Pen
from pagetruth.export.drawing.sections import most_across
from pagetruth.export.drawing.shapes import LINE_HEIGHT, room_beside_words
from pagetruth.records.geometry import bottom, centre, gaps, right, union
from pagetruth.records.record import Box
from pagetruth.screens.visual import Look

SECTION_SIZE = 14
"""The height of a capital in a section."""
_SMALLEST = 0.75
"""How far words shrink to fit their place on a page, before the last ones are left out."""
_LONGEST_WORD = 16
# In CSS pixels.
_ALIGNED, _ROW_HEIGHT, _TALLEST_FIELD = 8, 44, 64


def in_place(part: Part, pen: Pen) -> Part | None:
    """The part in its own box, with the words that fit there. None if nothing of it does."""
    if part.kind == PARAGRAPH:
        return part._replace(words="")
    part = part._replace(size=min(part.size, part.box[3] / part.rows * 0.7))
    room = part.box[2] - room_beside_words(part)
    needed = pen.width_of(part.words, part.size) / part.rows
    size = part.size * min(1, max(_SMALLEST, room / (needed or 1) * 0.85 ** (part.rows > 1)))
    lines, rest = [], part.words
    for _ in range(part.rows):
        lines.append(_cut(rest, lambda words: pen.width_of(words, size) <= room + size / 2))
        rest = rest[len(lines[-1]) :].lstrip()
    words = "\n".join(filter(None, lines))
    return part._replace(size=size, words=words) if words or part.kind not in WORDS else None


def at_low_detail(parts: list[Part], scale: float, pen: Pen, random: Random) -> list[Part]:
    """A few large words for each part. Parts keep their order and alignment, but close up."""
    sizer = _Sizer(scale, pen, random, parts)
    sized = [sizer.sized(part) for part in parts]
    old, new = [part.box for part in parts], [part.box for part in sized]
    gap, touch = random.uniform(0.25, 1.5) * SECTION_SIZE, 2 * scale

    # Parts of one row share its middle, and a tall part starts with the row.
    leads = [min(box[3], 2.4 * SECTION_SIZE) / 2 for box in new]
    tops = _spaced(
        [(box[1] + min(box[3], _ROW_HEIGHT * scale) / 2) / scale for box in old],
        [(lead, box[3] - lead + gap) for lead, box in zip(leads, new, strict=True)],
        lambda a, b: gaps(old[a], old[b])[0] < -touch or gaps(old[a], old[b])[1] > -touch,
        sizer.shrink,
        2 * SECTION_SIZE,
        keeps_order=True,
    )
    new = [(0, top, *box[2:]) for top, box in zip(tops, new, strict=True)]
    lefts = _spaced(
        [box[0] / scale for box in old],
        [(0, box[2] + gap + SECTION_SIZE) for box in new],
        lambda a, b: gaps(new[a], new[b])[1] < gap / 2,
        sizer.shrink,
        5 * SECTION_SIZE,
        keeps_order=False,  # or long words in one row would push the next row's aside
    )
    new = _centred(old, [(left, *box[1:]) for left, box in zip(lefts, new, strict=True)], scale)
    astray = 0.15 * SECTION_SIZE * pen.prefers("untidy", 0.5)
    return [
        part._replace(
            box=(
                box[0] + random.gauss(0, 2 * astray),
                box[1] + random.uniform(-astray, astray),
                *box[2:],
            )
        )
        for part, box in zip(sized, new, strict=True)
    ]


def _centred(old: list[Box], new: list[Box], scale: float) -> list[Box]:
    """Rows that were centred in their section are centred again."""
    rows: list[list[int]] = []
    for number in sorted(range(len(new)), key=lambda number: new[number][1]):
        if not rows or new[number][1] >= max(bottom(new[each]) for each in rows[-1]):
            rows.append([])
        rows[-1].append(number)
    whole, spans = union(old), [union(old[number] for number in row) for row in rows]
    is_centred = [abs(centre(span)[0] - centre(whole)[0]) <= _ALIGNED * scale for span in spans]
    is_inset = [span[0] > whole[0] + _ALIGNED * scale for span in spans]
    if not any(map(operator.and_, is_centred, is_inset)):
        return new
    extents = [union(new[number] for number in row) for row in rows]
    middle = max(e[2] if c else right(e) for e, c in zip(extents, is_centred, strict=True)) / 2
    moved = list(new)
    for row, extent in itertools.compress(zip(rows, extents, strict=True), is_centred):
        for number in row:
            moved[number] = (new[number][0] + middle - centre(extent)[0], *new[number][1:])
    return moved


def _spaced(
    anchors: list[float],
    reaches: list[tuple[float, float]],
    collide: Callable[[int, int], bool],
    shrink: float,
    longest_step: float,
    keeps_order: bool,
) -> list[float]:
    """New starts along one axis. Each part reaches some way before and after its anchor."""
    aligned: list[list[int]] = []
    for number in sorted(range(len(anchors)), key=anchors.__getitem__):
        if aligned and anchors[number] - anchors[aligned[-1][0]] <= _ALIGNED:
            aligned[-1].append(number)
        else:
            aligned.append([number])
    placed: dict[int, float] = {}

    def earliest(number: int, least: float) -> float:
        ends = (at + reaches[other][1] for other, at in placed.items() if collide(other, number))
        return max([least, *(end + reaches[number][0] for end in ends)])

    place, last = 0.0, min(anchors)
    for numbers in aligned:
        place += min((anchors[numbers[0]] - last) * shrink, longest_step)
        shared, last = max(earliest(number, place) for number in numbers), anchors[numbers[0]]
        for number in numbers:
            placed[number] = earliest(number, shared)
        place = shared if keeps_order else place
    return [placed[number] - reach[0] for number, reach in enumerate(reaches)]


class _Sizer:
    """One drawing's proportions. Its lengths are in heights of a capital."""

    def __init__(self, scale: float, pen: Pen, random: Random, parts: list[Part]) -> None:
        self._scale, self._pen, self._random = scale, pen, random
        self.shrink = random.uniform(0.3, 0.7)
        self._letters = min(random.randint(11, 22), random.randint(40, 56) // most_across(parts))
        self._control_height = random.uniform(1.8, 2.6)
        self._widest = random.uniform(9, 18)
        self._picture = random.uniform(3, 6), random.uniform(6, 10)
        self._heading = random.uniform(1.1, 1.7)
        self._padding = random.uniform(0.3, 8 if pen.prefers("wide buttons", 0.25) else 2.5)
        self._rows = random.randint(3, 5)
        # People tick some to show what they are.
        ticked = [
            p
            for p in parts
            if p.kind in TOGGLES and pen.prefers("ticks", 0.5) and random.random() < 0.4
        ]
        radios = [part for part in ticked if part.kind == Look.RADIO]
        has_choice = any(part.kind == Look.RADIO and part.is_checked for part in parts)
        self._ticked = set(ticked) - set(radios[not has_choice :])

    def sized(self, given: Part) -> Part:
        """With a box of its new size."""
        part, pen, kind, size = given, self._pen, given.kind, float(SECTION_SIZE)
        width, height = (side / self._scale * self.shrink / size for side in part.box[2:])
        if kind in PICTURES:
            longest = min(max(width, height, self._picture[0]), self._picture[1])
            shape = min(max(width / height, 0.75), 1.15 if pen.prefers("squares", 0.5) else 2)
            return _resized(part, size, longest * min(1, shape), longest / max(1, shape))
        if kind == PARAGRAPH:
            return self._paragraph(part, min(max(width, 5.5), 1.3 * self._widest))
        if kind == Look.HEADING:
            size *= self._heading if part.size >= 14 * self._scale else 1 + (self._heading - 1) / 3
        is_capitals = pen.prefers("capitals", 0.15) or (
            kind in {Look.HEADING, Look.BUTTON, Look.LINK} and pen.prefers(f"{kind} capitals", 0.25)
        )
        first_word = min(len(part.words.partition(" ")[0]), _LONGEST_WORD)
        letters = max(self._letters + 5 * (kind == Look.HEADING), first_word)
        words = _cut(part.words, lambda words: len(words) <= letters)
        if kind in FIELDS and pen.prefers(f"empty {kind}", 0.7 if kind == Look.TEXT_INPUT else 0.4):
            words = ""
        part = part._replace(words=words.upper() if is_capitals else words, size=size, rows=1)
        needed = (pen.width_of(part.words, size) + room_beside_words(part)) / size
        if kind in WORDS:
            return _resized(part, size, needed, 1.8 if kind == Look.LINK else 1.55)
        if kind in TOGGLES:
            is_first = part.is_caption_first or (
                kind != Look.RADIO and pen.prefers("caption first", 0.12)
            )
            is_checked = part.is_checked or given in self._ticked
            part = part._replace(is_caption_first=is_first, is_checked=is_checked)
            return _resized(part, size, needed, 1.5)
        if kind in {Look.BUTTON, Look.TAB}:
            wanted = max(needed + self._padding, min(width, self._widest)) if words else 2
            return _resized(part, size, wanted, self._control_height)
        is_tall = kind == Look.TEXT_INPUT and part.box[3] > _TALLEST_FIELD * self._scale
        lines = 2 if is_tall else 1 if words else 0.85
        height = self._control_height * lines if kind in FIELDS else 1
        return _resized(part, size, max(needed, min(max(width * 1.3, 7), self._widest)), height)

    def _paragraph(self, part: Part, width: float) -> Part:
        size, pen = SECTION_SIZE, self._pen
        if width < 9 or not pen.prefers("paragraphs in words", 0.2):
            rows = min(part.rows + self._random.randint(0, 1) + (part.rows < 3), self._rows)
            return _resized(part._replace(words="", rows=rows), size, width, rows * 0.85)
        lines = textwrap.wrap(part.words, round(1.5 * width))[: self._rows - 1]
        width = max(pen.width_of(line, 1) for line in lines)
        part = part._replace(words="\n".join(lines), rows=len(lines))
        return _resized(part, size, width, len(lines) * LINE_HEIGHT)


def _resized(part: Part, size: float, width: float, height: float) -> Part:
    return part._replace(size=size, box=(0, 0, width * size, height * size))


def _cut(words: str, fits: Callable[[str], bool]) -> str:
    """The longest start that fits: of whole words, unless even the first is too long."""
    end = len(words := words[:200])
    while end and not fits(words[:end]):
        space = words.rfind(" ", 0, end)
        end = space if space > 0 else end - 1
    return words[:end].strip()
