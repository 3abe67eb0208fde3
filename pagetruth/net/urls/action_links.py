"""Finding a page's action links, by their URL, text, icon, HTTP method or confirmation prompt.

Only the record is read, so this also works on captures stored by earlier versions.
"""

import functools
import re
from typing import NamedTuple
from urllib.parse import urljoin

from pagetruth.net.urls.action_urls import (
    Level,
    action_in_address,
    has_record_id,
    is_article_url,
    level_of,
    says_sign_out,
)
from pagetruth.net.urls.action_words import pattern_of, words_of
from pagetruth.net.urls.page_url import PageUrl, internal_links, parse_url, route_in
from pagetruth.net.urls.script_links import ScriptLinks
from pagetruth.records.record import Element, Record

_MOST_PARTS = 12
_LONGEST_CAPTION = 80
_LARGEST_ICON = 64
_CAPTION_ATTRIBUTES = ("aria-label", "title", "alt", "data-tooltip", "data-original-title")
_NAME_ATTRIBUTES = ("id", "class", "name", "data-icon", "data-testid")
_IMAGE_ATTRIBUTES = ("src", "href", "xlink:href")
_METHOD = re.compile(r"(data-(turbo-|ajax-)?|up-)method")
_SENDS = re.compile(r"(data-)?hx-(post|put|patch|delete)|data-post")
_HANDLER = re.compile(r"click|mousedown|^data-(action|controller|(bs-)?toggle)$")
_ASKS = re.compile(r"confirm(?!ed)|\bswal\b|are.?you.?sure", re.IGNORECASE)
_ABOUT_LEAVING = re.compile(r"unsaved|changes|leav(e|ing) th(e|is) (page|site)", re.IGNORECASE)
_CONFIRMED = "it asks for confirmation"


class Action(NamedTuple):
    """Why a link is not followed."""

    detail: str
    is_firm: bool = True
    """If False, the URL may also be a normal page, and an ordinary link to it is followed.

    "Cancel" often leads back to a list, and a link that sends DELETE has its record's URL.
    """


class ActionLink(PageUrl):
    """An action link, queued only to be recorded as skipped. Compares equal to its URL."""

    action: Action

    @classmethod
    def of(cls, page: PageUrl, action: Action) -> "ActionLink":
        link = cls(*page)
        link.action = action
        return link


def note_action_links(record: Record, confirming: list[str]) -> None:
    """Fill `record.action_links`. `confirming` are links whose scripts ask for confirmation."""
    if record.links:
        record.action_links = internal_links(parse_url(record.final_url), confirming)
        record.action_links = list(actions_of(record))


def script_links_in(record: Record) -> list[str]:
    """Where elements lead that are not `<a href>`, such as a row with `data-href`."""
    scripted = ScriptLinks(record)
    if not any(map(scripted.href_of, record.elements)):
        return []
    return [link.url for link in _links_in(record) if link.url and scripted.href_of(link.parts[0])]


def add_links_of_states(page: Record, states: list[Record]) -> None:
    """Add the links that only its states show, as in a menu, except those that act."""
    acting = {parse_url(link).key for state in states for link in state.action_links}
    shown = [link for state in states for link in state.links if link not in state.nofollow]
    if shown:
        links = internal_links(parse_url(page.final_url), page.links + shown)
        new = [url for url in links[len(page.links) :] if parse_url(url).key not in acting]
        page.links = page.links + new


def actions_of(record: Record) -> dict[str, Action]:
    """The action links among `record.links`, each with its reason."""
    is_signed_in = bool(record.profile and record.profile.has_credentials)
    judged = [(link, _action_of(link, is_signed_in)) for link in _links_in(record)]
    shown: dict[str, Action] = {}
    for link, action in judged:
        if action and (action.is_firm or link.key not in shown):
            shown[link.key] = action
    if not all(action.is_firm for action in shown.values()):
        ordinary = {link.key for link, action in judged if not action}
        shown = {key: a for key, a in shown.items() if a.is_firm or key not in ordinary}

    def action_of(url: str) -> Action | None:
        if detail := action_in_address(url, is_signed_in):
            return Action(detail)
        found = shown.get(parse_url(url).key) if shown else None
        return found or (Action(_CONFIRMED) if url in record.action_links else None)

    return {url: action for url in record.links if (action := action_of(url))}


class _Link:
    """A link element and its first few descendants."""

    def __init__(self, element: Element, parent: Element | None, base: str, href: str) -> None:
        self.parts = [element]
        self.parent = parent
        self._base = base
        self._href = href

    @functools.cached_property
    def url(self) -> str:
        try:
            return parse_url(urljoin(self._base, self._href.strip())).url
        except ValueError:
            return ""

    @property
    def key(self) -> str:
        return self.url and parse_url(self.url).key

    @functools.cached_property
    def captions(self) -> list[str]:
        text = " ".join(part.text for part in self.parts if part.text)
        named = (part.attributes.get(name) for part in self.parts for name in _CAPTION_ATTRIBUTES)
        found = filter(None, dict.fromkeys([self.parts[0].name, text, *named]))
        return [caption.strip() for caption in found]


