"""Turns an export's samples into drawings, with the boxes and the HTML of what was drawn."""

import dataclasses
import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from random import Random
from statistics import median

import numpy as np
from msgspec.structs import replace

from pagetruth.export.boxes import Target, cut_box
from pagetruth.export.classes import BY_LOOK, BY_PEN, sketch_class
from pagetruth.export.drawing.layout import SECTION_SIZE, at_low_detail, in_place
from pagetruth.export.drawing.markup import html_of
from pagetruth.export.drawing.parts import PANELS, WORDS, Part, parts_of
from pagetruth.export.drawing.pen import Ink, Pen, box_around
from pagetruth.export.drawing.sections import bounds, sections_in
from pagetruth.export.drawing.shapes import Drawn, draw
from pagetruth.export.drawing.sketch import SketchPen
from pagetruth.export.drawing.wireframe import WireframePen
from pagetruth.export.near_duplicates import Signature
from pagetruth.export.options import Options
from pagetruth.export.samples import Sample
from pagetruth.records.geometry import gaps, right
from pagetruth.records.labels import MASK
from pagetruth.screens.visual import Look

_LEAST_SHOWN = 0.5
"""Of the height of words or a control at the edge of a tile."""
_LOOSENESS = (0.25, 0.65)
"""How far people's boxes stand off the ink sideways, in heights of a capital."""


def outlined(samples: list[Sample], options: Options) -> list[Sample]:
    """Gives the tiles of a page or state their parts, or makes a sample of each section.

    Nothing is drawn yet, since many will turn out to be duplicates.
    """
    first = samples[0]
    assert first.rendered
    parts = parts_of(first.rendered)
    if not options.sections:
        return [dataclasses.replace(s, parts=list(_shown_in(s, parts))) for s in samples]
    sections = []
    for number, section in enumerate(sections_in(parts, first.source.scale)):
        state = first.source.state
        source = replace(
            first.source,
            id=f"{first.source.id}_{number}",
            top=round(bounds(section)[1]),
            state=state and replace(state, before=None),
        )
        sections.append(dataclasses.replace(first, source=source, parts=section))
    return sections or [first]


def section_signature(section: list[Part], viewport: str) -> Signature:
    """Equal for a header or footer on every page, even if it shows a count or a time."""
    shown = [(str(p.kind), re.sub(r"\d", "", p.words), p.is_checked) for p in section]
    return Signature("image", hashlib.sha256(repr((viewport, shown)).encode()).digest())


def _shown_in(sample: Sample, parts: list[Part]) -> Iterator[Part]:
    window = (0, sample.source.top, sample.source.width, sample.source.height)
    for part in parts:
        box = cut_box(part.box, window)
        if box and min(box[2:]) >= 2 and box[3] >= min(part.box[3] * _LEAST_SHOWN, 4 * part.size):
            yield part._replace(box=box, rows=max(1, round(part.rows * box[3] / part.box[3])))


def drawings_of(sample: Sample, options: Options) -> Iterator[Sample]:
    """One for each variant. Each depends only on the seed, its id and its parts."""
    for variant in range(options.variants):
        source = sample.source
        name = f"{source.id}_v{variant}" if variant else source.id
        yield _drawing(sample, name, options, Random(f"{options.seed} {name}"))


