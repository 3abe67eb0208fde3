"""Containers: tables, lists, navigation bars, menus, forms and dialogs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from pagetruth.records.geometry import bottom, centre, gaps, joined_lines, share_within, union
from pagetruth.records.labels import Category
from pagetruth.records.record import Box, Element
from pagetruth.screens.visual.dialogs import dialogs_in
from pagetruth.screens.visual.page import (
    Component,
    Look,
    RenderedPage,
    box_of,
    has_words,
    is_picture,
    role_of,
)

_POPUP = re.compile(r"(?i)drop-?down|menu|flyout|popover")
_ENTRIES = {Look.TEXT_INPUT, Look.SELECT}
_FIELDS = _ENTRIES | {Look.CHECKBOX, Look.RADIO, Look.SWITCH, Look.SLIDER}
# In CSS pixels.
_FIELD_GAPS, _CAPTION_GAPS, _BUTTON_GAPS = (60, 80), (30, 16), (30, 60)
_WIDEST_ROW_GAP, _WIDEST_LINK_GAP, _TALLEST_ROW = 56, 120, 64


def groups_in(rendered: RenderedPage, components: list[Component]) -> Iterator[Component]:
    links = {component.element.id for component in components if component.look is Look.LINK}
    outer: Element | None = None
    tables = []
    yield from dialogs_in(rendered)
    for element in rendered.shown:
        if outer and rendered.contains(outer, element):
            continue
        if (
            group := _table(rendered, element)
            or _menu(rendered, element)
            or _run(rendered, element, links)
        ):
            outer = element
            tables += [group.box] if group.look is Look.TABLE else []
            yield group
    loose = [t for t in components if not any(share_within(t.box, table) > 0.5 for table in tables)]
    yield from _forms(rendered, loose)


def _table(rendered: RenderedPage, element: Element) -> Component | None:
    if element.category is not Category.TABLE:
        return None
    rows = [e for e in rendered.parts(element) if e.tag == "tr" or role_of(e) == "row"]
    inks = [ink for row in rows or [element] if (ink := rendered.ink_of(row))]
    widest = max(
        (sum(bool(cell.visible_box) for cell in rendered.children(r)) for r in rows), default=2
    )
    if not inks or len(rows) == 1 or widest < 2:
        return None
    has_caption = any(child.tag == "caption" for child in rendered.children(element))
    is_framed = rendered.edges(element) >= 3 and not has_caption
    return Component(Look.TABLE, box_of(element) if is_framed else union(inks), element)


def _menu(rendered: RenderedPage, element: Element) -> Component | None:
    """A panel of choices that floats over the page."""
    is_marked = role_of(element) in {"menu", "listbox"} and element.tag != "select"
    # The panel itself, or the holder of both it and its button, may have the name.
    named = [element, rendered.parent(element) if element.style.position == "absolute" else None]
    if not (is_marked or any(e and _is_popup(e) for e in named)):
        return None
    lineage = [element, *rendered.ancestors(element)][: 4 if is_marked else 2]
    places = {"absolute", "fixed"} if is_marked else {"absolute"}
    if not any(e.style.position in places for e in lineage):
        return None
    choices = [
        box_of(part) for part in rendered.parts(element) if part.role and part is not element
    ]
    if len(choices) < 2 or union(choices)[3] < 1.8 * min(box[3] for box in choices):
        return None
    for panel in [element, *lineage[1:2], *rendered.children(element)]:
        is_around = panel.visible_box and share_within(union(choices), panel.visible_box) > 0.9
        if is_around and rendered.edges(panel) >= 3:
            return Component(Look.MENU, box_of(panel), element)
    return None


def _is_popup(element: Element) -> bool:
    return element.tag == "details" or bool(_POPUP.search(element.attributes.get("class", "")))


def _run(rendered: RenderedPage, element: Element, links: set[int]) -> Component | None:
    """Like items, one under another as a `list`, or links side by side as `navigation`."""
    children = [child for child in rendered.children(element) if child.tag[0] != ":"]
    is_marked = element.category is Category.LIST and element.tag != "dl"
    if len(children) < 2 or element.lines or element.tag in {"tr", "tbody"}:
        return None
    items: list[Box] = []
    linked, has_bullets = 0, False
    for child in children:
        parts = _in_flow(rendered, child)
        if not (lines := [line for part in parts if has_words(part) for line in part.lines]):
            continue
        own = [part for part in parts if part.id in links]
        is_link = len(own) == 1 and len(rendered.lines_in(own[0])) == len(lines)
        if not (is_marked or is_link):
            return None
        linked += is_link
        bullets = [box_of(part) for part in parts if part.tag == "::marker"]
        has_bullets |= bool(bullets)
        items.append(union([*lines, *bullets, *map(box_of, filter(is_picture, parts))]))
        is_nested = any(part.category is Category.LIST for part in parts)
        is_card = len(joined_lines(lines)) > 3 or rendered.size(items[-1])[1] > _TALLEST_ROW
        if is_card and not (bullets or is_nested):
            return None
    if len(items) < (2 if has_bullets else 3):
        return None
    steps = [(gaps(a, b), a, b) for a, b in pairwise(items)]
    reach = rendered.scale * _WIDEST_ROW_GAP
    if all(
        across < 0 and centre(b)[1] > bottom(a) and down <= reach for (across, down), a, b in steps
    ):
        return Component(Look.LIST, union(items), element)
    reach = rendered.scale * _WIDEST_LINK_GAP
    if linked > len(items) / 2 and all(
        down < 0 and across <= reach for (across, down), _, _ in steps
    ):
        return Component(Look.NAVIGATION, union(items), element)
    return None


def _in_flow(rendered: RenderedPage, item: Element) -> list[Element]:
    """Its parts, without a submenu that hangs from it."""
    parts = rendered.parts(item)
    for part in parts[1:]:
        if part.style.position in {"absolute", "fixed"} and len(rendered.lines_in(part)) > 1:
            parts = [kept for kept in parts if not rendered.contains(part, kept)]
    return parts


def _forms(rendered: RenderedPage, components: list[Component]) -> Iterator[Component]:
    """Fields that lie together, with their captions and buttons. A `form` tag may hold the page."""

    def is_near(a: Box, b: Box, reach: tuple[int, int]) -> bool:
        return all(
            gap <= most * rendered.scale for gap, most in zip(gaps(a, b), reach, strict=True)
        )

    by_form: dict[int | None, list[list[Component]]] = defaultdict(list)
    for field in (component for component in components if component.look in _FIELDS):
        tags = (e.id for e in rendered.ancestors(field.element) if e.category is Category.FORM)
        clusters = by_form[next(tags, None)]
        near = [c for c in clusters if any(is_near(field.box, t.box, _FIELD_GAPS) for t in c)]
        clusters[:] = [c for c in clusters if not any(c is other for other in near)]
        clusters.append([*(component for cluster in near for component in cluster), field])
    reaches = {Look.TEXT: _CAPTION_GAPS, Look.BUTTON: _BUTTON_GAPS}
    for fields in (cluster for clusters in by_form.values() for cluster in clusters):
        if sum(field.look in _ENTRIES for field in fields) >= 2:
            whole = union(field.box for field in fields)
            beside = [
                t.box
                for t in components
                if t.look in reaches and is_near(t.box, whole, reaches[t.look])
            ]
            yield Component(Look.FORM, union([whole, *beside]), fields[0].element)
