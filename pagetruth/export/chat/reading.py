"""What a screen says: one block of it, or all of it in reading order."""

import math

from pagetruth.records.geometry import centre, holds, share_within, union
from pagetruth.records.record import Box, Element
from pagetruth.screens.controls import PRESSED, is_list_box
from pagetruth.screens.phrases import noun_of
from pagetruth.screens.screen import Screen
from pagetruth.screens.text import is_right_to_left
from pagetruth.screens.visual import Component, Look
from pagetruth.screens.visual.page import has_words

_GROUPS = {Look.TABLE, Look.LIST, Look.NAVIGATION, Look.MENU, Look.FORM, Look.DIALOG}
_WORDED = PRESSED | {Look.TEXT, Look.HEADING}
_BLOCK_LETTERS, _LIST_ENTRIES = range(20, 700), range(4, 46)
_WIDEST_GUTTER = 26
"""In CSS pixels. No gap between columns counts for more, or a header would be read in halves."""


def blocks_in(screen: Screen) -> list[tuple[Box, Element]]:
    """Paragraphs and headings whose box holds their words and no others."""
    owners = {
        t.element.id: t.element for t in screen.components if t.look in {Look.TEXT, Look.HEADING}
    }
    found = []
    for owner in owners.values():
        parts = list(filter(has_words, screen.rendered.parts(owner)))
        if sum(len(part.text) for part in parts) not in _BLOCK_LETTERS:
            continue
        box = union(line for part in parts for line in part.lines)
        others = (e for e in screen.written if not screen.rendered.contains(owner, e))
        is_one = all(part is owner or part.style.display == "inline" for part in parts)
        if is_one and not any(share_within(line, box) > 0.1 for e in others for line in e.lines):
            found.append((box, owner))
    return found


def listing(screen: Screen) -> list[tuple[str, Box]] | None:
    """All components in reading order. None if any is uncertain, or there are too many."""
    components = [component for component in screen.components if component.look not in _GROUPS]
    is_layered = any(component.look in {Look.MENU, Look.DIALOG} for component in screen.components)
    has_frames = any(e.tag == "iframe" and e.uncertain for e in screen.rendered.shown)
    if is_layered or has_frames or len(components) not in _LIST_ENTRIES:
        return None
    controls = {control.element.id: control for control in screen.controls}
    entries = []
    for component in components:
        words = _words_of(screen, component) if component.look in _WORDED else ""
        if words is None or component.is_doubtful or is_right_to_left(words):
            return None
        look, control = component.look, controls.get(component.element.id)
        if control and component.element.tag == "input" and look is Look.BUTTON:
            words = control.label
        if control and control.look is Look.SELECT and look in PRESSED:
            look = Look.SELECT
        noun = "list box" if is_list_box(component.element) else noun_of(look)
        entries.append((noun + (f' "{words}"' if words else ""), component.box))
    grounds = [
        e
        for e in entries
        if any(o is not e and holds(e[1], centre(o[1])) and _is_ground(e, o) for o in entries)
    ]
    return sorted(grounds, key=lambda e: e[1][1::-1]) + _in_order(
        [e for e in entries if e not in grounds], screen.rendered.scale
    )


def _is_ground(entry: tuple[str, Box], other: tuple[str, Box]) -> bool:
    return entry[0] in {"image", "video"} and share_within(entry[1], other[1]) < 0.5


def _words_of(screen: Screen, component: Component) -> str | None:
    parts = screen.rendered.parts(component.element)
    if component.look is Look.TEXT:
        links = {p.id for part in parts if part.role for p in screen.rendered.parts(part)}
        parts = [part for part in parts if part.id not in links] or parts
    words = screen.read(parts, component.box)
    return words and " ".join(words.split())


def _in_order(entries: list[tuple[str, Box]], scale: float) -> list[tuple[str, Box]]:
    """Recursive XY-cut at the widest gap, so that a column or a card is read to its end."""
    best, halves = -math.inf, []
    for axis, widest in [(1, math.inf), (0, _WIDEST_GUTTER * scale)]:
        ordered = sorted(entries, key=lambda entry: entry[1][axis])
        end = -math.inf
        for number, (_, box) in enumerate(ordered):
            if number and (gap := min(box[axis] - end, widest)) > max(best + 1, -3):
                best, halves = gap, [ordered[:number], ordered[number:]]
            end = max(end, box[axis] + box[axis + 2])
    if not halves:
        return sorted(entries, key=lambda entry: (round(centre(entry[1])[1] / 8), entry[1][0]))
    return [entry for half in halves for entry in _in_order(half, scale)]