def _drawing(sample: Sample, name: str, options: Options, random: Random) -> Sample:
    source, is_page = sample.source, not options.sections
    sizes = [part.size for part in sample.parts] or [SECTION_SIZE]
    size, scale = (median(sizes), source.scale) if is_page else (SECTION_SIZE, 1)
    pen = SketchPen(random, size, is_page) if options.style == "sketch" else WireframePen(scale)
    if is_page:
        parts = [fitted for part in sample.parts if (fitted := in_place(part, pen))]
    else:
        parts = sample.parts and at_low_detail(sample.parts, source.scale, pen, random)
    blank = dataclasses.replace(sample, targets=[], elements=[], parts=[], unreadable=(), bars=())
    if not parts:
        return dataclasses.replace(blank, source=replace(source, id=name))
    drawn = [draw(part, pen, random, 0 if is_page else _free_until(part, parts)) for part in parts]
    groups = _groups(parts, drawn, pen, size)
    if not is_page and pen.prefers("dividers", 0.15):
        _divide(drawn, pen, random)
    image, placed = pen.finish((source.width, source.height) if is_page else None)

    names = {source: name for name, sources in options.classes.items() for source in sources}
    targets = []
    for category, ink, is_masked in _labels(parts, drawn, groups, _loosener(size, random)):
        if category in names and (box := cut_box(box_around(placed(ink), 1), (0, 0, *image.size))):
            targets.append(Target(names[category], box, is_masked))
    # A photograph's grain would make a PNG ten times as large.
    ending = "jpeg" if options.style == "sketch" and not options.pairs else "png"
    image.save(file := io.BytesIO(), ending, compress_level=2, quality=random.randint(70, 92))
    return dataclasses.replace(
        blank,
        source=replace(source, id=name, width=image.width, height=image.height, scale=scale),
        file=file.getvalue(),
        ending=ending,
        targets=targets,
        html=html_of(parts, scale),
    )


def _free_until(part: Part, parts: list[Part]) -> float:
    beside = [p.box[0] for p in parts if p.box[0] > part.box[0] and gaps(p.box, part.box)[1] < 0]
    return min(beside) - part.size if beside else right(bounds(parts))


def _groups(parts: list[Part], drawn: list[Drawn], pen: Pen, size: float) -> list[tuple[Look, Ink]]:
    """The ink of each form, list and so on. A dialog or menu gets a frame."""
    members = defaultdict(list)
    for part, each in zip(parts, drawn, strict=True):
        for group in part.groups:
            members[group].append(each.ink())
    groups = []
    for (look, _), inks in members.items():
        if len(inks) > 1:
            ink = np.concatenate(inks)
            groups.append((look, pen.frame(box_around(ink, 0.5 * size)) if look in PANELS else ink))
    return groups


def _divide(drawn: list[Drawn], pen: Pen, random: Random) -> None:
    """Rules between some rows, which a detector must not take for a field or a paragraph."""
    boxes = sorted((box_around(each.ink()) for each in drawn), key=lambda box: box[1])
    left, end, reached = min(b[0] for b in boxes), max(map(right, boxes)), boxes[0][1]
    for _, top, _, height in boxes:
        if top - reached > 0.9 * SECTION_SIZE and random.random() < 0.5:
            pen.line([(left, (top + reached) / 2), (end, (top + reached) / 2)])
        reached = max(reached, top + height)


def _loosener(size: float, random: Random) -> Callable[[Ink], Ink]:
    usual = random.uniform(*_LOOSENESS) * size

    def loosened(ink: Ink) -> Ink:
        ways = np.array([(-1, 0), (0, -0.7), (1, 0), (0, 0.7)]) * usual
        return np.concatenate([ink + way * random.uniform(0.7, 1.3) for way in ways])

    return loosened


def _labels(
    parts: list[Part],
    drawn: list[Drawn],
    groups: list[tuple[Look, Ink]],
    loosened: Callable[[Ink], Ink],
) -> Iterator[tuple[str, Ink, bool]]:
    """Every category that a class set may name, with its ink and whether that is only a mask."""
    for part, each in zip(parts, drawn, strict=True):
        is_masked = part.words.count(MASK) > len(part.words) / 2
        if name := sketch_class(part.kind):
            yield BY_PEN + name, loosened(each.ink()), is_masked and part.kind in WORDS
        if each.shape:
            yield BY_LOOK + part.kind, np.concatenate(each.shape), is_masked and part.kind in WORDS
        yield from ((BY_LOOK + Look.TEXT, line, is_masked) for line in each.lines)
    yield from ((BY_LOOK + look, ink, False) for look, ink in groups)
