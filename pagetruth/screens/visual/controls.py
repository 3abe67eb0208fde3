"""What a control looks like. A link in a frame is a button, and a bare button is a link."""

import re
from collections.abc import Iterator
from itertools import islice

from pagetruth.records.geometry import area, centre, gaps, holds, joined_lines, share_within, union
from pagetruth.records.labels import Category
from pagetruth.records.record import Box, Element, is_box_doubtful
from pagetruth.screens.visual.page import (
    LARGEST_ICON,
    Component,
    Look,
    RenderedPage,
    box_of,
    has_words,
    is_picture,
    role_of,
    rows_of,
)
from pagetruth.screens.visual.tabs import is_marked_as_tab, tab_of

# In CSS pixels.
_BUTTON_HEIGHTS, _LEAST_PADDING = (16, 84), 8
_MARK_SIDES = (8, 40)
_TALLEST_TRACK = 40
_FIELDS = {Category.TEXT_INPUT: Look.TEXT_INPUT, Category.SELECT: Look.SELECT}
_TOGGLES = {Category.CHECKBOX: Look.CHECKBOX, Category.RADIO: Look.RADIO}
_PROGRESS = re.compile(r"(?i)(^|[\s_-])progress(-?bar)?($|\s)")


def controls_in(rendered: RenderedPage) -> Iterator[Component]:
    """A control that is only text is a `link`. One that is only a picture or a card is skipped."""
    settled: Element | None = None
    for element in rendered.shown:
        if settled and rendered.contains(settled, element):
            continue
        component = None
        if _is_progress_bar(element):
            component = _on_track(rendered, element, Look.PROGRESS_BAR)
        elif element.role and element.tag != "area" and not _is_wrapper(rendered, element):
            component = _control(rendered, element)
        if component:
            settled = element
            yield component


def _is_wrapper(rendered: RenderedPage, control: Element) -> bool:
    """A control that only wraps another, like a menu item around a link, counts once."""
    if control.role == "listbox" and control.tag != "select":  # as carousels call themselves
        return rendered.size(box_of(control))[1] > _BUTTON_HEIGHTS[1]
    inner = [part for part in rendered.parts(control) if part.role and part is not control]
    if not inner or control.tag == "select":
        return False
    if control.tag == "label" and all(part.category in _TOGGLES for part in inner):
        return False
    is_field = any(part.category in _FIELDS or part.category in _TOGGLES for part in inner)
    has_more = len(rendered.lines_in(control)) > len(rendered.lines_in(inner[0]))
    return is_field or has_more or not all(rendered.contains(inner[0], part) for part in inner)


def _control(rendered: RenderedPage, control: Element) -> Component | None:
    if control.role == "slider":
        return _on_track(rendered, control, Look.SLIDER)
    if control.category in _FIELDS:
        return _field(rendered, control, _FIELDS[control.category])
    if control.category in _TOGGLES and (toggle := _toggle(rendered, control)):
        return toggle
    return _pressed(rendered, control)


def _field(rendered: RenderedPage, field: Element, look: Look) -> Component:
    """The frame of a field is often drawn by an element around it."""
    own = box_of(field)
    for element in [field, *islice(rendered.ancestors(field), 3)]:
        box = element.visible_box
        if (
            not box
            or box[3] > own[3] + 36 * rendered.scale
            or box[2] > own[2] + 160 * rendered.scale
        ):
            break
        if rendered.edges(element) >= 3:
            if sum(part.category in _FIELDS for part in rendered.parts(element)) > 1:
                break
            return Component(look, box, field, is_box_doubtful(field))
    is_seen = rendered.edges(field) > 0 or rendered.has_ink(own)
    return Component(look, own, field, is_box_doubtful(field) or not is_seen)


def _toggle(rendered: RenderedPage, toggle: Element) -> Component | None:
    """The mark alone, without its caption."""
    least, most = _MARK_SIDES
    marks, worded = list[Box](), list[Box]()
    for part in rendered.parts(toggle):
        width, height = rendered.size(box_of(part))
        # A mark that touches those above and below it has two edges.
        is_drawn = part.tag == "input" or is_picture(part) or rendered.edges(part) >= 2
        is_small = least <= height <= most and 0.7 <= width / height <= 3
        if is_drawn and is_small:
            (worded if rendered.lines_in(part) else marks).append(box_of(part))
    if not marks:
        return None
    mark = max(marks, key=area)
    # A track may say ON or OFF. Unlike a chip around a checkbox, its knob nearly fills its height.
    tracks = (box for box in worded if holds(box, centre(mark)) and mark[3] >= 0.7 * box[3])
    mark = next(tracks, mark)
    # A switch's knob may be larger than its track, and cover half of it.
    for part in rendered.parts(toggle):
        box, is_filled = box_of(part), part.style.background_color != "rgba(0, 0, 0, 0)"
        is_track = box[3] <= mark[3] and box[2] <= 3 * mark[3] and max(gaps(box, mark)) <= 1
        if is_filled and is_track and not rendered.lines_in(part):
            mark = union([mark, box])
    assert toggle.category
    look = Look.SWITCH if mark[2] >= 1.5 * mark[3] else _TOGGLES[toggle.category]
    return Component(look, mark, toggle, is_box_doubtful(toggle))


