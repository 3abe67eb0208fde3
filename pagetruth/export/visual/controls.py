"""What a control looks like. A link in a frame is a button, and a bare button is a link."""

import re
from collections.abc import Iterator
from itertools import islice

from pagetruth.export.visual.scene import (
    LARGEST_ICON,
    Look,
    Scene,
    Thing,
    box_of,
    has_words,
    is_picture,
    role_of,
)
from pagetruth.records.geometry import area, centre, joined_lines, share_within, union
from pagetruth.records.labels import Category
from pagetruth.records.record import Box, Element, is_box_doubtful

# In CSS pixels.
_BUTTON_HEIGHTS, _LEAST_PADDING = (16, 84), 8
_MARK_SIDES = (8, 40)
_TALLEST_TRACK = 40
_FIELDS = {Category.TEXT_INPUT: Look.TEXT_INPUT, Category.SELECT: Look.SELECT}
_TOGGLES = {Category.CHECKBOX: Look.CHECKBOX, Category.RADIO: Look.RADIO}
_PROGRESS = re.compile(r"(?i)(^|[\s_-])progress(-?bar)?($|\s)")


def controls_in(scene: Scene) -> Iterator[Thing]:
    """Bare words come as one `link`, and a control that is a mere picture or a card not at all."""
    settled: Element | None = None
    for element in scene.shown:
        if settled and scene.contains(settled, element):
            continue
        thing = None
        if _is_progress_bar(element):
            thing = _on_track(scene, element, Look.PROGRESS_BAR)
        elif element.role and element.tag != "area" and not _is_wrapper(scene, element):
            thing = _control(scene, element)
        if thing:
            settled = element
            yield thing


def _is_wrapper(scene: Scene, control: Element) -> bool:
    """One that is nothing but another, as a menu item around a link, counts once."""
    if control.role == "listbox" and control.tag != "select":  # as carousels call themselves
        return scene.size(box_of(control))[1] > _BUTTON_HEIGHTS[1]
    inner = [part for part in scene.parts(control) if part.role and part is not control]
    if not inner or control.tag == "select":
        return False
    if control.tag == "label" and all(part.category in _TOGGLES for part in inner):
        return False
    is_field = any(part.category in _FIELDS or part.category in _TOGGLES for part in inner)
    has_more = len(scene.lines_in(control)) > len(scene.lines_in(inner[0]))
    return is_field or has_more or not all(scene.contains(inner[0], part) for part in inner)


def _control(scene: Scene, control: Element) -> Thing | None:
    if control.role == "slider":
        return _on_track(scene, control, Look.SLIDER)
    if control.category in _FIELDS:
        return _field(scene, control, _FIELDS[control.category])
    if control.category in _TOGGLES and (toggle := _toggle(scene, control)):
        return toggle
    return _pressed(scene, control)


def _field(scene: Scene, field: Element, look: Look) -> Thing:
    """The frame of a field is often drawn by an element around it."""
    own = box_of(field)
    for element in [field, *islice(scene.ancestors(field), 3)]:
        box = element.visible_box
        if not box or box[3] > own[3] + 36 * scene.scale or box[2] > own[2] + 160 * scene.scale:
            break
        if scene.edges(element) >= 3:
            if sum(part.category in _FIELDS for part in scene.parts(element)) > 1:
                break
            return Thing(look, box, field, is_box_doubtful(field))
    is_seen = scene.edges(field) > 0 or scene.has_ink(own)
    return Thing(look, own, field, is_box_doubtful(field) or not is_seen)


def _toggle(scene: Scene, toggle: Element) -> Thing | None:
    """The mark alone, without its caption."""
    least, most = _MARK_SIDES
    marks = []
    for part in scene.parts(toggle):
        width, height = scene.size(box_of(part))
        is_drawn = part.tag == "input" or is_picture(part) or scene.edges(part) >= 3
        is_small = least <= height <= most and 0.7 <= width / height <= 3
        if is_drawn and is_small and not scene.lines_in(part):
            marks.append(box_of(part))
    if not marks:
        return None
    mark = max(marks, key=area)
    assert toggle.category
    look = Look.SWITCH if mark[2] >= 1.5 * mark[3] else _TOGGLES[toggle.category]
    return Thing(look, mark, toggle, is_box_doubtful(toggle))


