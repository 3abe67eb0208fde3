"""Whether a control shows anything to click on, and where."""

from pagetruth.records.geometry import area, centre, holds
from pagetruth.records.record import Element
from pagetruth.screens.visual.glyphs import has_missing_glyph
from pagetruth.screens.visual.page import RenderedPage, box_of


def click_on_ink(rendered: RenderedPage, control: Element) -> tuple[float, float] | None:
    """None if it is blank. A record's own point may lie beside the words of a wide link."""
    if not (control.click and control.visible_box):
        return None
    content = rendered.lines_in(control) + rendered.pictures_in(control)
    inked = [box for box in content if rendered.has_ink(box)]
    if inked and all(rendered.check(has_missing_glyph, box) for box in inked):
        return None
    if any(holds(box, control.click) for box in inked) or rendered.edges(control) >= 3:
        return control.click
    if not content:  # a field, or an icon drawn with borders
        is_seen = rendered.edges(control) > 0 or (
            control.tag != "a" and rendered.has_ink(box_of(control))
        )
        return control.click if is_seen or rendered.ink_of(control) else None
    others = [box_of(part) for part in rendered.parts(control)[1:] if part.role]
    free = [box for box in inked if not any(holds(other, centre(box)) for other in others)]
    if not free:
        return control.click if inked else None
    x, y = centre(max(free, key=area))
    return round(x), round(y)
