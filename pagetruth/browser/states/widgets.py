"""Naming what an action has opened, by its role if it has one, and else by its look."""

import re

from pagetruth.browser.states.changes import changes_between, new_elements
from pagetruth.browser.states.screens import Screen
from pagetruth.browser.states.targets import Opener
from pagetruth.records.labels import Category
from pagetruth.records.record import Element
from pagetruth.records.states import StateKind, Widget

_DAYS = {str(day) for day in range(1, 29)}
_BY_ROLE = {"tooltip": Widget.TOOLTIP, "listbox": Widget.SELECT, "tabpanel": Widget.TAB}
_WAITING = re.compile(
    r"spinner|skeleton|\bloading\b|progressbar|\b(alert|error|failed)\b", re.IGNORECASE
)
_COMPLAINT = re.compile(
    r"failed to (fetch|load)|network ?error|could(n.t| not) (be )?load", re.IGNORECASE
)
_LOADING = re.compile(r"loading\W*", re.IGNORECASE)
_FEW_WORDS = 12


def complains(text: str) -> bool:
    """Whether it tells of a request that failed."""
    return bool(_COMPLAINT.search(text))


def awaits_content(before: Screen, after: Screen) -> bool:
    """Whether what opened is empty, complains of the network, or has little but a spinner."""
    new = new_elements(before, after)
    if any(complains(e.text) or _LOADING.fullmatch(e.text) for e in new):
        return True
    words = " ".join(element.text for element in new)
    if not re.search(r"\w", words) and not any(e.category or e.role for e in new):
        return True
    names = (e.attributes.get(name, "") for e in new for name in ("class", "role"))
    return len(words.split()) < _FEW_WORDS and bool(_WAITING.search(" ".join([words, *names])))


def is_only_tip(opener: Opener, before: Screen, after: Screen) -> bool:
    """Whether a click has opened nothing but the tooltip that the pointer brings anyway."""
    if before.widget is Widget.TOOLTIP and not changes_between(before, after).appeared:
        return True
    return opener.hovers and after.widget is Widget.TOOLTIP


def widget_of(opener: Opener, before: Screen, after: Screen) -> Widget:
    record, changes = after.capture.record, changes_between(before, after)
    new = [record.elements[n] for n in changes.appeared]
    if len(_DAYS & {element.text for element in new}) > 20:
        return Widget.DATE_PICKER
    roles = {element.attributes.get("role", element.tag) for element in new}
    controls = sum(element.role is not None for element in new)
    if controls > 1 and opener.presses and after.kind is StateKind.OPEN:
        roles.discard("tooltip")  # a library for tooltips has drawn a menu
    if after.kind is StateKind.HOVER and ("tooltip" in roles or not controls):
        return Widget.TOOLTIP
    if opener.guess in {Widget.TAB, Widget.SELECT} and opener.odds > 1:
        return opener.guess
    if not _floats(new, record.elements):
        if opener.guess in {Widget.MENU, Widget.TAB}:
            return opener.guess
        was_replaced = any(
            _is_overlaid(before.capture.record.elements[n], new) for n in changes.went
        )
        is_tab = was_replaced and opener.guess is not Widget.ACCORDION
        return Widget.TAB if is_tab else Widget.ACCORDION
    if by_role := next((widget for role, widget in _BY_ROLE.items() if role in roles), None):
        return by_role
    if after.kind is StateKind.HOVER:
        return Widget.MENU if controls > 1 else Widget.POPOVER
    return _by_shape(opener, new, roles, record.screenshot.width, record.screenshot.height)


def overhang(before: Screen, after: Screen) -> float:
    """How far a layer that appeared reaches below the screen, in CSS pixels."""
    height = after.capture.record.screenshot.height
    layers = (e for e in new_elements(before, after) if e.style.position == "absolute")
    bottoms = (e.box[1] + e.box[3] for e in layers if e.box and e.box[3] < height)
    return max(0, max(bottoms, default=0) - height) / after.scale


def _by_shape(
    opener: Opener, new: list[Element], roles: set[str], width: int, height: int
) -> Widget:
    boxes = [element.visible_box for element in new if element.visible_box]
    links = sum(element.role in {"link", "menuitem"} for element in new)
    tall = [(x, w) for x, _, w, h in boxes if h >= height * 0.8]
    is_at_side = any(w < width * 0.95 and min(x, width - x - w) < 2 and w > 100 for x, w in tall)
    is_full = any(w >= width * 0.95 for _, w in tall)
    if is_at_side or (is_full and opener.guess is Widget.MENU and links > 1 and width < height):
        return Widget.DRAWER
    if is_full and sum(element.role == "textbox" for element in new) > 1:
        return Widget.DIALOG  # a form, whatever links and dropdowns it has
    if "menu" in roles or (opener.guess is Widget.MENU and links > (3 if is_full else 1)):
        return Widget.MENU
    if is_full or (opener.guess is not Widget.POPOVER and roles & {"dialog", "alertdialog"}):
        return Widget.DIALOG
    if opener.guess is Widget.SELECT:
        return Widget.SELECT
    is_list = links > 1 or any(element.category is Category.LIST for element in new)
    return Widget.MENU if is_list or opener.guess is Widget.MENU else Widget.POPOVER


def _floats(new: list[Element], elements: list[Element]) -> bool:
    """Whether most of what appeared lies in a layer that appeared with it."""
    ids, floating = {element.id for element in new}, set[int | None]()
    for element in elements:
        is_layer = element.style.position in {"absolute", "fixed"}
        if element.parent in floating or (is_layer and (element.id in ids or element.hidden)):
            floating.add(element.id)
    return len(ids & floating) * 2 > len(ids)


def _is_overlaid(gone: Element, new: list[Element]) -> bool:
    """Whether a new element starts where this one did, as with tabs but not accordions."""
    x, y, *_ = gone.visible_box or (0, 0)
    corners = (element.visible_box[:2] for element in new if element.visible_box)
    return any(abs(x - left) + abs(y - top) < 4 for left, top in corners)
