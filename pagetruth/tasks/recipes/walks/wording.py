"""The goal of a walk, as a person would ask for it."""

import random
from enum import StrEnum, auto
from typing import NamedTuple

from pagetruth.tasks.recipes.walks.offers import FILTER, SORT, Name


class Effect(StrEnum):
    """What a move brought."""

    PAGE = auto()
    TAB = auto()
    MENU = auto()
    SECTION = auto()
    BRANCH = auto()
    """Of a tree."""
    DIALOG = auto()
    CHOICE = auto()
    SORT = auto()
    FILTER = auto()


class Move(NamedTuple):
    name: Name
    effect: Effect
    order: str = ""
    """Of a sort, as `aria-sort` has it."""
    is_below: bool = False
    """Whether it had to be scrolled to."""


_ASKING = {
    Effect.PAGE: ["open {}", "go to {}", "open the {} page"],
    Effect.TAB: ["open the {} tab", "switch to the {} tab", "show the {} tab"],
    Effect.SECTION: ["expand {}", "open the {} section", "unfold {}"],
    Effect.BRANCH: ["expand {}", "show what is inside {}"],
    Effect.DIALOG: ["open the dialog for {}", "bring up the dialog for {}"],
    Effect.CHOICE: ["choose {}", "select {}", "pick {}"],
    Effect.SORT: ["sort {list} by {}", "order {list} by {}", "show {list} sorted by {}"],
    Effect.FILTER: ["filter {list} by {}", "narrow {list} down to {}"],
}
_BY_FIELD = [
    "filter {list} by {field}, choosing {}",
    "set the {field} filter to {}",
    "use the {field} filter to show only {}",
]
_ALONE = ["take me to {}", "find and open {}"]
"""For a page that is all that the goal asks for."""
_PLACES = {
    Effect.TAB: ["in the {} tab", "under the {} tab"],
    Effect.MENU: ["in the {} menu"],
    Effect.SECTION: ["in the {} section", "under {}"],
    Effect.BRANCH: ["under {}", "inside {}"],
    Effect.DIALOG: ["in the dialog for {}"],
}
_SAYING = {Effect.SORT: SORT, Effect.FILTER: FILTER}
_PLACING = ("in ", "under ", "inside ")
_FURTHER_DOWN = [" further down", " further down the page", " lower on the page"]
_POLITE = ["{}."] * 5 + ["Please {}.", "Can you {}?"]


def goal_words(moves: list[Move], rng: random.Random) -> str:
    """A clause for each page, filter or order, as they come. Other moves say where these are."""
    clauses, way, last = list[str](), list[Move](), None
    for move in moves:
        is_end = move is moves[-1]
        if move.effect is Effect.PAGE and not is_end:
            is_next = last is Effect.PAGE and not way and not move.name.place
            words = f"{'to' if is_next else 'go to'} {_named(move)}"
            words += _FURTHER_DOWN[0] * move.is_below
            clauses.append(_placed(words, way, False, rng))
        elif move.effect in _SAYING or is_end:
            the_list = "it" if last in _SAYING else "the list"
            clauses.append(_request(move, way, the_list, not clauses, rng))
        else:
            way.append(move)
            continue
        way, last = [], move.effect
    words = _joined(clauses)
    if moves[-1].is_below:
        words += rng.choice(_FURTHER_DOWN)
    words = rng.choice(["{}."] if words.startswith(_PLACING) else _POLITE).format(words)
    return words[0].upper() + words[1:]


def _joined(clauses: list[str]) -> str:
    *earlier, last = clauses
    if not earlier:
        return last
    if len(earlier) == 1 and not any(clause.startswith(_PLACING) for clause in clauses):
        return f"{earlier[0]} and {last}"
    return f"{', then '.join(earlier)}, {'then' if len(earlier) == 1 else 'and'} {last}"


def _request(end: Move, way: list[Move], the_list: str, is_first: bool, rng: random.Random) -> str:
    forms, field, way = _ASKING[end.effect], "", list(way)
    menu = way[-1].name.words if way and way[-1].effect is Effect.MENU else ""
    if end.effect is Effect.PAGE and not is_first:
        forms = [form for form in forms if not form.startswith("go to")]  # it has been said
    elif end.effect is Effect.PAGE and not way:
        forms = forms + _ALONE
    elif end.effect is Effect.SORT and SORT.search(end.name.words):
        forms = _ASKING[Effect.CHOICE]  # its words say "sort" already
    elif end.effect in _SAYING and _SAYING[end.effect].search(menu):
        way.pop()  # and so do its menu's
    elif end.effect is Effect.FILTER and menu.startswith('"'):
        forms, field = _BY_FIELD, way.pop().name.words
    words = rng.choice(forms).format(end.name.words, list=the_list, field=field)
    words += f" {end.name.place}" * bool(end.name.place) + f", {end.order}" * bool(end.order)
    if end.effect in _SAYING and way and way[-1].effect is Effect.MENU:
        words = f"use {_menu(way.pop().name)} to {words}"  # the list is not in the menu
    is_long = end.effect in _SAYING or bool(end.name.place)
    return _placed(words, way, is_long or (is_first and rng.random() < 0.4), rng)


def _placed(words: str, way: list[Move], place_first: bool, rng: random.Random) -> str:
    """Several places go from the outermost to the innermost, as one meets them."""
    places = [_place(move, outer, rng) for outer, move in zip([None, *way], way, strict=False)]
    if len(places) == 1 and not place_first:
        return f"{words} {places[0]}"
    return ", ".join([*places, words])


def _place(move: Move, outer: Move | None, rng: random.Random) -> str:
    if not move.name.words.startswith('"'):
        place = f"in {_menu(move.name)}"
    elif outer and outer.effect is move.effect:
        place = f"under {_named(move)}"
    else:
        place = f"{rng.choice(_PLACES[move.effect]).format(move.name.words)} {move.name.place}"
    return place.strip() + _FURTHER_DOWN[0] * move.is_below


def _menu(name: Name) -> str:
    """An icon's words may say "menu" already."""
    words = "" if name.words == "menu" else f"{name.words.removesuffix(' menu')} "
    return f"the {words}menu {name.place}".strip()


def _named(move: Move) -> str:
    return " ".join(filter(None, move.name))
