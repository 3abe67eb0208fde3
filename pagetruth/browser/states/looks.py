"""Telling whether two opened widgets are of one kind, whatever data they hold."""

import hashlib
import re
from collections.abc import Iterable

import msgspec

from pagetruth.browser.states.changes import new_elements
from pagetruth.browser.states.screens import Screen
from pagetruth.browser.states.targets import Opener
from pagetruth.records.record import Element
from pagetruth.records.states import Widget

_MAX_PARTS = 60
_WORD = re.compile(r'"[^"]{1,60}"|“[^”]{1,60}”|\w*\d\w*|([^\W\d_]+)')
"""Its group is empty for a quoted name, and for a word with a digit."""
_DATE = re.compile(
    r"\d[:.]\d\d\b.*\b\d{4}\b|\b(19|20)\d\d\b.*\d[:.]\d\d|\b\d{1,4}([-/.])\d\d?\2\d{2,4}\b"
    r"|^\W*(\w+\W+)?(\w+\W+\d\d?\w*|\d\d?\w*\W+\w+)\W+(19|20)\d\d\W*$"
)
_LONGEST_DATE = 60


class Look(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a widget is made of and says. Parts and words are digests, so no text is stored."""

    name: str
    parts: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()

    def is_like(self, other: "Look") -> bool:
        """Names and other data change some of a widget's words. Another menu changes most."""
        return (
            self.name == other.name
            and _share_half(self.parts, other.parts)
            and _share_half(self.words, other.words)
        )


def tooltip_look(face: str) -> Look:
    """A tooltip is all data, so only what it hangs on counts. See `Opener.face`."""
    return Look(f"{Widget.TOOLTIP} {face}")


def look_of(opener: Opener, before: Screen, after: Screen) -> Look | None:
    """None for tabs and accordions. They hold the page's own content, not a widget's."""
    new = new_elements(before, after)
    text = " ".join(filter(None, (element.text or element.name for element in new)))
    match after.widget:
        case Widget.TOOLTIP:
            is_date = len(text) < _LONGEST_DATE and _DATE.search(text)
            return tooltip_look("date" if is_date else opener.face)
        case Widget.DATE_PICKER:
            return Look(after.widget)
        case Widget.TAB | Widget.ACCORDION:
            return None
    words = (found[1] for found in _WORD.finditer(f"{opener.caption} {text}".lower()))
    return Look("layer", _digests(map(_make_of, new)), _digests(filter(None, words)))


def digest(text: str, size: int = 8) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=size).hexdigest()


def _make_of(element: Element) -> str:
    classes = re.sub(r"\d+", "", element.attributes.get("class", "")).split()
    return " ".join([element.tag, element.attributes.get("role", ""), *classes[:1]])


def _digests(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(digest(text, 3) for text in list(dict.fromkeys(texts))[:_MAX_PARTS])


def _share_half(a: frozenset[str], b: frozenset[str]) -> bool:
    return len(a & b) * 2 >= len(a | b)
