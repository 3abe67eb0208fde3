"""Pressing one control, telling what that brought, and finding a check that means it."""

import random
import re
from typing import NamedTuple

from pagetruth.records.labels import Category
from pagetruth.records.record import Element
from pagetruth.records.trajectories import Condition, TaskKind
from pagetruth.screens.screen import Control, plain
from pagetruth.screens.text import quotable
from pagetruth.screens.visual import Look
from pagetruth.tasks.attempt import FEWEST_STEPS, Attempt, DropError, Dropped
from pagetruth.tasks.checks import SCRIPT, those_holding
from pagetruth.tasks.recipes.walks import addresses
from pagetruth.tasks.recipes.walks.offers import SORT, Choice, Use
from pagetruth.tasks.recipes.walks.wording import Effect, Move
from pagetruth.tasks.view import View

_ORDERS = ("ascending", "descending")
_MARKS = [
    *((name, "true") for name in ("aria-selected", "aria-checked", "aria-expanded")),
    ("open", ""),
    *(("aria-sort", order) for order in _ORDERS),
]
_MENUS = {Look.SELECT, Look.ICON, Look.MENU}
_LINK = re.compile(r"(?!javascript:|#!?$).")
_FEW_TEXTS = 3
_TURNING = 0.4
"""The chance to ask for the order that a second click on a column gives."""


class Outcome(NamedTuple):
    move: Move
    check: list[Condition]
    """Empty if a walk cannot end here."""


async def press(attempt: Attempt, choice: Choice, way: list[Move], rng: random.Random) -> Outcome:
    if choice.offer.may_hover and await _opens_on_hover(attempt, choice.control):
        return Outcome(Move(choice.name, Effect.MENU), [])
    link = choice.offer.url
    if not choice.may_click or (link and not await attempt.environment.may_visit(link)):
        raise DropError(Dropped.NO_TARGET, f"{choice.name.words} may not be clicked")
    before, document, refused = attempt.view, attempt.session.page, attempt.traffic.refused
    selector = await attempt.selector_of(_marked_part(before, choice))
    marks = [Condition("attribute", value, selector, name) for name, value in _MARKS]
    unmet = set(marks) - set(await those_holding(marks, attempt.session))
    text = await attempt.session.run(SCRIPT, "pageText")

    await attempt.click(choice.control)
    effect = _effect_of(choice, before, attempt.view, way)
    check = await those_holding([mark for mark in marks if mark in unmet], attempt.session)
    order = _order_of(attempt.view, check) if choice.use is Use.COLUMN else ""
    if order and (len(attempt.steps) < FEWEST_STEPS or rng.random() < _TURNING):
        await attempt.click(await attempt.reach(choice.control))
        check = await those_holding([mark for mark in marks if mark not in check], attempt.session)
        if not (order := _order_of(attempt.view, check).replace(order, "")):
            raise DropError(Dropped.NO_EFFECT, f"{choice.name.words} sorts only one way")

    start, url = before.record.final_url, attempt.view.record.final_url
    is_new = attempt.session.page is not document
    if attempt.traffic.refused > refused and _is_stale(effect, before, attempt.view, is_new):
        raise DropError(Dropped.REFUSED, f"after {choice.name.words}")
    if effect is Effect.MENU or (effect is Effect.PAGE and url != start):
        check = []
    elif effect is Effect.BRANCH:  # it need not be selected too
        check = [mark for mark in check if mark.attribute == "aria-expanded"]
    elif effect is Effect.DIALOG:
        check = _new_text(before, attempt.view, text)
    elif not check and url == start:
        if effect is Effect.PAGE or choice.use is Use.ITEM:
            check = await _echo_of(attempt, choice, before)
        if not check and choice.use is not Use.ITEM and effect is not Effect.SORT:
            check = _new_text(before, attempt.view, text)
    is_end = effect is not Effect.MENU and (check or url != start)
    if is_end and url != attempt.steps[0].view.record.final_url:
        check = [Condition("url", url), *check]
    if effect is not Effect.MENU and not choice.name.words.startswith('"'):
        check = []  # an icon has no words to ask for it by
    return Outcome(Move(choice.name, effect, order), check if is_end else [])


async def _opens_on_hover(attempt: Attempt, control: Control) -> bool:
    if attempt.session.input.is_touch:
        return False
    before = attempt.view
    await attempt.hover(control)
    if not (opens := len(_new_controls(before, attempt.view)) > 1):
        attempt.take_back_hover()
    return opens


async def _echo_of(attempt: Attempt, choice: Choice, before: View) -> list[Condition]:
    """A heading, a button or a field that has taken on the words of the item that was pressed."""
    words, screen = choice.name.words.strip('"'), attempt.view.screen
    old = {(element.tag, element.text) for element in before.record.elements}
    for element in [*screen.lasting, *(control.element for control in screen.controls)]:
        is_field = element.tag in {"input", "textarea"}
        shown = element.state.value if is_field and element.state else element.text
        if shown == words and (is_field or (element.tag, words) not in old):
            selector = await attempt.selector_of(element)
            return [Condition("value" if is_field else "text", words, selector)]
    return []


