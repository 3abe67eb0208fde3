"""What a page shows about its links: which are in menus, and which words in them are names."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pagetruth.net.urls.action_links import _Link, _links_in
from pagetruth.net.urls.page_url import PageUrl, parse_url
from pagetruth.net.urls.templates import Clues, is_word, may_be_name, parts_of
from pagetruth.records.record import Element, Record

_NEAR = 5
"""How many elements, from a link outwards, may show by their class that it is in a menu."""
_LEAST_ROWS = 3
_MENU_TAGS = {"nav", "header", "footer", "menu"}
_MENU_ROLES = {"navigation", "menu", "menubar", "menuitem", "tablist", "tab", "toolbar", "button"}
_MENU_CLASS = re.compile(r"nav|menu|sidebar|toolbar|dropdown|\btabs?\b|btn|button", re.IGNORECASE)
_NAME_GAP = re.compile(r"\s*[/#@]\s*")


class PageClues:
    """Worked out on first use, since most pages' links come too late for the site's cap."""

    def __init__(self, record: Record) -> None:
        self._record = record

    @functools.cached_property
    def words(self) -> Clues:
        names, routes = list[tuple[int, str]](), list[str]()
        rows = defaultdict[tuple[object, ...], set[tuple[str, ...]]](set)
        for link, segments, ancestors in self._links():
            if _is_in_menu(ancestors):
                routes += segments[-1:]
                continue
            # A menu says "Explore" for /explore, but a name is written as it is.
            said = {part for caption in link.captions for part in _NAME_GAP.split(caption)}
            last_places = {word: place for place, word in enumerate(segments)}
            names += [(place, word) for word, place in last_places.items() if word in said]
            rows[len(segments), *map(_look, ancestors[:_NEAR])].add(segments)
        for paths in rows.values():
            names += _varying(sorted(paths))
        # Ids need no clue, and would crowd out the words.
        clues = Clues(routes=list(filter(is_word, dict.fromkeys(routes))))
        for place, word in names:
            if is_word(word):
                clues.add_name(word, place)
        return clues

    def _links(self) -> Iterator[tuple[_Link, tuple[str, ...], list[Element]]]:
        elements, site = self._record.elements, parse_url(self._record.final_url).site
        for link in _links_in(self._record):
            if link.url and (page := parse_url(link.url)).site == site:
                ancestors = link.parts[:1]
                while (parent := ancestors[-1].parent) is not None:
                    ancestors.append(elements[parent])
                yield link, parts_of(page.rest).segments, ancestors


class FoundLink(PageUrl):
    """A link, with the clues of the page that has it. Compares equal to its URL."""

    clues: PageClues

    @classmethod
    def of(cls, page: PageUrl, clues: PageClues) -> "FoundLink":
        link = cls(*page)
        link.clues = clues
        return link


def clues_of(links: Sequence[PageUrl]) -> Clues:
    """For the links of one page."""
    return next((link.clues.words for link in links if isinstance(link, FoundLink)), Clues())


def _is_in_menu(ancestors: list[Element]) -> bool:
    for distance, element in enumerate(ancestors):
        if element.tag in {"article", "body", "tr"}:  # a card or a row has a header of its own
            return False
        if element.tag in _MENU_TAGS or element.attributes.get("role") in _MENU_ROLES:
            return not any(outer.tag == "article" for outer in ancestors[distance:][:_NEAR])
        if distance < _NEAR and _MENU_CLASS.search(element.attributes.get("class", "")):
            return True
    return False


def _look(element: Element) -> tuple[str, ...]:
    return element.tag, *element.attributes.get("class", "").split()[:1]


def _varying(paths: list[tuple[str, ...]]) -> Iterator[tuple[int, str]]:
    """The segments that differ from row to row, with their places."""
    for place, column in enumerate(zip(*paths, strict=True)):
        words = dict.fromkeys(column)
        names = [(place, word) for word in words if may_be_name(word)]
        if len(names) >= max(_LEAST_ROWS, len(words) * 0.75):  # a feed's rows differ in route too
            yield from names
