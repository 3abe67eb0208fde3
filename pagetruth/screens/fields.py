"""The words by which a field or a dropdown is known."""

import re
from itertools import islice

from pagetruth.records.geometry import gaps, share_within, union
from pagetruth.records.record import Box, Element
from pagetruth.screens.text import ScreenText, plain, quotable
from pagetruth.screens.visual import Look, RenderedPage
from pagetruth.screens.visual.page import box_of, font_size, has_words, is_picture, role_of

# In CSS pixels.
_CAPTION_REACH = (260, 40)
_CARET = re.compile(r"(?i)caret|(chevron|triangle|angle|arrow).?(drop.?)?down|dropdown|popupIndic")
_DROPDOWN = re.compile(r"(?i)drop-?down(?!-(item|menu|link|content))|autocomplete")


def is_dropdown(rendered: RenderedPage, control: Element, face: list[Element]) -> bool:
    """Whether it opens a list of choices. A field to type in must show so with an arrow."""
    given = control.attributes
    if control.tag in {"input", "textarea"}:
        near = rendered.parts(rendered.parent(control) or control)
        return control.role == "combobox" and (_has_caret(near) or any(map(is_arrow, near)))
    toggles = {given.get("data-toggle"), given.get("data-bs-toggle")}
    if control.role == "combobox" or "dropdown" in toggles:
        return True
    if given.get("aria-haspopup") in {"true", "menu", "listbox"} or given.get("role") == "menu":
        return control.role in {"button", "link"}
    lineage = [control, *islice(rendered.ancestors(control), 1)]
    is_named = any(_DROPDOWN.search(e.attributes.get("class", "")) for e in lineage)
    return is_named and control.role in {"button", "link"} and _has_caret(face[1:])


def field_label(
    text: ScreenText, look: Look, field: Element, face: list[Element], box: Box
) -> tuple[str, str]:
    """Its words, and where they are."""
    if caption := _caption(text, field, face, box):
        return caption, "caption"
    if look is Look.SELECT and any(map(has_words, face)):
        return text.label_of(face), "words"
    if look not in {Look.SELECT, Look.TEXT_INPUT}:
        return "", "caption"
    # A placeholder may be transparent, with other words in its place.
    if over := [e for e in text.written if share_within(e.lines[0], box_of(field)) > 0.5]:
        is_own = len(over) == 1 and over[0] in text.lasting and field.tag == "input"
        return text.label_of(over) if is_own else "", "words"
    value = field.state.value if field.state else ""
    shown = quotable(value or field.attributes.get("placeholder", ""))
    return shown if _shows_whole(text, field, shown) else "", "value" if value else "placeholder"


def is_arrow(part: Element) -> bool:
    """Whether it is a button that, beside a field, opens the field's list."""
    opens = "aria-expanded" in part.attributes or _CARET.search(part.attributes.get("class", ""))
    return bool(part.role == "button" and opens and not part.lines)


def _has_caret(parts: list[Element]) -> bool:
    return any(
        _CARET.search(part.attributes.get("class", "") + part.attributes.get("href", ""))
        and (is_picture(part) or not part.lines)
        for part in parts
    )


def _caption(text: ScreenText, field: Element, face: list[Element], box: Box) -> str:
    name, own = plain(field.name or ""), plain("".join(part.text for part in face))
    # The name of a dropdown may end with its value.
    names = {name, name.removesuffix(own)} - {""}
    # A field in an open menu may bear the name of the dropdown, whose words are no caption.
    menus = (e for e in text.rendered.ancestors(field) if role_of(e) in {"menu", "listbox"})
    menu = next(menus, None)
    for element in text.lasting if names else []:
        is_near = not menu or text.rendered.contains(menu, element)
        if is_near and plain(element.text) in names and not text.rendered.contains(field, element):
            apart = zip(gaps(union(element.lines), box), _CAPTION_REACH, strict=True)
            lineage = [element, *islice(text.rendered.ancestors(element), 2)]
            is_other = any(e.role and not text.rendered.contains(e, field) for e in lineage)
            if all(gap <= most * text.rendered.scale for gap, most in apart) and not (
                is_other and plain(element.text) == own
            ):
                return text.label_of([element]).strip("*:： ")
    return ""


def _shows_whole(text: ScreenText, field: Element, words: str) -> bool:
    """A field's own words have no boxes, so their width is estimated."""
    (x, y, width, height), scale = box_of(field), text.rendered.scale
    font = font_size(field) * scale
    letter, margins = (0.5, 1) if field.tag == "select" else (0.6, 2)
    inside = (x + width * 0.03 + 6, y + 5, width * 0.6, min(height, 44 * scale) - 10)
    return (
        field.attributes.get("type", "text") in {"text", "search", "email", "password", "url"}
        and len(words) * font * letter <= width - margins * font
        and text.rendered.has_ink(inside)
    )
