"""The controls of a whole page that a walk can start from."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from urllib.parse import urlsplit

from pagetruth.net.urls.action_urls import level_of
from pagetruth.records.geometry import bottom, gaps
from pagetruth.records.labels import Hidden
from pagetruth.records.record import Element
from pagetruth.records.trajectories import TaskKind
from pagetruth.screens.screen import Control, plain
from pagetruth.screens.visual import Look
from pagetruth.tasks.environment import Environment
from pagetruth.tasks.recipes.base import Proposal
from pagetruth.tasks.recipes.walks.addresses import (
    identity_of,
    is_file,
    is_same_page,
    link_of,
    refinement,
)
from pagetruth.tasks.recipes.walks.ends import Ends
from pagetruth.tasks.recipes.walks.offers import FILTER, SORT, Use, is_pointless, use_of, words_of
from pagetruth.tasks.recipes.walks.walk import Walk
from pagetruth.tasks.view import View

_MOST_OF_A_KIND = 24
_MOST_SCREENS = 7
_OUT_OF_SIGHT = {Hidden.CLIPPED, Hidden.OFF_PAGE, Hidden.BEYOND_CUT}
_PRESSED_ROLE = re.compile(r"button|link|tab$|menuitem|option|treeitem")
_OPENS_FORM = re.compile(r"(?i)\W*(new|add|create|edit)\b")
"""From a form, links seldom lead on."""


class Walks:
    """The recipe. It remembers where its walks have ended, for each viewport."""

    def __init__(self) -> None:
        self._ends = defaultdict[str, Ends](Ends)

    def __call__(self, page: View, _: Environment, rng: random.Random) -> Iterator[Proposal]:
        by_kind: dict[TaskKind, list[tuple[Control | Element, str]]] = defaultdict(list)
        ends = self._ends[page.record.viewport.name]
        starts = _Starts(page, ends)
        for control in page.controls:
            if (words := words_of(page, control)) and (kind := starts.kind_of(control)):
                by_kind[kind].append((control, words))
        by_kind[TaskKind.SCROLL] += [(link, f'"{link.name}"') for link in starts.links_in_panels()]
        for kind in rng.sample(list(by_kind), len(by_kind)):
            found = rng.sample(by_kind[kind], len(by_kind[kind]))
            if kind is TaskKind.SCROLL:  # links are many, and tabs and sections few
                found.sort(key=lambda each: _is_plain_link(each[0]))
            by_subject = {re.sub(r"\d+", "", words): first for first, words in found}
            for subject, first in list(by_subject.items())[:_MOST_OF_A_KIND]:
                yield Proposal(kind, subject, Walk(first, ends, random.Random(rng.random())).run)


def _is_plain_link(first: Control | Element) -> bool:
    return (first.element if isinstance(first, Control) else first).role == "link"


class _Starts:
    """A guess from the record, which saves page loads. The live page has the last word."""

    def __init__(self, page: View, ends: Ends) -> None:
        self._page, self._url, self._ends = page, page.record.final_url, ends
        self._fold = page.record.viewport.height * page.scale
        self._uses = Counter(
            name for name, _ in {(plain(c.label), self._link_of(c.element)) for c in page.controls}
        )
        on_first = (c.element for c in page.controls if bottom(c.box) <= self._fold)
        self._at_hand = set(map(self._link_of, on_first))
        self._allowed = set(map(identity_of, page.record.links))
        self._allowed -= set(map(identity_of, [*page.record.action_links, self._url]))

    def kind_of(self, control: Control) -> TaskKind | None:
        element, state = control.element, control.element.state
        has_menu = len(self._hidden_links(element)) > 1
        is_open = state and (state.expanded or state.selected) and not has_menu
        is_far = control.box[1] > self._fold * _MOST_SCREENS
        if is_open or is_far or level_of(control.label) or self._page.is_framed(element):
            return None
        if is_pointless(self._page, element, control.label):
            return None
        link = self._link_of(element)
        declares = element.tag == "summary" or "aria-expanded" in element.attributes
        use = use_of(self._page, control, bool(link), declares or has_menu)
        is_below = bottom(control.box) > self._fold
        if use is Use.COLUMN or (use is Use.OPENER and SORT.search(control.label)):
            return TaskKind.SORT
        if use is Use.FACET or (use is Use.OPENER and self._opens_filters(control)):
            return TaskKind.FILTER
        if use is Use.LINK and not has_menu:
            if not self._leads_on(element, control.label):
                return None
            if is_same_page(link, self._url):
                return refinement(self._url, link)
            if _OPENS_FORM.match(control.label) and not is_below:
                return None
            if is_below:
                return TaskKind.SCROLL if self._is_worth_scrolling(link) else None
            return TaskKind.NAVIGATE
        if use in {Use.TAB, Use.OPENER} and not is_below and self._is_dead_end(element, use):
            return None  # one click would be all
        if use in {Use.LINK, Use.OPENER, Use.TAB}:
            is_menu = control.look in {Look.SELECT, Look.ICON}
            return TaskKind.SCROLL if is_below and not is_menu else TaskKind.OPEN
        return None

    def links_in_panels(self) -> Iterator[Element]:
        """Those that a box with a scroll bar hides, which are no controls of the picture."""
        for element in self._page.record.elements:
            box, is_hidden = element.box, element.hidden in _OUT_OF_SIGHT
            if not (is_hidden and box and element.name and box[1] < self._fold * _MOST_SCREENS):
                continue
            panel = next(filter(None, (e.visible_box for e in self._page.ancestors(element))), box)
            across, down = gaps(box, panel)
            is_below = across < 0 <= down and box[1] > panel[1] and panel[3] > self._fold / 4
            is_new = is_below and self._is_worth_scrolling(self._link_of(element))
            is_wanted = is_new and not is_pointless(self._page, element, element.name)
            if is_wanted and self._leads_on(element, element.name):
                yield element

    def _link_of(self, element: Element) -> str:
        return link_of(element, self._url)

    def _is_worth_scrolling(self, link: str) -> bool:
        return link not in self._at_hand and not self._ends.is_worn(link)

    def _leads_on(self, element: Element, label: str) -> bool:
        link = self._link_of(element)
        is_plain = element.attributes.get("target") != "_blank" and self._uses[plain(label)] <= 1
        return bool(link) and is_plain and not is_file(link) and identity_of(link) in self._allowed

    def _is_dead_end(self, opener: Element, use: Use) -> bool:
        """Whether the panel of a tab or a section holds nothing that a walk could take next."""
        name, elements = opener.attributes.get("aria-controls"), self._page.record.elements
        rendered = self._page.screen.rendered
        panel = next((e for e in elements if name and e.attributes.get("id") == name), None)
        if opener.tag == "summary":
            panel = rendered.parent(opener)
        if panel is None:
            return use is Use.TAB
        parts = [e for e in elements if rendered.contains(panel, e)]
        parts = [e for e in parts if not rendered.contains(opener, e)]
        is_unfilled = use is Use.OPENER and not any(part.text for part in parts)
        return not (is_unfilled or any(map(self._may_be_taken, parts)))

    def _may_be_taken(self, element: Element) -> bool:
        """A hidden link is not among the record's links, so only its site can be judged."""
        if link := self._link_of(element):
            return urlsplit(link).netloc == urlsplit(self._url).netloc and not is_file(link)
        return element.tag in {"a", "button", "summary"} or bool(
            _PRESSED_ROLE.match(element.attributes.get("role", ""))
        )

    def _hidden_links(self, element: Element) -> list[Element]:
        """Those of a menu that hangs from it, or from what wraps it."""
        rendered = self._page.screen.rendered
        holder = rendered.parent(element) or element
        if any(
            part.role for part in rendered.parts(holder) if not rendered.contains(element, part)
        ):
            holder = element
        found = []
        for part in self._page.record.elements[holder.id + 1 : holder.id + 400]:
            if not rendered.contains(holder, part):
                break
            if part.tag == "a" and not part.visible_box:
                found.append(part)
        return found

    def _opens_filters(self, control: Control) -> bool:
        links = filter(None, map(self._link_of, self._hidden_links(control.element)))
        return bool(FILTER.search(control.label)) or any(
            refinement(self._url, link) is TaskKind.FILTER for link in links
        )
