"""Grouping a site's URLs by template, so that each group is one kind of screen.

A template is a URL with `*` for each part that names a record: `/*/*/issues/*`. Ids, dates and
slugs are known by their look. A plain word is judged by `Clues` from the pages that link to it,
and by the site's other URLs.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import NamedTuple
from urllib.parse import unquote

import msgspec

from pagetruth.net.urls.page_url import PageUrl, parse_url

ANY, ANY_FILE = "*", "*.*"
_MOST_SEGMENTS = 12
_LEAST_FOLDED = 4
_MANY_SIBLINGS = 8
_TOO_MANY_FOR_A_MENU = 30
_WORDS_IN_A_TITLE = 3
_PAGE_ENDING = re.compile(r"\.(s?html?|php\d?|aspx?|jsp|cfm|cgi|do|action)$", re.IGNORECASE)
_SCRIPT = re.compile(r"\.(php\d?|aspx?|jsp|cfm|cgi|do|action)$", re.IGNORECASE)
_FILE = re.compile(r"(?<!\.)\.[a-z][a-z0-9]{0,4}$")
_ID = re.compile(r"\d.*\d|^\W*\d+\W*$|\d$|^[@~:]|[ ,=]|\.\.|^[a-f]{12,}$|^.{40}")
_LANGUAGE = re.compile(r"[a-z]{2}[-_][a-z]{2}|en|de|fr|es|it|pt|nl|pl|ru|tr|ja|ko|zh|ar", re.I)
_WORD_GAP = re.compile(r"[-_+]+")

_Path = tuple[str, ...]


class Clues(msgspec.Struct, omit_defaults=True):
    """What a site's pages show about the words in its URLs."""

    names: dict[str, int] = {}
    """Words that name a record, such as a user, each with the first segment that it was seen as.

    Earlier in a path it may be a route: `src` is both in `/src/main/src`.
    """
    routes: list[str] = []
    """Words that a menu or a button leads to."""

    def add_name(self, word: str, place: int) -> None:
        self.names[word] = min(place, self.names.get(word, place))

    def update(self, other: "Clues") -> None:
        for word, place in other.names.items():
            self.add_name(word, place)
        self.routes = list(dict.fromkeys(self.routes + other.routes))


class Template(NamedTuple):
    path: tuple[str, ...]
    """The host, and then the segments."""
    query: str

    def __str__(self) -> str:
        return "/".join(self.path) + "/" * (len(self.path) == 1) + self.query


class Parts(NamedTuple):
    segments: tuple[str, ...]
    """Of the path, and then of a hash route."""
    query: str
    """The parameters that choose a screen, with `*` for an id."""
    record: str
    """The values of those ids."""


def templates_of(urls: Iterable[str], clues: Clues | None = None) -> dict[str, str]:
    """The template of each of one site's URLs. The more URLs, the better names are known."""
    pages = {url: parse_url(url) for url in urls}
    return dict(zip(pages, map(str, group(list(pages.values()), clues or Clues())), strict=True))


def group(pages: Sequence[PageUrl], clues: Clues) -> list[Template]:
    """Their templates, in order. The order of the pages makes no difference."""
    known = Clues(dict(clues.names), clues.routes)
    parts = [parts_of(page.rest) for page in pages]
    paths = {(page.host, *own.segments) for page, own in zip(pages, parts, strict=True)}
    shapes = _shapes(paths, known)
    if known != clues:  # a name found in one branch is a name in the others too
        shapes = _shapes(paths, known)
    return [
        Template(shapes[page.host, *own.segments], own.query)
        for page, own in zip(pages, parts, strict=True)
    ]


@functools.lru_cache(maxsize=8192)
def parts_of(rest: str) -> Parts:
    address, _, fragment = rest.partition("#")
    path, _, query = address.partition("?")
    if fragment.startswith(("/", "!")):
        route, _, more = fragment.lstrip("!").partition("?")
        path, query = f"{path}/{route}", f"{query}&{more}"
    segments = [unquote(segment) for segment in path.split("/") if segment][:_MOST_SEGMENTS]
    is_script = not segments or bool(_SCRIPT.search(segments[-1]))
    segments = [_PAGE_ENDING.sub("", segment) or segment for segment in segments]
    if segments and segments[-1].lower() in {"index", "default"}:
        segments.pop()
    kept, ids = [], []
    for key, _, value in sorted(pair.partition("=") for pair in query.split("&")):
        if value and (shown := _parameter(key.lower(), unquote(value), is_script)):
            kept.append(f"{key}={shown}")
            ids += [value] * (shown == ANY)
    return Parts(tuple(segments), "?" * bool(kept) + "&".join(kept), "&".join(ids))


