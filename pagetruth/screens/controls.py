"""The controls of one image, each with the words or the picture that it is known by."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import permutations

from pagetruth.records.geometry import centre, holds, share_within, union
from pagetruth.records.record import Box, Element, is_box_doubtful
from pagetruth.screens.fields import field_label, is_arrow, is_dropdown
from pagetruth.screens.icons import PICTURES, icon_name
from pagetruth.screens.intents import intent_of
from pagetruth.screens.text import ScreenText, plain, quotable
from pagetruth.screens.visual import Component, Look, RenderedPage
from pagetruth.screens.visual.clicks import click_on_ink
from pagetruth.screens.visual.glyphs import look_alike, thumbnail
from pagetruth.screens.visual.page import box_of, font_size, has_words, is_picture, rows_of

PRESSED = {Look.BUTTON, Look.LINK, Look.TAB}
TOGGLES = {Look.CHECKBOX, Look.RADIO, Look.SWITCH}
_FIELDS = {Look.TEXT_INPUT, Look.SELECT, Look.SLIDER}
_OPTIONS = {"option", "menuitem", "menuitemcheckbox", "menuitemradio"}
_PRESSED_ROLES = {"button", "link", "tab", "treeitem", "switch", *_OPTIONS}
# In CSS pixels.
_LEAST_SIDE, _LARGEST_PICTURE, _TALLEST_OPTION, _NARROWEST_FIELD = 8, 72, 100, 48


@dataclass(frozen=True)
class Control:
    look: Look
    """`menu` stands for one option of a menu or a list, and `select` for any dropdown."""
    element: Element
    box: Box
    label: str = ""
    """The words in it or beside it, what it does, or an icon's name."""
    source: str = "words"
    """Of the label: `words`, `opening`, `caption`, `placeholder`, `value`, `intent` or `icon`.
    `arrow` has the label of the dropdown that it opens."""
    click: tuple[float, float] | None = None
    """None if it cannot be a target."""
    picture: str = ""
    """The name of its icon, if it has no words."""
    shape: str = ""
    """What draws its icon, which is the same in any colour."""
    twins: tuple[int, ...] = ()
    """The ids of the controls that show the same picture and do something else."""


def controls_on(text: ScreenText, components: list[Component]) -> list[Control]:
    rendered, finder = text.rendered, _Finder(text, components)
    found, settled = [], set[int]()
    for element in rendered.shown:
        if element.role and element.id not in settled and element.tag != "area":
            face = _face(rendered, element) if share_within(box_of(element), text.window) else []
            if face and (control := finder.control(element, face)):
                found.append(control)
                settled |= {part.id for part in face}
    return [_as_arrow(rendered, control, found) for control in _with_twins(rendered, found)]


def is_list_box(element: Element) -> bool:
    """A select that is shown as a list, and so is no dropdown."""
    return element.tag == "select" and element.role == "listbox"


