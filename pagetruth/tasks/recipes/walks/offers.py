"""The controls of a screen that a walk may take, each with the name that a goal can give it."""

import random
import re
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple

import msgspec

from pagetruth.net.login.words import SIGN_IN
from pagetruth.net.urls.action_urls import is_action_url
from pagetruth.records.record import Element
from pagetruth.screens.controls import PRESSED
from pagetruth.screens.places import Places
from pagetruth.screens.screen import Control, plain
from pagetruth.screens.visual import Look
from pagetruth.tasks.attempt import Attempt
from pagetruth.tasks.recipes.walks.addresses import refinement
from pagetruth.tasks.view import View

SORT = re.compile(r"(?i)\b(sort\w*|order by|trier|ordenar|ordina)\b|排序|並び替え")
FILTER = re.compile(r"(?i)\b(filt(er|r)\w*|facets?|refine)\b")
_OPENS = re.compile(r"(?i)modal|dialog|accordion|collaps|dropdown|burger|toggler")
# Paging, words that say nothing or change with time, hashes, and signs.
_NO_NAME = re.compile(
    r"(?i)^\W*(next|prev(ious)?|first|last|back|here|ok|(close|skip).*|cancel)( page| slide)?\W*$"
    r"|\bago\b|^(now|yesterday|last (week|month|year))$|\b[\da-f]{7,}\b|^[\W\d]*\w?[\W\d]*$"
    r"|\b(click|read|see) (here|this)\b|^\W*((read|learn|find out) more|this( \w+)?)\W*$"
)
# The way into an account, and a list that says that it is empty.
_POINTLESS = re.compile(
    rf"{SIGN_IN.pattern}|\b(forgot|sign ?up|register (now|here))\b|^register$|^0 \D", re.IGNORECASE
)
_FOOTER = re.compile(r"(?i)(^|\s)((site|page|main)[-_]?)?footer(\s|$)")
_OWN_FOOTERS = {"article", "aside", "dialog", "main"}
_OPENING_VERB = re.compile(r"^(toggle|show|open|expand|view) (the )?")
_MOST_HIDDEN_WORDS = 3
"""An icon's longer name says more than its picture can."""
_CHOICES = {"option", "menuitemradio", "menuitemcheckbox"}


class Use(StrEnum):
    LINK = auto()
    TAB = auto()
    OPENER = auto()
    COLUMN = auto()
    """A table's header, which may sort it."""
    FACET = auto()
    """A button among a page's filters."""
    ITEM = auto()
    """Of an open menu, and no link."""


class Offer(msgspec.Struct, frozen=True):
    """As walker/tasks/offers.js describes a control."""

    risk: str
    url: str
    declares: bool
    has_panel: bool
    may_hover: bool
    has_rival: bool
    is_current: bool
    is_elsewhere: bool
    is_preference: bool


class Name(NamedTuple):
    words: str
    """In quotes if the screen shows them, and otherwise what its icon is."""
    place: str = ""
    """Its row or a neighbour, if the screen has another like it."""


class Choice(NamedTuple):
    control: Control
    offer: Offer
    use: Use
    name: Name
    may_click: bool
    """A header's "Book" may be only the title of a menu, which the pointer alone opens."""


async def choices_among(attempt: Attempt, controls: list[Control]) -> list[Choice]:
    """Those of the present screen that are harmless, and that a name tells from all others."""
    view = attempt.view
    controls = [c for c in controls if words_of(view, c) and not view.is_framed(c.element)]
    controls = [c for c in controls if not is_pointless(view, c.element, c.label)]
    offers = msgspec.convert(await attempt.ask_about("offersOf", controls), list[Offer | None])
    found = []
    for control, offer in zip(controls, offers, strict=True):
        if not offer or offer.is_elsewhere or offer.is_preference:
            continue
        use = use_of(view, control, bool(offer.url), offer.declares or offer.has_panel)
        if not use or (offer.is_current and use is not Use.COLUMN):
            continue
        may_click = _is_safe(view, control, offer)
        if (may_click or offer.may_hover) and (name := _name_of(view, control, offer)):
            found.append(Choice(control, offer, use, name, may_click))
    return found


def is_pointless(view: View, element: Element, label: str) -> bool:
    """Whether nobody would ask for it on this page, like what the site's footer holds."""
    is_in_footer = False
    for above in view.ancestors(element):
        given = above.attributes
        if above.tag in _OWN_FOOTERS or given.get("role") in _OWN_FOOTERS:
            is_in_footer = False  # that of a part of the content
        elif above.tag not in {"body", "html"}:
            names = f"{above.tag} {given.get('id', '')} {given.get('class', '')}"
            is_in_footer |= given.get("role") == "contentinfo" or bool(_FOOTER.search(names))
    return is_in_footer or bool(_POINTLESS.search(label))


