"""The goal of a walk, as a person would ask for it."""

import random
from enum import StrEnum, auto
from typing import NamedTuple

from pagetruth.screens.screen import plain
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
    is_outside: bool = False
    """A page that is no part of the page that links to it."""
    order: str = ""
    """Of a sort, as `aria-sort` has it."""


_ASKING = {
    Effect.PAGE: ["open {}", "go to {}", "open the {} page", "take me to {}", "find and open {}"],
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
_PLACES = {
    Effect.PAGE: ["in {}", "under {}", "on the {} page"],
    Effect.TAB: ["in the {} tab", "under the {} tab"],
    Effect.MENU: ["in the {} menu", "from the {} menu"],
    Effect.SECTION: ["in the {} section", "under {}"],
    Effect.BRANCH: ["under {}", "inside {}"],
    Effect.DIALOG: ["in the dialog for {}"],
}
_SAYING = {Effect.SORT: SORT, Effect.FILTER: FILTER}
_OUTSIDE = ["by way of {}", "from the {} page", "through {}"]
_FURTHER_DOWN = [" further down", " further down the page", " lower on this page"]
_POLITE = ["{}."] * 5 + ["Please {}.", "Can you {}?"]


def goal_words(moves: list[Move], has_scrolled: bool, rng: random.Random) -> str:
    """The ends are what it asks for, and the moves before each say where that is."""
    clauses, way = list[str](), list[Move]()
    for move in moves:
        if move.effect in {Effect.SORT, Effect.FILTER} or move is moves[-1]:
            clauses.append(_clause(move, way, "it" if clauses else "the list", rng))
            way = []
        else:
            way.append(move)
    words = " and ".join(clauses)
    if has_scrolled and len(moves) == 1:
        words += rng.choice(_FURTHER_DOWN)
    words = rng.choice(_POLITE if not words.startswith(("in ", "on ")) else ["{}."]).format(words)
    return words[0].upper() + words[1:]


def _clause(end: Move, way: list[Move], the_list: str, rng: random.Random) -> str:
    forms, field, way = _ASKING[end.effect], "", list(way)
    menu = way[-1].name.words if way and way[-1].effect is Effect.MENU else ""
    if end.effect is Effect.SORT and SORT.search(end.name.words):
        forms = _ASKING[Effect.CHOICE]  # its words say "sort" already
    elif end.effect in _SAYING and _SAYING[end.effect].search(menu):
        way.pop()  # and so do its menu's
    elif end.effect is Effect.FILTER and menu.startswith('"'):
        forms, field = _BY_FIELD, way.pop().name.words
    words = rng.choice(forms).format(end.name.words, list=the_list, field=field)
    words += f" {end.name.place}" * bool(end.name.place) + f", {end.order}" * bool(end.order)
    inner = [*way[1:], end] if way else []
    is_by_links = all(move.effect is Effect.PAGE for move in way)
    if len(way) > 1 and is_by_links and any(move.is_outside for move in inner):
        route = " and ".join(" ".join(filter(None, move.name)) for move in way)
        return f"{words} {rng.choice(['by way of', 'through'])} {route}"
    places = [_place(outer, move, rng) for outer, move in zip(way, inner, strict=True)]
    if places and places[0].startswith(("in ", "on ")) and (end.order or rng.random() < 0.4):
        words = f"{places.pop(0)}, {words}"
    return " ".join([words, *reversed(places)])


def _place(move: Move, inner: Move, rng: random.Random) -> str:
    name = move.name
    if not name.words.startswith('"'):  # an icon
        words = "" if plain(name.words) == "menu" else f"{name.words.removesuffix(' menu')} "
        place = f"in the {words}menu"
    else:
        is_link = inner.is_outside and move.effect is Effect.PAGE
        place = rng.choice(_OUTSIDE if is_link else _PLACES[move.effect]).format(name.words)
    return f"{place} {name.place}".strip()