def _is_progress_bar(element: Element) -> bool:
    is_named = _PROGRESS.search(element.attributes.get("class", "")) and not element.role
    return bool(
        element.tag in {"progress", "meter"} or role_of(element) == "progressbar" or is_named
    )


def _on_track(scene: Scene, element: Element, look: Look) -> Thing | None:
    """Markup names the filled part or the thumb as often as the whole."""
    box = box_of(element)
    if element.tag not in {"input", "progress", "meter"}:
        for above in islice(scene.ancestors(element), 3 if look is Look.SLIDER else 1):
            outer = above.visible_box
            if outer and outer[3] <= box[3] + 2 * scene.scale and not has_words(above):
                box = union([box, outer]) if look is Look.SLIDER or scene.edges(above) else box
    width, height = scene.size(box)
    is_bar = height <= _TALLEST_TRACK and width >= 3 * height
    if look is Look.PROGRESS_BAR and not (is_bar and any(map(scene.edges, scene.parts(element)))):
        return None
    return Thing(look, box, element, is_box_doubtful(element) or not is_bar)


def _pressed(scene: Scene, control: Element) -> Thing | None:
    lines, pictures = joined_lines(scene.lines_in(control)), scene.pictures_in(control)
    is_doubtful = scene.is_doubtful(control)
    if control.tag == "input" and not pictures:  # its words have no boxes
        is_plain = scene.edges(control) >= 3 or control.attributes.get("type") == "file"
        return Thing(Look.BUTTON, box_of(control), control, is_doubtful or not is_plain)
    is_tab = control.role == "tab" or "tab" in {
        control.attributes.get(name) for name in ("data-toggle", "data-bs-toggle")
    }
    frame = _frame(scene, control, lines, pictures)
    if is_tab and 0 < len(lines) <= 2:
        return Thing(Look.TAB, frame or union(lines), control, is_doubtful)
    if frame:
        is_select = control.attributes.get("aria-haspopup") == "listbox"
        return Thing(Look.SELECT if is_select else Look.BUTTON, frame, control, is_doubtful)
    if lines:
        fonts = {part.style.font_size for part in scene.parts(control) if has_words(part)}
        is_card = len(lines) > 4 or (len(lines) > 1 and len(fonts) > 1)
        return None if is_card else Thing(Look.LINK, union(lines), control, is_doubtful)
    ink = None if pictures else scene.ink_of(control)
    if ink and max(scene.size(ink)) <= LARGEST_ICON:  # drawn with borders, like three bars
        return Thing(Look.ICON, ink, control, is_doubtful)
    return None


def _frame(scene: Scene, control: Element, lines: list[Box], pictures: list[Box]) -> Box | None:
    """The outline that makes it look like a button."""
    if len(lines) > 2 or any(max(scene.size(box)) > LARGEST_ICON for box in pictures if not lines):
        return None
    candidates = scene.parts(control)
    content = union(lines + pictures) if lines or pictures else None
    parent = scene.parent(control)
    if (
        content
        and parent
        and parent.visible_box
        and parent.tag not in {"td", "th"}
        and parent.visible_box[2] <= content[2] + 80 * scene.scale
        and len(scene.parts(parent)) == len(candidates) + 1
        and not parent.lines
    ):
        candidates.append(parent)
    frames = [
        box_of(part)
        for part in candidates
        if part.tag not in {"code", "kbd", "mark"}
        and _fits(scene, box_of(part), content, bool(lines))
        and scene.edges(part) >= 3
    ]
    return max(frames, key=area, default=None)


def _fits(scene: Scene, frame: Box, content: Box | None, has_text: bool) -> bool:
    """A button has room around its content, which is near its middle. A menu's row has not."""
    width, height = scene.size(frame)
    if not _BUTTON_HEIGHTS[0] <= height <= _BUTTON_HEIGHTS[1]:
        return False
    if content is None:
        return _BUTTON_HEIGHTS[0] + _LEAST_PADDING <= width <= _BUTTON_HEIGHTS[1]
    off_centre = abs(centre(frame)[0] - centre(content)[0]) / scene.scale
    room = width - content[2] / scene.scale
    is_roomy = room >= (_LEAST_PADDING if has_text else _LEAST_PADDING / 2)
    return share_within(content, frame) > 0.85 and is_roomy and off_centre <= max(16, width / 12)
