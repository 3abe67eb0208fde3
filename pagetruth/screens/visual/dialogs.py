"""Dialogs: by their role, or as a panel in front of the page and in the middle of the screen."""

import re
from collections.abc import Iterator

from pagetruth.records.geometry import area, bottom, centre, share_within, union
from pagetruth.records.labels import Category, Hidden
from pagetruth.records.record import Box, Element
from pagetruth.screens.visual.page import Component, Look, RenderedPage, box_of, has_words, role_of

_ALPHA = re.compile(r"(?:rgba\(.*,|/) ([\d.]+)\)")
_MOST_HIDDEN = 0.25
# In CSS pixels.
_LEAST_WIDTH, _LEAST_HEIGHT = 160, 80
# As shares of the screen's width and height.
_OFF_CENTRE = (0.03, 0.2)


def dialogs_in(rendered: RenderedPage) -> list[Component]:
    found: list[Component] = []
    for dialog in [*_marked(rendered), *_unmarked(rendered)]:
        is_known = any(
            rendered.contains(other.element, dialog.element)
            or rendered.contains(dialog.element, other.element)
            for other in found
            if max(share_within(dialog.box, other.box), share_within(other.box, dialog.box)) > 0.9
        )
        if not is_known:
            found.append(dialog)
    return found


def is_behind(rendered: RenderedPage, component: Component, dialog: Component) -> bool:
    """What shows on both sides of a dialog has a box right across it."""
    element = component.element
    is_own = rendered.contains(dialog.element, element) or component is dialog
    is_covered = element.visible_fraction < 1 and not is_own
    return is_covered and share_within(component.box, dialog.box) > _MOST_HIDDEN


def _marked(rendered: RenderedPage) -> Iterator[Component]:
    """The role is often on a layer that fills the screen, or has no size, with the panel inside."""
    for element in rendered.record.elements:
        if element.category is Category.DIALOG and (lines := rendered.lines_in(element)):
            words, boxes = union(lines), map(box_of, rendered.parts(element))
            around = (box for box in boxes if share_within(words, box) > 0.8)
            if panels := [box for box in around if rendered.edges_around(box) >= 3]:
                yield Component(Look.DIALOG, max(panels, key=area), element)


def _unmarked(rendered: RenderedPage) -> Iterator[Component]:
    viewport = rendered.record.viewport
    screen = (0, 0, viewport.width * rendered.scale, viewport.height * rendered.scale)
    is_dimmed = any(_is_backdrop(rendered, element, screen) for element in rendered.shown)
    places = {"fixed", "absolute"} if is_dimmed else {"fixed"}
    for panel in rendered.shown:
        box = box_of(panel)
        width, height = rendered.size(box)
        across, down = (abs(centre(box)[n] - centre(screen)[n]) / screen[n + 2] for n in (0, 1))
        if width < _LEAST_WIDTH or height < _LEAST_HEIGHT or across > _OFF_CENTRE[0]:
            continue
        is_placed = 0 < box[1] < bottom(screen) and (is_dimmed or down <= _OFF_CENTRE[1])
        lineage = [panel, *rendered.ancestors(panel)]
        layer = next((e for e in lineage if e.style.position in places), None)
        if not (is_placed and layer and rendered.edges_around(box) >= 3):
            continue
        # What lies behind a backdrop cannot be clicked.
        is_usable = any(part.click for part in rendered.parts(panel))
        is_menu = any(role_of(e) in {"menu", "listbox"} for e in lineage + rendered.children(panel))
        if is_usable and not is_menu and _is_in_front(rendered, panel, layer, is_dimmed):
            yield Component(Look.DIALOG, box, panel)


def _is_backdrop(rendered: RenderedPage, element: Element, screen: Box) -> bool:
    style = element.style
    if style.position not in {"fixed", "absolute"} or share_within(screen, box_of(element)) < 0.9:
        return False
    if not any(e.style.position == "fixed" for e in [element, *rendered.ancestors(element)]):
        return False  # a tint over a picture
    alpha = _ALPHA.search(style.background_color)
    return 0.05 <= float(alpha[1] if alpha else 1) * float(style.opacity) < 1


def _is_in_front(rendered: RenderedPage, panel: Element, layer: Element, is_dimmed: bool) -> bool:
    """A card in an application's fixed frame has no page behind it."""
    lines, box = rendered.lines_in(layer), box_of(panel)
    if not lines or share_within(union(lines), box) <= 0.8:
        return False
    behind = [e for e in rendered.record.elements if not rendered.contains(layer, e)]
    if is_dimmed:
        return any(has_words(e) or e.hidden is Hidden.COVERED for e in behind)
    return any(
        e.text and e.box and e.visible_fraction < 1 and share_within(e.box, box) > 0 for e in behind
    )
