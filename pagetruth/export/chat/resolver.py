"""Finding what a phrase could mean, given only its text and the elements of the image.

It is the check on the rest of this package, so it imports none of it, and goes by position where
the phrases go by structure. In doubt it counts an element in: a rival too many only costs a row.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from pagetruth.records.record import Box, Element

_PLACES = ["first", "second", "third", "fourth", "fifth"]
_PRESSED = {"button", "link", "tab", "menuitem", "option", "treeitem", "radio", "checkbox"}
_TYPED, _TOGGLED = (
    {"textbox", "searchbox", "spinbutton"},
    {"checkbox", "switch", "menuitemcheckbox"},
)
_CHOSEN = {"combobox", "listbox"}
_ROLES = {
    **dict.fromkeys(["button", "link", "tab"], _PRESSED),
    **dict.fromkeys(["text field", "input field", "text box"], _TYPED | {"combobox"}),
    **dict.fromkeys(["dropdown", "select box"], _CHOSEN),
    **dict.fromkeys(["checkbox", "switch", "toggle"], _TOGGLED),
    "radio button": {"radio", "menuitemradio"},
    "slider": {"slider"},
}
_PHRASE = re.compile(
    rf"""the\ (?:(?P<place>{"|".join(_PLACES)})\ )?
    (?:(?P<state>checked|unchecked|selected|activated)\ )?
    (?: (?P<icon>[\w ]+?)\ icon
      | (?:"(?P<before>[^"]+)"\ )?(?P<noun>{"|".join(map(re.escape, _ROLES))})
        (?:\ (?:that\ says|labelled|for|showing|with\ the\ placeholder)\ "(?P<after>[^"]+)")? )
    (?:\ from\ the\ (?P<side>top|left))?
    (?:\ in\ the\ (?:"(?P<title>[^"]+)"\ (?:card|section)|(?P<holder>dialog|open\ menu|table)))?
    (?:\ (?P<relation>under|below|above|to\ the\ (?:left|right)\ of|in\ the\ row\ of)
       \ "(?P<anchor>[^"]+)")?""",
    re.VERBOSE,
)
_ALSO_CALLED = {
    "search": "magnif|zoom|loupe",
    "menu": "bars|burger|navigation|navicon|toggler|justify|reorder",
    "close": r"times|xmark|dismiss|remove|cancel|cross|clear|\bx\b|×",
    "home": "house",
    "settings": "cog|gear|setting",
    "bell": "notif|alert",
    "envelope": "mail|inbox|message",
    "shopping cart": "cart|basket|bag",
    "trash": r"delete|\bbin\b",
    "pencil": r"edit|\bpen\b",
    "heart": "favou?rite|like",
    "refresh": "sync|reload|redo|repeat",
    "plus": r"\badd\b|zoom in",
    "minus": "collapse|zoom out",
    "user": "person|account|profile",
    "three dots": "ellipsis|dots|more|kebab",
    "previous": "prev",
    "Twitter or X": "twitter",
}
_HOLDERS = {"dialog": "dialog|modal", "open menu": "menu|listbox|dropdown", "table": "table|grid"}
_DESCRIBING = (
    "class",
    "id",
    "alt",
    "title",
    "aria-label",
    "href",
    "xlink:href",
    "src",
    "data-icon",
)
# In CSS pixels.
_CAPTION_REACH, _NEIGHBOUR_REACH = 280, 420
_CLEARLY_FARTHER = 2


