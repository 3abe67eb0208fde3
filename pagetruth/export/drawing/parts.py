"""What there is to draw on a page: its visual components, each with its words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pagetruth.export.classes import PARAGRAPH
from pagetruth.records.geometry import area, bottom, centre, gaps, holds, right, share_within, union
from pagetruth.records.labels import MASK
from pagetruth.records.record import Box, Element
from pagetruth.screens.visual import Component, Look, RenderedPage, components_of
from pagetruth.screens.visual.page import font_size, has_words, rows_of

WORDS = {Look.TEXT, Look.HEADING, Look.LINK}
TOGGLES = {Look.CHECKBOX, Look.RADIO, Look.SWITCH}
FIELDS = {Look.TEXT_INPUT, Look.SELECT}
PICTURES = {Look.IMAGE, Look.VIDEO}
PANELS = {Look.DIALOG, Look.MENU}
_GROUPS = PANELS | {Look.TABLE, Look.LIST, Look.NAVIGATION, Look.FORM}
PLACEHOLDER = "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor."
_CAPITAL_HEIGHT = 0.7
"""Of the font size."""
_FEWEST_PARAGRAPH_WORDS = 8
_CAPTION_REACH = 40
_MOST_OVERLAP = 0.3
_UNWRITABLE = re.compile(f"[^ -~{MASK}]")
_SPACE_BEFORE_STOP = re.compile(r" (?=[.,:;!?)])")
_PLAIN_FORMS = str.maketrans("‘’“”–—−×•·›‹øØłŁıđ€£¥", "''\"\"---x--><oOlLid$$$") | {ord("ß"): "ss"}


class Part(NamedTuple):
    kind: str
    """A class of `visual`, or `paragraph`."""
    box: Box
    """That of a checkbox, radio or switch includes its caption."""
    path: tuple[int, ...]
    """The ids of its element's ancestors from the root, and its own."""
    size: float
    """The height of its capital letters."""
    words: str = ""
    """Printable ASCII and masks. A paragraph without words is drawn as lines."""
    rows: int = 1
    is_checked: bool = False
    is_caption_first: bool = False
    groups: tuple[tuple[Look, int], ...] = ()
    """The forms, lists and so on that it lies in, each with a number of its own."""


def parts_of(rendered: RenderedPage) -> list[Part]:
    """In document order. Of two that lie on top of each other, only one is kept."""
    components, reader = components_of(rendered), _Reader(rendered)
    blocks: dict[int, list[Component]] = defaultdict(list)
    parts = []
    for component in components:
        if component.look is Look.TEXT:
            blocks[component.element.id].append(component)
        elif component.look not in _GROUPS:
            parts.append(reader.part(component))
    controls = [part.box for part in parts if part.kind not in WORDS | {Look.ICON}]
    for lines in blocks.values():
        parts += _text_of(lines, reader, controls)
    parts = [part for part in parts if part.words or part.kind not in WORDS]
    parts = _uncovered(_with_labels_lifted(parts))
    groups = [component for component in components if component.look in _GROUPS]

    def grouped(part: Part) -> Part:
        around = [(g.look, n) for n, g in enumerate(groups) if holds(g.box, centre(part.box))]
        return part._replace(groups=tuple(around))

    captioned = _with_captions(parts, _CAPTION_REACH * rendered.scale)
    return sorted(map(grouped, captioned), key=lambda part: (part.path, part.box[1], part.box[0]))