def _order_of(view: View, marks: list[Condition]) -> str:
    orders = (str(mark.value) for mark in marks if mark.value in _ORDERS)
    return next(orders, "") or addresses.order_of(view.record.final_url)


def _marked_part(view: View, choice: Choice) -> Element:
    """The element whose attributes will tell that it is open, chosen or sorted by."""
    element = choice.control.element
    if element.tag == "summary":
        return next(view.ancestors(element))
    lineage = [element, *view.ancestors(element)] if choice.use is Use.COLUMN else []
    cells = (e for e in lineage if e.tag == "th" or e.attributes.get("role") == "columnheader")
    return next(cells, element)


def _effect_of(choice: Choice, before: View, after: View, way: list[Move]) -> Effect:
    start, url = before.record.final_url, after.record.final_url
    role, is_in_menu = choice.control.element.role, way and way[-1].effect is Effect.MENU
    if choice.use is Use.TAB:
        return Effect.TAB
    if not addresses.is_same_page(start, url):
        if choice.use is Use.COLUMN or not choice.name.words.startswith('"'):
            raise DropError(Dropped.NO_EFFECT, f"{choice.name.words} leads away")
        return Effect.TAB if choice.control.look is Look.TAB else Effect.PAGE
    if _dialogs_on(after) > _dialogs_on(before) and _is_modal(after):
        return Effect.DIALOG
    is_link = bool(_LINK.match(choice.control.element.attributes.get("href", "")))
    if addresses.identity_of(start) == addresses.identity_of(url) and choice.use is Use.OPENER:
        new = _new_controls(before, after)
        if role == "treeitem" and is_link and not _has_expanded(before, after):
            return Effect.PAGE  # only its arrow unfolds it
        if role == "treeitem":
            return Effect.BRANCH
        is_menu = choice.offer.may_hover or choice.control.look in _MENUS
        return Effect.MENU if is_menu or any(c.look is Look.MENU for c in new) else Effect.SECTION
    if choice.use is Use.COLUMN or (is_in_menu and SORT.search(way[-1].name.words)):
        return Effect.SORT
    is_navigation = is_link and is_in_menu and _is_among_ways_out(before, choice.control)
    if (kind := addresses.refinement(start, url)) and not is_navigation:
        return Effect.SORT if kind is TaskKind.SORT else Effect.FILTER
    if choice.use is Use.FACET or before.capture.screenshot == after.capture.screenshot:
        raise DropError(Dropped.NO_EFFECT, choice.name.words)
    is_setting = is_in_menu and choice.offer.url and not is_navigation  # such as rows per page
    if not is_link or is_setting:
        return Effect.CHOICE
    return Effect.TAB if choice.control.look is Look.TAB else Effect.PAGE


def _is_among_ways_out(view: View, item: Control) -> bool:
    """Whether most other items of its menu lead to other pages, as those of a filter do not."""
    url, rendered = view.record.final_url, view.screen.rendered
    others = [c.element for c in view.controls if not rendered.contains(c.element, item.element)]
    for holder in view.ancestors(item.element):
        if links := [addresses.link_of(e, url) for e in others if rendered.contains(holder, e)]:
            away = [link for link in links if link and not addresses.is_same_page(link, url)]
            return len(away) * 2 > len(links)
    return False


def _has_expanded(before: View, after: View) -> bool:
    def count(view: View) -> int:
        return sum(bool(e.state and e.state.expanded) for e in view.record.elements)

    return count(after) > count(before)


def _dialogs_on(view: View) -> int:
    return sum(e.category is Category.DIALOG for e in view.screen.rendered.shown)


def _is_modal(view: View) -> bool:
    """Menus are built of dialogs too."""
    return not any(component.look is Look.MENU for component in view.screen.components)


def _new_controls(before: View, after: View) -> list[Control]:
    old = {(control.label, control.look) for control in before.screen.controls}
    return [control for control in after.controls if (control.label, control.look) not in old]


def _new_texts(before: View, after: View) -> list[Element]:
    old = {element.text for element in before.record.elements}
    return [element for element in after.screen.lasting if element.text not in old]


def _new_text(before: View, after: View, earlier_text: str) -> list[Condition]:
    """The first words that have appeared, and were nowhere on the page."""
    lines = (quotable(element.line_texts[0]) for element in _new_texts(before, after))
    telling = (line for line in lines if len(plain(line)) > 5 and line not in earlier_text)
    return [Condition("text", line) for line in telling][:1]


def _is_stale(effect: Effect, before: View, after: View, is_new_document: bool) -> bool:
    """After a refused request. A list that was to change may look whole, and be the old one."""
    if effect in {Effect.SORT, Effect.FILTER, Effect.CHOICE}:
        return not is_new_document
    return len(_new_texts(before, after)) < _FEW_TEXTS
