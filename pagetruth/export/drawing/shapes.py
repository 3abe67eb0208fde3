"""How each kind of part is drawn, with any pen."""

import math
from random import Random
from typing import NamedTuple

import numpy as np

from pagetruth.export.classes import PARAGRAPH
from pagetruth.export.drawing.parts import FIELDS, PICTURES, TOGGLES, WORDS, Part
from pagetruth.export.drawing.pen import Ink, Pen, Points, Tone, box_around
from pagetruth.records.geometry import bottom, centre, right
from pagetruth.records.record import Box
from pagetruth.screens.visual import Look

# In heights of a capital.
LINE_HEIGHT = 1.8
_MARK, _SWITCH, _CAPTION_GAP, _PADDING, _ARROW = 1.3, 2.5, 0.55, 0.6, 1.9


class Drawn(NamedTuple):
    shape: list[Ink]
    lines: list[Ink]
    """The lines of a paragraph, or a caption. The words in a control are part of its shape."""

    def ink(self) -> Ink:
        return np.concatenate(self.shape + self.lines)


def room_beside_words(part: Part) -> float:
    """The width that its frame, mark or arrow takes."""
    if part.kind in TOGGLES:
        mark = _SWITCH if part.kind == Look.SWITCH else _MARK
        return (mark + _CAPTION_GAP * bool(part.words)) * part.size
    return (
        (part.kind not in WORDS) * (2 * _PADDING + _ARROW * (part.kind == Look.SELECT)) * part.size
    )


def draw(part: Part, pen: Pen, random: Random, free_until: float) -> Drawn:
    """A heading's rule may reach to `free_until`."""
    if part.kind == PARAGRAPH:
        return Drawn([], _lines(part, pen, part.box[0]) or _filler(part, pen, random))
    if part.kind in TOGGLES:
        return _toggle(part, pen, random)
    if part.kind in WORDS:
        return Drawn(_words(part, pen, random, free_until), [])
    if part.kind in PICTURES:
        return Drawn(_picture(part, pen), [])
    if part.kind == Look.ICON:
        return Drawn([_star(part.box, pen)], [])
    if part.kind in {Look.SLIDER, Look.PROGRESS_BAR}:
        return Drawn(_track(part, pen), [])
    return Drawn(_field(part, pen) if part.kind in FIELDS else _button(part, pen), [])


def _within(box: Box, *shares: tuple[float, float]) -> Points:
    return [(box[0] + x * box[2], box[1] + y * box[3]) for x, y in shares]


def _square(middle: tuple[float, float], side: float) -> Box:
    return middle[0] - side / 2, middle[1] - side / 2, side, side


def _lines(part: Part, pen: Pen, x: float) -> list[Ink]:
    lines = part.words.splitlines()
    step = part.box[3] / max(1, len(lines))
    first = part.box[1] + step / 2 + 0.45 * part.size
    return [
        pen.write(line, x, first + number * step, part.size, part.kind == Look.LINK)
        for number, line in enumerate(lines)
    ]


def _filler(part: Part, pen: Pen, random: Random) -> list[Ink]:
    x, y, width, height = part.box
    shares = [random.uniform(0.9, 1) for _ in range(part.rows)]
    shares[-1] *= random.uniform(0.4, 0.8) if pen.prefers("short last line", 0.55) else 1
    return [
        pen.filler(x, y + (number + 0.5) * height / part.rows, width * share, part.size)
        for number, share in enumerate(shares)
    ]


def _words(part: Part, pen: Pen, random: Random, free_until: float) -> list[Ink]:
    inks = _lines(part, pen, part.box[0])
    last, base = box_around(inks[-1]), bottom(part.box) - part.box[3] / len(inks) / 2
    # A rule goes well beyond its heading, or that would be a link.
    has_room = part.kind == Look.HEADING and free_until > right(last) + 4 * part.size
    if has_room and pen.prefers("ruled headings", 0.3):
        y, end = base + 0.85 * part.size, free_until - random.uniform(0, 2) * part.size
        inks.append(pen.line([(last[0] - 0.2 * part.size, y), (end, y)]))
    return inks


def _button(part: Part, pen: Pen) -> list[Ink]:
    box = part.box
    if part.kind == Look.TAB:
        frame = pen.line(_within(box, (0, 1), (0.03, 0), (0.97, 0), (1, 1)))
    else:
        frame = pen.frame(box, Tone.CONTROL, 0.4 * part.size)
    if part.words:
        return [frame, *_lines(part, pen, centre(box)[0] - pen.width_of(part.words, part.size) / 2)]
    sign = _square(centre(box), min(box[2:]) * 0.5)
    across, down = _within(sign, (0, 0.5), (1, 0.5)), _within(sign, (0.5, 0), (0.5, 1))
    return [frame, pen.line(across), pen.line(down)]