class _Finder:
    def __init__(self, text: ScreenText, components: list[Component]) -> None:
        self._text, self._rendered = text, text.rendered
        self._menus = [c.element for c in components if c.look is Look.MENU]
        self._components: dict[int, list[Component]] = defaultdict(list)
        for component in components:
            if component.look in PRESSED | TOGGLES | _FIELDS:
                self._components[component.element.id].append(component)
        self._said = {plain(element.text) for element in text.lasting}

    def control(self, element: Element, face: list[Element]) -> Control | None:
        own = self._components[element.id]
        if not (control := self._described(element, face, own[0] if own else None)):
            return None
        is_doubtful = any(c.is_doubtful for c in own) or any(map(is_box_doubtful, face))
        click = None if is_doubtful or len(own) > 1 else self._click(control)
        return replace(control, click=click)

    def _described(
        self, element: Element, face: list[Element], seen: Component | None
    ) -> Control | None:
        text, rendered = self._text, self._rendered
        lines = [line for part in face if has_words(part) for line in part.lines]
        has_inner = any(part.role for part in face[1:])
        if element.role == "listbox" and (has_inner or is_list_box(element)):
            return None
        if seen and seen.look in TOGGLES and lines:
            return Control(seen.look, element, seen.box, text.label_of(face), "caption")
        if self._is_option(element, face):
            return self._worded(Look.MENU, element, face, box_of(element))
        has_choice = element.role == "combobox" or lines
        is_one = seen or not has_inner or len(rows_of(lines)) == 1
        if has_choice and is_one and is_dropdown(rendered, element, face):
            box = seen.box if seen and seen.look is not Look.LINK else box_of(element)
            icon = self._icon(element, face, seen) if lines else None
            label = field_label(text, Look.SELECT, element, _without_badges(face), box)
            return icon or Control(Look.SELECT, element, box, *label)
        if seen and seen.look not in PRESSED:
            label = field_label(text, seen.look, element, face, seen.box)
            return Control(seen.look, element, seen.box, *label)
        is_pressed = element.role in _PRESSED_ROLES or (seen and seen.look is Look.BUTTON)
        if not is_pressed and (lines or element.tag == "input"):
            return None  # a checkbox whose mark was not found
        if has_inner and not seen and not _only_wraps(face):
            return None
        if seen and element.tag == "input":
            return Control(
                seen.look, element, seen.box, quotable(element.attributes.get("value", ""))
            )
        if (icon := self._icon(element, face, seen)) or not lines:
            return icon
        if seen:
            return self._worded(seen.look, element, face, seen.box)
        # A heading or a card that can be pressed.
        if element.tag == "button":
            return self._worded(Look.BUTTON, element, face, box_of(element))
        return self._worded(Look.LINK, element, face, union(lines)) if element.tag == "a" else None

    def _is_option(self, element: Element, face: list[Element]) -> bool:
        is_listed = element.role in _OPTIONS or (
            element.role in {"link", "button"}
            and any(self._rendered.contains(menu, element) for menu in self._menus)
            and not any(menu is element for menu in self._menus)
        )
        return (
            is_listed
            and (
                element.tag == "option" or any(plain(part.text) for part in face if has_words(part))
            )
            and self._rendered.size(box_of(element))[1] <= _TALLEST_OPTION
            and sum(bool(part.role) for part in face) <= 2
        )

    def _worded(self, look: Look, element: Element, face: list[Element], box: Box) -> Control:
        if element.tag == "option" and not any(map(has_words, face)):  # its words have no boxes
            fits = len(element.text) * font_size(element) * 0.45 <= self._rendered.size(box)[0]
            return Control(look, element, box, quotable(element.text) if fits else "")
        if label := self._text.label_of(_without_badges(face)):
            if label.isdigit() and any(map(is_picture, face)):  # a count does not say what it is
                return Control(look, element, box)
            return Control(look, element, box, label)
        return Control(look, element, box, self._text.opening_of(face), "opening")

    def _icon(
        self, element: Element, face: list[Element], seen: Component | None
    ) -> Control | None:
        """A control with no words, or with only a sign or a count that its name explains."""
        rendered, written = self._rendered, list(filter(has_words, face))
        pictures = [box_of(part) for part in face if is_picture(part)]
        words, intent = plain("".join(part.text for part in written)), intent_of(element, face)
        is_anchor = re.match(r"#[^/!]", element.attributes.get("href", ""))
        if is_anchor and plain(intent) in self._said:
            intent = ""  # it names the section that it belongs to
        is_sign = bool(pictures) if words.isdigit() else len(words) <= 2 and words.isascii()
        if written and not (is_sign and intent and (not words or words not in plain(intent))):
            return None
        if not (written or pictures) and element.visible_fraction < 1:
            return None  # what is left of a control whose words are covered
        drawn = pictures + [line for part in written for line in part.lines]
        ink = union(drawn) if drawn else rendered.ink_of(element)
        if not (box := seen.box if seen and seen.look is not Look.LINK else ink):
            return None
        picture = icon_name(rendered, element, face) or ""
        is_large = max(rendered.size(union(drawn or [box]))) > _LARGEST_PICTURE
        is_unsure = any(part.uncertain for part in face if not has_words(part))
        if is_unsure or (is_large and picture not in PICTURES):
            return None
        if intent and picture != "logo":
            return Control(Look.ICON, element, box, intent, "intent", picture=picture)
        return Control(Look.ICON, element, box, picture, "icon", picture=picture)

    def _click(self, control: Control) -> tuple[float, float] | None:
        rendered, element, box = self._rendered, control.element, control.box
        click = click_on_ink(rendered, element)
        if click and not holds(box, click):
            is_over = share_within(box, box_of(element)) > 0.9
            click = centre(box) if is_over else element.click
        is_field = control.look in _FIELDS and control.source != "words"
        is_fit = (
            self._text.is_whole(box)
            and element.visible_fraction > 0.9
            and min(rendered.size(box)) >= _LEAST_SIDE
            and (not is_field or box[2] >= 1.5 * min(box[3], 40 * rendered.scale))
            and (not is_field or control.label or rendered.size(box)[0] >= _NARROWEST_FIELD)
        )
        return click if is_fit and click and holds(box, click) else None