def _links_in(record: Record) -> list[_Link]:
    """All links, including those in closed menus, shadow roots and frames."""
    elements = record.elements
    bases = (e.attributes.get("href") for e in elements if e.tag == "base")
    base_of: dict[int | None, str] = {None: _joined(record.final_url, next(bases, None))}
    link_of: dict[int | None, _Link] = {}
    links, scripted = [], ScriptLinks(record)
    for element in elements:
        base = base_of[element.parent]
        is_frame = element.tag in {"iframe", "frame"}
        base_of[element.id] = _joined(base, element.attributes.get("src")) if is_frame else base
        href = element.attributes.get("href") if element.tag in {"a", "area"} else None
        if (href := href or scripted.href_of(element)) and _leads_away(href):
            parent = None if element.parent is None else elements[element.parent]
            links.append(link_of.setdefault(element.id, _Link(element, parent, base, href)))
        elif (link := link_of.get(element.parent)) and len(link.parts) < _MOST_PARTS:
            if element.tag == "button" and link.parts[0].tag != "a":
                continue  # a row's Delete button says nothing of where the row leads
            link.parts.append(element)
            link_of[element.id] = link
    return links


def _leads_away(href: str) -> bool:
    """Whether it leads to another page. A trailing `#` marks a scripted button."""
    return bool(href.partition("#")[0] or route_in(href)) and not href.endswith("#")


def _joined(base: str, address: str | None) -> str:
    try:
        return urljoin(base, address)
    except ValueError:
        return base


def _action_of(link: _Link, is_signed_in: bool) -> Action | None:
    if method := _method_of(link.parts[0]):
        return Action(f"it is sent with {method}", is_firm=False)
    found = [_by_caption(link, text, is_signed_in) for text in link.captions]
    found += [_by_confirmation(link), _by_icon(link)]
    return max(filter(None, found), key=lambda action: action.is_firm, default=None)


def _method_of(element: Element) -> str | None:
    for name, value in element.attributes.items():
        if _SENDS.fullmatch(name):
            return name
        if _METHOD.fullmatch(name) and value.lower() in {"post", "put", "patch", "delete"}:
            return f"{name}={value}"
    return None


def _by_confirmation(link: _Link) -> Action | None:
    for element in filter(None, [*link.parts, link.parent]):
        for name, value in element.attributes.items():
            is_own_class = name == "class" and element is link.parts[0]
            is_code = is_own_class or _is_handler(name)
            if ("confirm" in name and value != "false") or (is_code and _ASKS.search(value)):
                may_go_back = _ABOUT_LEAVING.search(value) or any(map(_goes_back, link.captions))
                return Action(_CONFIRMED, is_firm=not (may_go_back or element is link.parent))
    return None


def _by_caption(link: _Link, caption: str, is_signed_in: bool) -> Action | None:
    if len(caption) > _LONGEST_CAPTION:
        return None
    level = Level.ON_RECORD if caption in {"×", "✕", "✖"} else level_of(caption)
    if is_signed_in and says_sign_out(caption):
        return Action(f'it says "{caption}"')
    if not level:
        return None
    has_query = "?" in link.url
    if is_article_url(link.url) and not has_query:
        acts = is_signed_in and level is Level.ALWAYS and " " not in caption
    elif level is Level.PERHAPS:
        words = words_of(caption)
        is_title = len(words) > 2 or "-".join(words) in link.url.lower()
        acts = is_signed_in or not is_title or (has_query and has_record_id(link.url))
    else:
        is_command = level is Level.ON_RECORD or (is_signed_in and has_query)
        acts = level is Level.ALWAYS or (is_command and has_record_id(link.url))
    is_firm = level is Level.ALWAYS and not _goes_back(caption)
    return Action(f'it says "{caption}"', is_firm) if acts else None


def _by_icon(link: _Link) -> Action | None:
    """Judge a link by its icon. Text wins: a bin next to "Deleted items" is a folder."""
    has_words = any(letter.isalpha() for caption in link.captions for letter in caption)
    for part in link.parts[:1] if has_words else link.parts:
        for name in _names_of(part, part is link.parts[0]):
            if found := _icon_in(name, "icons"):
                if not has_words or has_record_id(link.url):
                    return Action(f'its icon or class says "{found}"', is_firm=not has_words)
            elif not has_words and (found := _icon_in(name, "names")) and has_record_id(link.url):
                return Action(f'its icon or class says "{found}"', is_firm=False)
    return None


def _names_of(part: Element, is_link: bool) -> list[str]:
    names = [part.attributes.get(name) for name in _NAME_ATTRIBUTES]
    if not is_link and max((part.box or (0,) * 4)[2:]) <= _LARGEST_ICON:
        names += [part.attributes.get(name, "").rpartition("/")[2] for name in _IMAGE_ATTRIBUTES]
    return [name[:200] for name in names if name]


@functools.lru_cache(maxsize=4096)
def _icon_in(name: str, group: str) -> str | None:
    found = pattern_of(group).search(" ".join(words_of(name)))
    return found[0] if found else None


@functools.lru_cache(maxsize=1024)
def _is_handler(attribute: str) -> bool:
    return bool(_HANDLER.search(attribute))


def _goes_back(caption: str) -> bool:
    return bool(pattern_of("goingBack").fullmatch(" ".join(words_of(caption))))