def _field(part: Part, pen: Pen) -> list[Ink]:
    x, y, width, height = part.box
    inks = [pen.frame(part.box, Tone.BLANK, 0.25 * part.size)]
    first_line = part._replace(box=(x, y, width, min(height, 4 * part.size)))
    inks += _lines(first_line, pen, x + _PADDING * part.size)
    if part.kind == Look.SELECT:
        side = min(_ARROW * part.size, width)
        if pen.prefers("divided select", 0.75):
            inks.append(pen.line([(x + width - side, y), (x + width - side, y + height)]))
        arrow = _square((x + width - side / 2, y + height / 2), side * 0.45)
        tips = _within(arrow, (0, 0.1), (0.5, 0.95), (1, 0.1))
        inks.append(pen.line([*tips, tips[0]] if pen.prefers("triangle", 0.55) else tips))
        if pen.prefers("filled arrow", 0.15):
            inks.append(pen.oval(_square(centre(arrow), side * 0.25), Tone.SOLID))
    return inks


def _toggle(part: Part, pen: Pen, random: Random) -> Drawn:
    is_small = part.kind != Look.SWITCH and pen.prefers("small marks", 0.4)
    side = part.size * (random.uniform(0.6, 1) if is_small else _MARK)
    width = _SWITCH * part.size if part.kind == Look.SWITCH else side
    x, gap = part.box[0], _CAPTION_GAP * part.size * random.uniform(0.5, 1.3)
    is_after = part.is_caption_first and part.words
    left = x + pen.width_of(part.words, part.size) + gap if is_after else x
    mark = (left, centre(part.box)[1] - side / 2, width, side)
    if part.kind == Look.SWITCH:
        knob = _square(
            (left + (width - side / 2 if part.is_checked else side / 2), centre(mark)[1]),
            0.7 * side,
        )
        inks = [pen.frame(mark, Tone.CONTROL, side / 2), pen.oval(knob, Tone.SOLID)]
    elif part.kind == Look.RADIO:
        inks = [pen.oval(mark, Tone.BLANK)]
        if part.is_checked:
            inks.append(pen.oval(_square(centre(mark), side * 0.45), Tone.SOLID))
    else:
        inks = [pen.frame(mark, Tone.BLANK)]
        if part.is_checked and pen.prefers("crosses", 0.2):
            inks += _cross(mark, pen)
        elif part.is_checked:
            end = random.uniform(0.9, 1.3) if pen.prefers("long ticks", 0.5) else 0.8
            inks.append(pen.line(_within(mark, (0.2, 0.45), (0.42, 0.8), (end, 1 - end))))
    return Drawn(inks, _lines(part, pen, x if is_after else x + width + gap))


def _cross(box: Box, pen: Pen) -> list[Ink]:
    inset = 0.14 if pen.prefers("short crosses", 0.3) else 0
    near, far = inset, 1 - inset
    return [pen.line(_within(box, (near, y), (far, 1 - y))) for y in (near, far)]


def _picture(part: Part, pen: Pen) -> list[Ink]:
    box = part.box
    is_portrait = part.kind == Look.IMAGE and 0.8 < box[2] / box[3] < 1.25
    if is_portrait and pen.prefers("portraits", 0.15):
        outline = pen.oval(box) if pen.prefers("round portraits", 0.5) else pen.frame(box)
        (middle,) = _within(box, (0.5, 0.38))
        shoulders = _within(box, (0.22, 0.88), (0.3, 0.68), (0.5, 0.58), (0.7, 0.68), (0.78, 0.88))
        return [outline, pen.oval(_square(middle, 0.36 * box[3])), pen.line(shoulders)]
    frame = pen.frame(box, Tone.PICTURE)
    if part.kind == Look.VIDEO:
        ring = _square(centre(box), 0.4 * min(box[2:]))
        play = _within(ring, (0.38, 0.28), (0.75, 0.5), (0.38, 0.72), (0.38, 0.28))
        return [frame, pen.oval(ring, Tone.BLANK), pen.line(play)]
    if pen.prefers("landscapes", 0.1):
        hills = _within(box, (0.03, 0.9), (0.3, 0.45), (0.5, 0.72), (0.68, 0.55), (0.97, 0.9))
        (sun,) = _within(box, (0.75, 0.25))
        return [frame, pen.line(hills), pen.oval(_square(sun, 0.18 * min(box[2:])))]
    return [frame, *_cross(box, pen)]


def _star(box: Box, pen: Pen) -> Ink:
    """Stands for any icon. A ring or a square would be taken for a radio or a checkbox."""
    tips = [(n * math.pi / 5, 0.22 if n % 2 else 0.5) for n in range(11)]
    shares = [(0.5 + reach * math.sin(a), 0.55 - reach * math.cos(a)) for a, reach in tips]
    return pen.line(_within(_square(centre(box), min(box[2:])), *shares))


def _track(part: Part, pen: Pen) -> list[Ink]:
    x, y, width, height = box = part.box
    if part.kind == Look.PROGRESS_BAR:
        return [pen.frame(box, Tone.BLANK), pen.frame((x, y, width / 2, height), Tone.SOLID)]
    knob = _square(centre(box), 1.1 * part.size)
    return [pen.line(_within(box, (0, 0.5), (1, 0.5))), pen.oval(knob, Tone.SOLID)]
