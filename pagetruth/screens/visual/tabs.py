"""Tab strips that no markup names: a row of controls, of which one is marked as the open one."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagetruth.records.geometry import bottom, gaps, right, union
from pagetruth.records.record import Box, Element
from pagetruth.screens.visual.page import (
    FAINTEST_EDGE,
    FAINTEST_INK,
    Component,
    Look,
    RenderedPage,
    box_of,
    has_words,
    is_picture,
    role_of,
    rows_of,
)

# In CSS pixels.
_FOOT_ABOVE, _FOOT_BELOW = 7, 4
_TALLEST_TAB, _UNEVENNESS = 84, 3
_THICK_BOTTOM_BORDER = re.compile(r"0px 0px [2-5]px")


class _Item(NamedTuple):
    control: Component
    cell: Element
    """The control, or the outermost element that holds no other."""
    words: Box


def is_marked_as_tab(rendered: RenderedPage, control: Element) -> bool:
    given = control.attributes
    toggles = {value for name, value in given.items() if name.endswith("-toggle")}
    is_listed = any(role_of(e) == "tablist" for e in islice(rendered.ancestors(control), 2))
    # Accordions call themselves tab lists too, and a tab list may end in a menu.
    expands = "aria-expanded" in given or "aria-haspopup" in given
    is_selectable = "aria-selected" in given and control.role in {"link", "button"}
    return (
        control.role == "tab"
        or bool(toggles & {"tab", "pill"})
        or (is_selectable and (is_listed or "aria-controls" in given) and not expands)
    )


def tab_of(rendered: RenderedPage, control: Component) -> Component:
    """A tab without a frame is its words and its icon."""
    if control.look is Look.BUTTON:
        return control._replace(look=Look.TAB)
    box = union([control.box, *rendered.pictures_in(control.element)])
    return control._replace(look=Look.TAB, box=box)


def with_tabs(rendered: RenderedPage, controls: list[Component]) -> list[Component]:
    """The same controls, with the links and buttons of each tab strip as tabs."""
    rows = (row for row in _rows(rendered, controls) if _is_strip(rendered, row))
    tabs = {item.control.element.id for row in rows for item in row}
    return [tab_of(rendered, c) if c.element.id in tabs else c for c in controls]


def _rows(rendered: RenderedPage, controls: list[Component]) -> Iterator[list[_Item]]:
    """Worded controls side by side in one parent, which stand on one line."""
    siblings: dict[int | None, list[_Item]] = defaultdict(list)
    for n, control in enumerate(controls):
        lines = rendered.lines_in(control.element)
        if control.look not in {Look.LINK, Look.BUTTON} or not 0 < len(rows_of(lines)) <= 2:
            continue
        cell = control.element
        neighbours = [c.element for c in controls[max(0, n - 1) : n + 2] if c is not control]
        for above in islice(rendered.ancestors(cell), 2):
            if not above.visible_box or any(rendered.contains(above, e) for e in neighbours):
                break
            cell = above
        is_low = rendered.size(box_of(cell))[1] <= _TALLEST_TAB
        if is_low and len(rendered.lines_in(cell)) == len(lines):
            siblings[cell.parent].append(_Item(control, cell, union(lines)))

    for items in siblings.values():
        rows: list[list[_Item]] = []
        for item in items:
            step = bottom(box_of(item.cell)) - bottom(box_of(rows[-1][0].cell)) if rows else np.inf
            if abs(step) > _UNEVENNESS * rendered.scale:
                rows.append([])
            rows[-1].append(item)
        yield from (row for row in rows if len(row) > 1)


def _is_strip(rendered: RenderedPage, row: list[_Item]) -> bool:
    feet = _feet(rendered, row)
    if feet is None:
        return False
    is_bare = all(item.control.look is Look.LINK for item in row)
    leads_away = any(_leads_away(item.control.element) for item in row)
    for n, item in enumerate(row):
        own, others = feet[n], np.delete(feet, n, axis=0)
        if np.ptp(others, axis=0).max() >= FAINTEST_INK:
            continue
        other = others[0]
        # A folder's tab is framed on three sides, and open to the panel below it.
        is_open = np.ptp(own, axis=0).max() < FAINTEST_EDGE <= np.ptp(other, axis=0).max()
        if is_open and any(rendered.edges(e) == 3 for e in (item.cell, item.control.element)):
            return True
        is_underlined = (_ruled(own) & (np.abs(own - other).max(axis=1) >= FAINTEST_INK)).any()
        # Navigation bars underline the current page too, but not on a rule of their own.
        has_rule = _ruled(other).any()
        is_marked = is_underlined or (has_rule and all(map(_has_room_for_a_mark, row)))
        if is_bare and is_marked and (has_rule or not leads_away):
            return not _is_site_header(rendered, row)
    return False


def _feet(rendered: RenderedPage, row: list[_Item]) -> NDArray[np.float64] | None:
    """For each item, the colours from top to bottom across the line that the row stands on."""
    line = max(bottom(box_of(item.cell)) for item in row)
    top = max(line - _FOOT_ABOVE * rendered.scale, *(bottom(item.words) for item in row))
    height = line + _FOOT_BELOW * rendered.scale - top
    strips = [rendered.pixels_in((item.words[0], top, item.words[2], height)) for item in row]
    if top >= line or not all(strip.size for strip in strips):
        return None
    return np.array([np.median(strip, axis=1) for strip in strips])


def _ruled(foot: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The rows that differ both from what is above and from what is below."""
    above, below = (np.abs(foot - foot[end]).max(axis=1) >= FAINTEST_EDGE for end in (0, -1))
    return np.asarray(above & below)


def _leads_away(control: Element) -> bool:
    return control.tag == "a" and control.attributes.get("href", "#") != "#"


def _has_room_for_a_mark(item: _Item) -> bool:
    """The open tab may be out of sight, or the page may belong to none."""
    style = item.control.element.style
    is_clear = "rgba(0, 0, 0, 0)" in style.border_color
    return is_clear and bool(_THICK_BOTTOM_BORDER.fullmatch(style.border_width))


def _is_site_header(rendered: RenderedPage, row: list[_Item]) -> bool:
    """The page's first row, or one in its header that follows a logo."""
    whole = union(box_of(item.cell) for item in row)
    content = [box_of(e) for e in rendered.shown if has_words(e) or is_picture(e)]
    lineage = list(rendered.ancestors(row[0].cell))
    is_scrolled = any(e.box and e.box[1] < 0 for e in lineage)
    is_pinned = any(e.style.position in {"fixed", "sticky"} for e in lineage)
    if not any(bottom(box) <= whole[1] + 1 for box in content):
        return is_pinned or not is_scrolled
    headers = [e for e in lineage if e.tag in {"header", "nav"} or role_of(e) == "banner"]
    return any(
        right(box) <= whole[0] + 1 and gaps(box, whole)[1] < 0
        for header in headers[-1:]
        for part in rendered.parts(header)
        if part.tag == "a"
        for box in rendered.lines_in(part) + rendered.pictures_in(part)
    )
