"""Finding values that a page's markup divides among several elements."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pagetruth.export.masking.masker import Masker, divided
from pagetruth.records.geometry import centre, gaps, right
from pagetruth.records.record import Box, Record

_TOUCHING, _NEAR = 6.5, 24
"""The widest gaps between two runs, in CSS pixels."""


class TextRun(NamedTuple):
    """One element's text on one line."""

    box: Box
    text: str
    element: int
    line: int


def split_values(record: Record, masker: Masker) -> Iterator[list[tuple[TextRun, str]]]:
    """Each private value as the runs that it spans, with each run's part of it."""
    runs = [
        TextRun(line, text, element.id, number)
        for element in record.elements
        for number, (line, text) in enumerate(zip(element.lines, element.line_texts, strict=True))
    ]
    scale = record.viewport.scale
    for row in _rows(runs, _TOUCHING * scale):
        yield from _values_in(row, masker, is_touching=True)
    is_cell = {e.id for e in record.elements if e.style.display == "table-cell"}
    apart = [run for run in runs if run.element not in is_cell]
    for group in [*_rows(apart, _NEAR * scale), *_paragraphs(record, runs)]:
        yield from _values_in(group, masker, is_touching=False)


def _values_in(
    runs: list[TextRun], masker: Masker, is_touching: bool
) -> Iterator[list[tuple[TextRun, str]]]:
    # The record does not say whether there is a space between two runs.
    for gap in ("", " ") if len(runs) > 1 else ():
        pieces = [run.text + gap for run in runs]
        # Figures on neighbouring lines would often make a phone number if no space parted them.
        spans = masker.spans("".join(pieces), is_prose=is_touching or bool(gap))
        for parts in divided(spans, pieces):
            value = [(runs[n], pieces[n][start:end].strip()) for n, (start, end) in parts]
            whole = [part for _, part in value if masker.spans(part)]
            if whole:  # then a word beside it is most likely no part of it
                keeps = any if is_touching else all
                value = [
                    (run, part)
                    for run, part in value
                    if part in whole or keeps([part == run.text, not part.isalpha()])
                ]
            if len(value) > 1:
                yield value


def _rows(runs: list[TextRun], widest_gap: float) -> list[list[TextRun]]:
    rows: list[list[TextRun]] = []
    ends: dict[tuple[int, int], list[list[TextRun]]] = defaultdict(list)
    for run in sorted(runs):
        x, y = int(run.box[0] // widest_gap), int(centre(run.box)[1] // widest_gap)
        nearby = (
            row
            for a in (x - 1, x, x + 1)
            for b in (y, y - 1, y + 1)
            for row in ends.get((a, b), ())
        )
        row = next((row for row in nearby if _follows(row[-1].box, run.box, widest_gap)), None)
        if row is None:
            rows.append(row := [])
        row.append(run)
        ends[int(right(run.box) // widest_gap), y].append(row)
    return rows


def _follows(left: Box, other: Box, widest_gap: float) -> bool:
    across, down = gaps(left, other)
    return -2.5 <= across <= widest_gap and -down >= 0.6 * min(left[3], other[3])


def _paragraphs(record: Record, runs: list[TextRun]) -> Iterator[list[TextRun]]:
    """The runs of each block, in reading order."""
    blocks: dict[int | None, int] = {}
    for e in record.elements:
        is_inline = e.style.display.startswith(("inline", "contents"))
        blocks[e.id] = blocks.get(e.parent, e.id) if is_inline else e.id
    grouped: dict[int, list[TextRun]] = defaultdict(list)
    for run in runs:
        grouped[blocks[run.element]].append(run)
    for own in grouped.values():
        lines: list[list[TextRun]] = []
        for run in sorted(own, key=lambda run: centre(run.box)[1]):
            if not lines or centre(run.box)[1] - centre(lines[-1][0].box)[1] > run.box[3] / 2:
                lines.append([])
            lines[-1].append(run)
        if len(lines) > 1:
            yield [run for line in lines for run in sorted(line)]