def is_route_word(segment: str) -> bool:
    """Whether applications commonly call a screen so."""
    return segment.lower() in _words("routes")


def is_form_word(segment: str) -> bool:
    return segment.lower() in _words("forms")


def is_word(segment: str) -> bool:
    """Whether its look leaves open what it is."""
    return not _mark(segment, True)


def may_be_name(word: str) -> bool:
    """Without better evidence. A plural names a collection, as `/orders` and `/invoices` do."""
    return not (is_route_word(word) or word.endswith("s"))


def _parameter(key: str, value: str, is_script: bool) -> str | None:
    """What stands for the value in the template. None if it only pages, sorts or filters."""
    if key == "id" or (is_script and (key.endswith("id") or key in _words("records"))):
        return ANY
    is_word = not _ID.search(value) and value.count("-") < _WORDS_IN_A_TITLE
    chooses = key in _words("screens") or (is_script and key not in _words("filters"))
    return value if chooses and is_word else None


def _shapes(paths: set[_Path], clues: Clues) -> dict[_Path, _Path]:
    """Works down the tree of paths, merging the branches of names. Adds to `clues`."""
    shapes, found, routes = {}, Clues(), set(clues.routes)
    nodes = defaultdict[_Path, list[_Path]](list)
    for path in paths:
        nodes[path[:1]].append(path)
    while nodes:
        shape, below = nodes.popitem()
        children = defaultdict(list)
        for path in below:
            if len(path) == len(shape):
                shapes[path] = _without_folders(shape)
            else:
                children[path[len(shape)]].append(path)
        marks = {segment: _mark(segment, segment in routes) for segment in children}
        words = {s: children[s] for s, mark in marks.items() if not (mark or is_route_word(s))}
        alike = _alike({s: own for s, own in words.items() if s not in routes}, len(shape))
        for word in alike:
            found.add_name(word, len(shape) - 1)
        known = {word for word in words if clues.names.get(word, len(shape)) < len(shape)}
        varying = alike | _names_among(words, shape, known, routes)
        for segment, own in children.items():
            nodes[*shape, marks[segment] or (ANY if segment in varying else segment)] += own
    clues.update(found)
    return shapes


@functools.lru_cache(maxsize=8192)
def _mark(segment: str, is_route: bool) -> str | None:
    """What stands for a segment that its look gives away."""
    if is_route_word(segment):
        return None
    if _FILE.search(segment):
        return ANY_FILE
    is_title = len(_WORD_GAP.split(segment)) >= _WORDS_IN_A_TITLE + is_route
    return ANY if is_title or _ID.search(segment) or _LANGUAGE.fullmatch(segment) else None


def _alike(words: dict[str, list[_Path]], depth: int) -> set[str]:
    """Siblings that have the same screens below them, as `/alice/a/issues` and `/bob/b/issues`."""
    screens = {
        word: {
            (place, segment)
            for path in paths
            for place, segment in enumerate(path[depth + 1 : depth + 3])
            if is_route_word(segment) and all(map(str.isdigit, path[depth + place + 2 :]))
        }
        for word, paths in words.items()
        if may_be_name(word)
    }
    counts = Counter(screen for own in screens.values() for screen in own)
    return {word for word, own in screens.items() if any(counts[screen] > 1 for screen in own)}


def _names_among(
    words: dict[str, list[_Path]], parent: _Path, known: set[str], routes: set[str]
) -> set[str]:
    """The siblings that are names, by the clues or by the company they keep."""
    open_words = words.keys() - routes
    singular = set(filter(may_be_name, words))
    leaves = {word for word in singular if all(len(p) == len(parent) + 1 for p in words[word])}
    if len(leaves) >= _TOO_MANY_FOR_A_MENU:
        return singular | open_words | known
    if len(known) >= max(2, len(open_words) / 2):
        return known | open_words
    if len(leaves & open_words) >= _MANY_SIBLINGS:
        return known | (leaves & open_words)
    is_below_lower_case = len(parent) > 1 and parent[-1].islower()  # as in /wiki/Deployment
    return known | {word for word in open_words if is_below_lower_case and word[0].isupper()}


def _without_folders(shape: _Path) -> _Path:
    """A file or a category is the same kind of screen however deep it lies."""
    while len(shape) > _LEAST_FOLDED and shape[-2] == ANY and shape[-1] in {ANY, ANY_FILE}:
        shape = (*shape[:-2], shape[-1])
    return shape


@functools.cache
def _words(section: str) -> frozenset[str]:
    text = (resources.files(__package__) / "template_words.json").read_bytes()
    return frozenset(" ".join(msgspec.json.decode(text)[section]).split())