def _face(rendered: RenderedPage, control: Element) -> list[Element]:
    """Its parts, without a menu or a tooltip that hangs from it."""
    face = rendered.parts(control)
    for part in face[1:]:
        is_placed = part.style.position in {"absolute", "fixed"} or part.attributes.get("role") in {
            "menu",
            "group",
        }
        is_outside = share_within(box_of(part), box_of(control)) < 0.1
        if is_placed and (is_outside or "role" in part.attributes) and rendered.lines_in(part):
            face = [kept for kept in face if not rendered.contains(part, kept)]
    return face


def _without_badges(face: list[Element]) -> list[Element]:
    """A count in a corner is not read as one of the words."""
    placed = {p.id for p in face if p.style.position == "absolute"}
    kept = [p for p in face if not (p.text.isdigit() and {p.id, p.parent} & placed)]
    return kept if any(map(has_words, kept)) else face


def _only_wraps(face: list[Element]) -> bool:
    """Whether it holds one control and no words besides, like a menu item around a link."""
    return sum(bool(part.role) for part in face) == 2 and not any(map(has_words, face))


def _as_arrow(rendered: RenderedPage, icon: Control, controls: list[Control]) -> Control:
    """A dropdown's arrow is named "Open" or the like, and is better known by its dropdown."""
    if icon.look is Look.ICON and is_arrow(icon.element):
        for field in controls:
            is_typed = field.look is Look.SELECT and field.element.tag == "input"
            frame = rendered.parent(field.element) if is_typed and field.label else None
            if frame and rendered.contains(frame, icon.element):
                return replace(icon, label=field.label, source="arrow", picture="")
    return icon


def _with_twins(rendered: RenderedPage, controls: list[Control]) -> list[Control]:
    """Of two icons that look alike and are named differently, one name does not fit its picture."""
    icons = [c for c in controls if c.look is Look.ICON and rendered.pixels_in(c.box).size]
    small = {c.element.id: thumbnail(rendered.pixels_in(c.box)) for c in icons}
    shapes = {c.element.id: _shape(rendered, c.element) for c in icons}
    twins, misnamed = defaultdict(list), set()
    for icon, other in permutations(icons, 2):
        own, its = icon.element.id, other.element.id
        if (icon.label, icon.picture) == (other.label, other.picture):
            continue
        is_same_size = all(abs(icon.box[n] - other.box[n]) <= 2 for n in (2, 3))
        is_alike = is_same_size and look_alike(small[own], small[its])
        if is_alike and icon.picture != other.picture:
            misnamed.add(own)
        if icon.label != other.label and (is_alike or (shapes[own] and shapes[own] == shapes[its])):
            twins[own].append(its)

    def checked(control: Control) -> Control:
        own = control.element.id
        control = replace(control, shape=shapes[own], twins=tuple(twins[own]))
        if own not in misnamed:
            return control
        return replace(control, picture="", label=control.label * (control.source == "intent"))

    return [checked(c) if c.element.id in shapes else c for c in controls]


def _shape(rendered: RenderedPage, icon: Element) -> str:
    sources = ("d", "href", "xlink:href", "src")
    parts = rendered.parts(icon)[1:]
    return "".join(part.attributes.get(n, "") for part in parts for n in sources if part.tag != "a")
