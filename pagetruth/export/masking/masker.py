"""Masking e-mail addresses, phone numbers, card numbers and keys in text."""

import itertools
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from pagetruth.export.masking.escapes import Span, unescaped
from pagetruth.export.masking.keys import key_spans, named_spans
from pagetruth.export.masking.phones import Regions, international_spans, phone_spans
from pagetruth.records.labels import MASK

_AT = re.compile(r"@|\[at\]|\(at\)")
_MAILBOX = re.compile(r"[\w.+-]{1,64}(?:'[\w.+-]{1,32})?\Z")
_DOMAIN = re.compile(
    r"(?!\d+(?:\.\d|x[._-]))(?:[\w-]{1,63}(?:\.| ?[\[(]dot[\])] ?)){1,8}[^\W\d_]{2,24}"
)
_FILE_ENDING = re.compile(r"(?:\.min)?\.(?:avif|css|gif|jpe?g|m?js|json|mp4|png|svg|webp|woff)$")
"""As in logo@dark.png."""
_CONTACT = re.compile(
    r"""(?:mailto:|tel:|sms:|callto:|fax:|/wa\.me/|/email-protection#|data-cfemail=")"""
    r"""(?<![a-z]tel:)(?:(?<=[#"])[\da-f]+|[+(\d/][\d+()./ -]{3,}\d|(?<=mailto:)[\w.+-]+@[\w.-]+)"""
)
_CARD = re.compile(
    r"[2-6](?<![\dA-Za-z_/#$€£].)(?<!\w[.-].)(?<!\d[,:].)\d{3}(?P<gap>[\s+-]{0,2})"
    r"(?:\d{6}(?P=gap)\d{4,5}|\d{4}(?P=gap)\d{4}(?P=gap)\d{4}(?:(?P=gap)\d{3})??)"
    r"(?![\dA-Za-z_%]|[.,:/-]\d)"
)
_ISSUED = re.compile(r"(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|62\d{17}|3[47]\d{13}|3[068]\d{12}")
_ID_BEFORE = re.compile(r"""id["']?[:=] ?["']?$""")
_WORTH_READING = re.compile(r"[@%\d]|[\[(&\\]|[:=_-].{5}|\S{20}")
_LAYERS = 3
"""Levels of escaping, as in a URL within a URL within an attribute."""
_SHORTEST_KNOWN = 6


class Masker:
    """Masks one page's text. A value marked as private is then masked wherever it occurs."""

    def __init__(self, regions: Regions = (), made_up: Iterable[str] = ()) -> None:
        """The values that are `made_up` are nobody's, and stay however they look."""
        self.divided_runs: set[str] = set()
        """Texts that hold a part of a value. A state may show one without the others."""
        self._regions = regions
        self._made_up = {_letters(value) for value in made_up}
        self._known: set[str] = set()
        self._pattern: re.Pattern[str] | None = None
        self._found: dict[tuple[str, bool], list[Span]] = {}

    def learn(self, values: Iterable[str]) -> None:
        plain = ("".join(_lower(value).split()) for value in values if not self.is_made_up(value))
        if new := {value for value in plain if len(value) >= _SHORTEST_KNOWN} - self._known:
            self._known |= new
            ordered = sorted(self._known, key=lambda value: (-len(value), value))
            self._pattern = re.compile("|".join(r"\s*".join(map(re.escape, v)) for v in ordered))

    def is_made_up(self, value: str) -> bool:
        """Also if it is escaped, cut short, or punctuated as a field's script prefers."""
        if not self._made_up:
            return False
        for _ in range(_LAYERS):
            value = unescaped(value)[0]
        letters = _letters(value)
        return bool(letters) and any(letters in own for own in self._made_up)

    def spans(self, text: str, is_prose: bool = True) -> list[Span]:
        """Sorted, disjoint spans to mask. A bare number is a phone number only in prose."""
        if (key := (text, is_prose)) not in self._found:
            is_worth = _WORTH_READING.search(text)
            found = self._by_form(text, is_prose, _LAYERS) if is_worth else ()
            self._found[key] = merged(s for s in found if not self.is_made_up(text[slice(*s)]))
        return merged([*self._found[key], *self.known_spans(text)])

    def known_spans(self, text: str) -> list[Span]:
        if not self._pattern or len(text) < _SHORTEST_KNOWN:
            return []
        layers: list[Callable[[Span], Span]] = []
        for _ in range(_LAYERS):
            plain, original = unescaped(text)
            if len(plain) == len(text):
                break
            text, layers = plain, [original, *layers]
        spans = [found.span() for found in self._pattern.finditer(_lower(text))]
        for original in layers:
            spans = list(map(original, spans))
        return spans

    def text(self, text: str) -> str:
        return masked(text, self.spans(text))

    def code(self, text: str) -> str:
        """For a URL, a style or a script."""
        return masked(text, self.spans(text, is_prose=False))

    def _by_form(self, text: str, is_prose: bool, layers: int) -> Iterator[Span]:
        lower = _lower(text)
        yield from named_spans(text, lower)  # first as it is, since a value may hold a %26
        plain, original = unescaped(text)
        if layers and len(plain) < len(text):
            yield from map(original, self._by_form(plain, is_prose, layers - 1))
            return
        yield from _email_spans(lower)
        yield from _card_spans(lower)
        yield from key_spans(text, lower)
        yield from international_spans(text)
        for contact in _CONTACT.finditer(lower):
            scheme = re.match(r'.*?(?:me/|[:#"])', contact[0])
            yield contact.start() + (scheme.end() if scheme else 0), contact.end()
        if is_prose:
            yield from phone_spans(text, self._regions)


def _lower(text: str) -> str:
    """The result has the same length."""
    return text.replace("İ", "i").lower()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _lower(text)))


def _email_spans(text: str) -> Iterator[Span]:
    for at in _AT.finditer(text):
        start, end = at.span()
        if at[0] != "@":
            start, end = start - text.endswith(" ", 0, start), end + text.startswith(" ", end)
        if not (domain := _DOMAIN.match(text, end)):
            continue
        if ending := _FILE_ENDING.search(domain[0]):
            domain = _DOMAIN.fullmatch(text, end, end + ending.start())
        if domain and (mailbox := _MAILBOX.search(text, max(0, start - 97), start)):
            yield mailbox.start(), domain.end()


def _card_spans(text: str) -> Iterator[Span]:
    for found in _CARD.finditer(text):
        digits, start = re.sub(r"\D", "", found[0]), found.start()
        is_id = not found["gap"] and _ID_BEFORE.search(text, max(0, start - 6), start)
        if _ISSUED.fullmatch(digits) and _has_check_digit(digits) and not is_id:
            yield found.span()


def _has_check_digit(number: str) -> bool:
    """The Luhn checksum."""
    digits = [int(digit) for digit in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def merged(spans: Iterable[Span]) -> list[Span]:
    """Sorted, with overlapping spans merged."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def divided(spans: list[Span], pieces: list[str]) -> Iterator[list[tuple[int, Span]]]:
    """For each span of the pieces joined, its parts: the piece's number, and the span within it."""
    starts = [0, *itertools.accumulate(map(len, pieces))] if spans else []
    for start, end in spans:
        numbers = range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
        yield [
            (n, (max(start, starts[n]) - starts[n], min(end, starts[n + 1]) - starts[n]))
            for n in numbers
            if pieces[n].strip()
        ]


def mask_for(text: str) -> str:
    """A mask about as wide as the text. A block is wider than a letter."""
    return MASK * max(1, round(len(text) * 0.75))


def masked(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], mask_for(text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])