def writable(text: str) -> str:
    """Without accents and symbols. Placeholder words stand for those of other scripts."""
    text = unicodedata.normalize("NFKD", " ".join(text.split()).translate(_PLAIN_FORMS))
    kept = " ".join(_UNWRITABLE.sub("", text).split())
    letters = sum(letter.isalpha() or letter == "\ufffd" for letter in text)
    if sum(map(str.isalpha, kept)) < letters / 2:
        return " ".join(PLACEHOLDER.split()[: 1 + letters // 6])
    return kept


class _Reader:
    """Finds the words in a box."""

    def __init__(self, rendered: RenderedPage) -> None:
        self._rendered = rendered
        self._runs = [
            (line, text, element)
            for element in filter(has_words, rendered.shown)
            for line, text in zip(element.lines, element.line_texts, strict=True)
        ]
        self._centres = np.array([centre(line) for line, _, _ in self._runs]).reshape(-1, 2)

    def part(self, component: Component) -> Part:
        look, box, element, _ = component
        is_wordless = look in TOGGLES | PICTURES | {Look.ICON, Look.SLIDER, Look.PROGRESS_BAR}
        runs = [] if is_wordless else self._runs_in(box, element)
        words = _SPACE_BEFORE_STOP.sub("", " ".join(text for _, text, _ in runs))
        writer = runs[0][2] if runs else element
        if not (words or is_wordless):
            words = _shown_in_field(element)
        # A line of text belongs to a block that may hold much else.
        own = writer if look is Look.TEXT else element
        return Part(
            look,
            box,
            (*(e.id for e in reversed(list(self._rendered.ancestors(own)))), own.id),
            max(font_size(writer), 10) * _CAPITAL_HEIGHT * self._rendered.scale,
            writable(words),
            max(1, len(rows_of(line for line, _, _ in runs))) if look in WORDS else 1,
            bool(element.state and element.state.checked),
        )

    def _runs_in(self, box: Box, owner: Element) -> list[tuple[Box, str, Element]]:
        """In reading order."""
        inside = (self._centres >= box[:2]) & (self._centres <= (right(box), bottom(box)))
        runs = [self._runs[n] for n in np.flatnonzero(inside.all(axis=1))]
        runs = [run for run in runs if self._rendered.contains(owner, run[2])]
        rows = rows_of(line for line, _, _ in runs)
        runs.sort(key=lambda run: (sum(bottom(r) < centre(run[0])[1] for r in rows), run[0][0]))
        return runs


def _shown_in_field(field: Element) -> str:
    if field.attributes.get("type") in {"button", "submit", "reset"}:
        return field.attributes.get("value") or field.name or ""
    is_secret = field.attributes.get("type") == "password"
    value = field.state.value if field.state and not is_secret else ""
    return value or field.attributes.get("placeholder", "")


def _text_of(lines: list[Component], reader: _Reader, controls: list[Box]) -> Iterator[Part]:
    """The lines of one block. Those that run on from one to the next are a paragraph."""
    chains: list[list[Box]] = []
    for row in rows_of(line.box for line in lines):
        across, down = gaps(chains[-1][-1], row) if chains else (0, 0)
        if across < 0 and down < row[3]:
            chains[-1].append(row)
        else:
            chains.append([row])
    for chain in chains:
        box = union(chain)
        if len(chain) > 1 and not any(holds(box, centre(control)) for control in controls):
            whole = reader.part(lines[0]._replace(box=box))
            if len(whole.words.split()) >= _FEWEST_PARAGRAPH_WORDS:
                yield whole._replace(kind=PARAGRAPH, rows=len(chain))
                continue
        yield from (reader.part(line) for line in lines if holds(box, centre(line.box)))


def _with_labels_lifted(parts: list[Part]) -> list[Part]:
    """A label that floats in its field goes above it, or becomes its words if there is no room."""
    parts, texts = list(parts), [n for n, part in enumerate(parts) if part.kind == Look.TEXT]
    for n, field in enumerate(parts):
        over = (m for m in texts if share_within(parts[m].box, field.box) > _MOST_OVERLAP)
        if field.kind not in FIELDS or (m := next(over, None)) is None:
            continue
        (x, y, width, height), label = field.box, parts[m]
        if height < 2 * (line := label.box[3]):
            parts[n] = field._replace(words=field.words or label.words)
        else:
            top = min(y, label.box[1])
            parts[m] = label._replace(box=(x, top, label.box[2], line))
            parts[n] = field._replace(box=(x, top + line, width, y + height - top - line))
    return parts


def _uncovered(parts: list[Part]) -> list[Part]:
    """A picture hides a badge that lies on it, but is itself left out if it is a backdrop."""
    edges = np.array([(*p.box[:2], right(p.box), bottom(p.box)) for p in parts]).reshape(-1, 4)
    areas = np.array([area(part.box) for part in parts])

    def overlapping(number: int) -> np.ndarray:
        own = edges[number]
        sides = np.minimum(edges[:, 2:], own[2:]) - np.maximum(edges[:, :2], own[:2])
        shared = sides.clip(0).prod(axis=1)
        return np.flatnonzero(shared > _MOST_OVERLAP * np.minimum(areas, areas[number]))

    is_kept = np.zeros(len(parts), bool)
    for number in np.argsort(-areas, kind="stable"):
        if is_kept[others := overlapping(number)].any():
            continue
        kinds = [parts[other].kind for other in others if other != number]
        badges = sum(kind in {Look.TEXT, Look.LINK} for kind in kinds)
        is_backdrop = badges > 1 or bool(set(kinds) - {Look.TEXT, Look.LINK, Look.ICON})
        is_kept[number] = not (parts[number].kind in PICTURES and is_backdrop)
    return [part for part, keep in zip(parts, is_kept, strict=True) if keep]


def _with_captions(parts: list[Part], reach: float) -> list[Part]:
    """Joins each checkbox, radio and switch with the nearest words on its row."""
    toggles = {n: part for n, part in enumerate(parts) if part.kind in TOGGLES}
    pairs = [
        (gaps(toggle.box, words.box)[0], n, m)
        for m, words in enumerate(parts)
        if words.kind in {Look.TEXT, Look.LINK, PARAGRAPH}
        for n, toggle in toggles.items()
        if words.box[1] <= centre(toggle.box)[1] <= bottom(words.box)
    ]
    joined, used = dict(enumerate(parts)), set[int]()
    for gap, n, m in sorted(pairs):
        if gap <= reach and not used & {n, m}:
            toggle, caption = parts[n], joined.pop(m)
            joined[n] = toggle._replace(
                box=union([toggle.box, caption.box]),
                size=caption.size,
                words=caption.words,
                is_caption_first=caption.box[0] < toggle.box[0],
            )
            used |= {n, m}
    return list(joined.values())