def _is_safe(view: View, control: Control, offer: Offer) -> bool:
    if offer.risk == "harm":  # "Updated, in ascending order" is no command, as its link shows
        is_reading = offer.url and not is_action_url(offer.url)
        return bool(is_reading and refinement(view.record.final_url, offer.url))
    return offer.risk == "none" or control.element.role in _CHOICES


def use_of(view: View, control: Control, is_link: bool, may_open: bool) -> Use | None:
    element, given = control.element, control.element.attributes
    above = list(view.ancestors(element))
    if control.look not in {*PRESSED, Look.MENU, Look.SELECT, Look.ICON}:
        return None
    is_field = element.role == "combobox" and any(e.tag == "form" for e in above)
    if is_field or element.tag in {"input", "select", "option"}:
        return None
    is_menu = control.look is Look.SELECT or given.get("aria-haspopup", "false") != "false"
    if not is_menu and control.source == "words" and _is_in_header_cell(view, control):
        return Use.COLUMN
    if element.role == "tab" or (control.look is Look.TAB and not is_link):
        return Use.TAB
    if is_link:
        return Use.LINK
    if is_menu or may_open or _OPENS.search(" ".join([*given, given.get("class", "")])):
        return Use.OPENER
    if control.look is Look.MENU or element.role == "treeitem":
        return Use.ITEM
    names = (e.attributes.get(n, "") for e in above[:6] for n in ("class", "id", "aria-label"))
    is_among_filters = re.search(r"(?i)filter|facet", " ".join(names))
    return Use.FACET if is_among_filters and control.source == "words" else None


def words_of(view: View, control: Control) -> str:
    """Nothing, if a goal cannot call it anything."""
    label = control.label
    if control.source in {"icon", "intent"}:
        if "href" in control.element.attributes or _NO_NAME.search(label):
            return ""
        purpose = _OPENING_VERB.sub("", label.lower())
        return control.picture or (purpose if len(purpose.split()) <= _MOST_HIDDEN_WORDS else "")
    if control.source == "opening":
        return f'"{label}…"' if label else ""
    label = _uncounted(view, control).strip("▾▼›»→ :")
    if label[:1].islower():  # it may end a sentence
        label = re.sub(r"(?<=\w)[.,;]$", "", label)
    name = control.element.name or ""
    if label.isupper() and name.upper() == label:  # the capitals are only a style
        label = name
    is_option = control.look is Look.MENU and label.isdigit()
    is_unfit = control.source == "arrow" or (_NO_NAME.search(label) and not is_option)
    return "" if is_unfit else f'"{label}"'


def _uncounted(view: View, control: Control) -> str:
    """Its label, without the count that a badge adds."""
    if counted := re.fullmatch(r"(.*?\D) ?\(?(\d+)\)?", control.label):
        badges = view.screen.rendered.parts(control.element)[1:]
        if any(plain(badge.text) == counted[2] for badge in badges):
            return counted[1].strip(" (")
    return control.label


def _is_in_header_cell(view: View, control: Control) -> bool:
    lineage = [control.element, *islice(view.ancestors(control.element), 5)]
    return any(
        e.attributes.get("role") == "columnheader"
        or e.tag == "thead"
        or "aria-sort" in e.attributes
        for e in lineage
    )


def _name_of(view: View, control: Control, offer: Offer) -> Name | None:
    words, rendered = words_of(view, control), view.screen.rendered
    is_listed = control.look is Look.MENU  # the goal names its menu
    href = control.element.attributes.get("href")

    def is_rival(other: Control) -> bool:
        pair = control.element, other.element
        is_same = rendered.contains(*pair) or rendered.contains(*pair[::-1])
        is_alike = plain(words) in {plain(other.label), plain(_uncounted(view, other))} or (
            control.picture and other.picture == control.picture
        )
        leads_alike = offer.url and other.element.attributes.get("href") == href
        is_apart = is_listed and other.look is not Look.MENU
        return bool(is_alike and not (is_same or leads_alike or is_apart))

    rivals = list(filter(is_rival, view.screen.controls))
    if not rivals:
        return None if offer.has_rival and not is_listed else Name(words)
    if control.element.role == "tab" and all(rival.element.role != "tab" for rival in rivals):
        return Name(words)  # the goal calls it a tab
    if any(above.tag == "p" for above in islice(view.ancestors(control.element), 3)):
        return None  # running text has no rows
    places, group = Places(view.screen, random.Random(0)), [control, *rivals]
    own = (row for row, members in places.rows(control, group) if members == [control])
    if place := next(own, ""):
        return Name(words, place)
    place = next(places.neighbours(control, group), "") if len(rivals) == 1 else ""
    return Name(words, f"({place})") if place else None