class Resolver:
    def __init__(self, elements: list[Element], scale: float = 1) -> None:
        self._scale = scale
        self._boxes = {e.id: e.visible_box for e in elements if e.visible_box}
        self._elements = {e.id: e for e in elements if e.visible_box}
        self._below: dict[int, list[Element]] = defaultdict(list)
        for element in self._elements.values():
            for holder in self._lineage(element):
                self._below[holder.id].append(element)

    def resolve(self, phrase: str) -> list[Element]:
        """Every element that the phrase could mean. An ambiguous one gives several, or none."""
        if not (asked := _PHRASE.fullmatch(phrase)):
            raise ValueError(f"The resolver cannot read {phrase!r}")
        label = asked["before"] or asked["after"]
        found = (
            self._icons(asked["icon"]) if asked["icon"] else self._controls(asked["noun"], label)
        )
        found = [e for e in found if not any(a in found for a in list(self._lineage(e))[1:])]
        if asked["state"]:
            wanted = asked["state"] != "unchecked"
            found = [e for e in found if e.state and wanted in (e.state.checked, e.state.selected)]
        if asked["title"] or asked["holder"]:
            found = self._within(found, asked["title"], asked["holder"])
        if asked["relation"]:
            found = self._beside(found, asked["relation"], asked["anchor"])
        if asked["place"]:
            found = self._nth(found, _PLACES.index(asked["place"]), asked["side"])
        return found

    def mentions(self, words: str) -> bool:
        """Whether anything in the image says, or is named, any of the words or their stems."""
        stems = [word[:5] for word in re.findall(r"\w{3,}", words.casefold())] or [words.casefold()]
        for e in self._elements.values():
            named = (
                e.attributes.get(name, "") for name in ("alt", "title", "placeholder", "value")
            )
            own = " ".join([e.text, e.name or "", e.state.value if e.state else "", *named])
            own += self._description(e) if e.category in {"icon", "image"} else ""
            if any(stem in own.casefold() for stem in stems):
                return True
        return False

    def _lineage(self, element: Element | None) -> Iterator[Element]:
        while element:
            yield element
            element = self._elements.get(-1 if element.parent is None else element.parent)

    def _words(self, element: Element) -> str:
        """The letters, unordered, since a record does not say where a child's text goes."""
        parts = (e for e in self._below[element.id] if e.category != "icon")
        return _letters("".join(text for e in parts for text in e.line_texts))

    def _saying(self, words: str) -> list[Element]:
        wanted = _letters(words)
        return [e for e in self._elements.values() if _letters("".join(e.line_texts)) == wanted]

    def _controls(self, noun: str, label: str | None) -> list[Element]:
        found = [e for e in self._elements.values() if e.role in _ROLES[noun]]
        if noun in {"text field", "input field", "text box"}:
            found = [e for e in found if e.tag != "select"]
        if label is None:
            return [e for e in found if e.role == "tab"] if noun == "tab" else found
        if _ROLES[noun] is not _PRESSED:
            return [e for e in found if self._is_labelled(e, label)]
        wanted = _letters(label)
        found = [
            e
            for e in found
            if wanted == (self._words(e) or _letters(e.attributes.get("value") or e.name or ""))
        ]
        # A link need not look different from plain words.
        return found + (
            [e for e in self._saying(label) if e not in found] if noun != "button" else []
        )

    def _is_labelled(self, field: Element, label: str) -> bool:
        wanted, value = _letters(label), field.state.value if field.state else ""
        if wanted in (
            self._words(field),
            _letters(value or field.attributes.get("placeholder", "")),
        ):
            return True
        reach, box = _CAPTION_REACH * self._scale, self._boxes[field.id]
        is_shown = any(max(_apart(_text_box(e), box)) <= reach for e in self._saying(label))
        return is_shown and _letters(field.name or "") == wanted

    def _description(self, element: Element) -> str:
        """Every hint at what a picture or a control without text shows."""
        near = [*self._below[element.id], *list(self._lineage(element))[1:2]]
        hints = [e.attributes.get(name, "")[-200:] for e in near for name in _DESCRIBING]
        return re.sub(r"[_-]", " ", " ".join([*hints, element.name or "", element.text])).lower()

    def _icons(self, name: str) -> list[Element]:
        pattern = "|".join(filter(None, [name.lower(), _ALSO_CALLED.get(name)]))
        found = []
        for element in self._elements.values():
            is_small = max(self._boxes[element.id][2:]) <= 100 * self._scale
            is_bare = element.role in _PRESSED and not self._words(element)
            if is_small and (is_bare or element.category == "icon"):
                found += [element] if re.search(pattern, self._description(element)) else []
        return found

    def _within(self, found: list[Element], title: str | None, kind: str) -> list[Element]:
        if not title:
            return [e for e in found if any(_is_a(kind, above) for above in self._lineage(e))]
        inside: list[Element] = []
        for heading in self._saying(title):
            held = ([e for e in found if e in self._below[h.id]] for h in self._lineage(heading))
            inside += next(filter(None, held), [])
        return inside

    def _beside(self, found: list[Element], relation: str, words: str) -> list[Element]:
        if len(anchors := self._saying(words)) != 1:
            return []
        anchor, ranked = _text_box(anchors[0]), []
        axis = 1 if relation in {"under", "below", "above"} else 0
        for element in found:
            box = self._boxes[element.id]
            apart, is_after = _apart(anchor, box), box[axis] > anchor[axis]
            is_on_side = is_after == (relation in {"under", "below", "to the right of"})
            if apart[1 - axis] < 0 and (is_on_side or relation == "in the row of"):
                ranked.append((max(0, apart[axis]), element.id))
        nearest = min(ranked)[0] if ranked else 0
        if relation == "in the row of":
            return [self._elements[number] for _, number in ranked]
        if nearest > _NEIGHBOUR_REACH * self._scale:
            return []
        limit = nearest * _CLEARLY_FARTHER + 16 * self._scale
        return [self._elements[number] for distance, number in ranked if distance <= limit]

    def _nth(self, found: list[Element], number: int, side: str) -> list[Element]:
        """Ordinals do not apply if one is cut off, or two are level."""
        axis = 1 if side == "top" else 0
        found = sorted(found, key=lambda e: self._boxes[e.id][axis])
        boxes = [self._boxes[e.id] for e in found]
        is_cut = any(e.box and self._boxes[e.id][3] < 0.8 * e.box[3] for e in found[: number + 1])
        is_level = any(_apart(a, b)[axis] < -2 for a, b in pairwise(boxes))
        return [] if is_cut or is_level else found[number : number + 1]


def _is_a(kind: str, element: Element) -> bool:
    marks = [element.tag, element.attributes.get("role", ""), element.attributes.get("class", "")]
    return bool(re.search(_HOLDERS[kind], " ".join(marks[: 2 if kind == "table" else 3]).lower()))


def _letters(text: str) -> str:
    return "".join(sorted(re.sub(r"[\W_]", "", text.casefold())))


def _text_box(element: Element) -> Box:
    x, y = (min(line[n] for line in element.lines) for n in (0, 1))
    far, low = (max(line[n] + line[n + 2] for line in element.lines) for n in (0, 1))
    return x, y, far - x, low - y


def _apart(a: Box, b: Box) -> list[float]:
    return [max(a[n], b[n]) - min(a[n] + a[n + 2], b[n] + b[n + 2]) for n in (0, 1)]