def _is_progress_bar(element: Element) -> bool:
    is_named = _PROGRESS.search(element.attributes.get("class", "")) and not element.role
    return bool(
        element.tag in {"progress", "meter"} or role_of(element) == "progressbar" or is_named
    )


def _on_track(rendered: RenderedPage, element: Element, look: Look) -> Component | None:
    """Markup names the filled part or the thumb as often as the whole."""
    box = box_of(element)
    if element.tag not in {"input", "progress", "meter"}:
        for above in islice(rendered.ancestors(element), 3 if look is Look.SLIDER else 1):
            outer = above.visible_box
            if not outer or outer[3] > box[3] + 2 * rendered.scale:
                continue
            words = set(rendered.lines_in(above)) - set(rendered.lines_in(element))
            if not any(share_within(line, outer) > 0.5 for line in words):  # its caption
                box = union([box, outer]) if look is Look.SLIDER or rendered.edges(above) else box
    width, height = rendered.size(box)
    is_bar = height <= _TALLEST_TRACK and width >= 3 * height
    if look is Look.PROGRESS_BAR and not (
        is_bar and any(map(rendered.edges, rendered.parts(element)))
    ):
        return None
    return Component(look, box, element, is_box_doubtful(element) or not is_bar)


def _pressed(rendered: RenderedPage, control: Element) -> Component | None:
    lines, pictures = joined_lines(rendered.lines_in(control)), rendered.pictures_in(control)
    is_doubtful = rendered.is_doubtful(control)
    if control.tag == "input" and not pictures:  # its words have no boxes
        is_plain = rendered.edges(control) >= 3 or control.attributes.get("type") == "file"
        return Component(Look.BUTTON, box_of(control), control, is_doubtful or not is_plain)
    frame = _frame(rendered, control, lines, pictures)
    if is_marked_as_tab(rendered, control) and 0 < len(rows_of(lines)) <= 2:
        look = Look.BUTTON if frame else Look.LINK
        return tab_of(rendered, Component(look, frame or union(lines), control, is_doubtful))
    is_select = control.attributes.get("aria-haspopup") == "listbox"
    if frame:
        return Component(Look.SELECT if is_select else Look.BUTTON, frame, control, is_doubtful)
    if is_select and lines and rendered.edges(control):  # its words are at one side
        return _field(rendered, control, Look.SELECT)
    if lines:
        fonts = {part.style.font_size for part in rendered.parts(control) if has_words(part)}
        is_card = len(lines) > 4 or (len(rows_of(lines)) > 1 and len(fonts) > 1)
        return None if is_card else Component(Look.LINK, union(lines), control, is_doubtful)
    ink = None if pictures else rendered.ink_of(control)
    if ink and max(rendered.size(ink)) <= LARGEST_ICON:  # drawn with borders, like three bars
        return Component(Look.ICON, ink, control, is_doubtful)
    return None


def _frame(
    rendered: RenderedPage, control: Element, lines: list[Box], pictures: list[Box]
) -> Box | None:
    """The outline that makes it look like a button."""
    if len(lines) > 2 or any(
        max(rendered.size(box)) > LARGEST_ICON for box in pictures if not lines
    ):
        return None
    candidates = rendered.parts(control)
    content = union(lines + pictures) if lines or pictures else None
    parent = rendered.parent(control)
    if (
        content
        and parent
        and parent.visible_box
        and parent.tag not in {"td", "th"}
        and parent.visible_box[2] <= content[2] + 80 * rendered.scale
        and len(rendered.parts(parent)) == len(candidates) + 1
        and not parent.lines
    ):
        candidates.append(parent)
    frames = [
        box_of(part)
        for part in candidates
        if part.tag not in {"code", "kbd", "mark"}
        and _fits(rendered, part, content, bool(lines))
        and rendered.edges(part) >= 3
    ]
    return max(frames, key=area, default=None)


def _fits(rendered: RenderedPage, part: Element, content: Box | None, has_text: bool) -> bool:
    """A button has room around its content, which is near its middle. A menu's row has not."""
    width, height = rendered.size(frame := box_of(part))
    if not _BUTTON_HEIGHTS[0] <= height <= _BUTTON_HEIGHTS[1]:
        return False
    if content is None:
        return _BUTTON_HEIGHTS[0] + _LEAST_PADDING <= width <= _BUTTON_HEIGHTS[1]
    off_centre = abs(centre(frame)[0] - centre(content)[0]) / rendered.scale
    room = width - content[2] / rendered.scale
    is_roomy = room >= (_LEAST_PADDING if has_text else _LEAST_PADDING / 2)
    sends_form = part.tag == "button" and part.attributes.get("type") == "submit"
    is_placed = sends_form or off_centre <= max(16, width / 12)
    return share_within(content, frame) > 0.85 and is_roomy and is_placed
