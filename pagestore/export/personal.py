"""Finding e-mail addresses, phone numbers and card numbers in text."""

import re
from collections.abc import Iterator

MASK = "█"
Span = tuple[int, int]

_EMAIL = re.compile(
    r"(?<![\w.%+-])[\w.%+-]{1,64}(?:@|%40| ?[\[(]at[\])] ?)"
    r"(?:[\w-]{1,63}(?:\.| ?[\[(]dot[\])] ?)){1,8}(?P<ending>[^\W\d_]{2,24})",
    re.IGNORECASE,
)
_FILES = {"avif", "css", "gif", "jpeg", "jpg", "js", "png", "svg", "webp"}
"""As in logo@2x.png."""
_GAP = r"[ \u00a0\u202f.\-\u2010-\u2013]"
_START, _END = r"(?<![\dA-Za-z_/=#$€£])(?<!\d[.,:-])", r"(?![\dA-Za-z_%]|[.,:/-]\d)"
_PHONES = re.compile(
    rf"""{_START}(?:
        \(?(?:\+|00){_GAP}?\d(?:[()]?{_GAP}{{0,3}}[()]?\d){{7,14}}  # with a country's code
      | (?:1{_GAP})?(?:\(\d{{3}}\){_GAP}?|\d{{3}}[.\-\u2010-\u2013])\d{{3}}{_GAP}\d{{4}}
      | (?:1{_GAP})?[2-9]\d\d\ \d{{3}}\ \d{{4}}  # like the last, in North America
      | \(?[0٠](?:\)?(?:{_GAP}|\ ?/\ ?)?\d){{8,11}}  # with a trunk prefix
      | (?:1{_GAP})?8\d\d[.-](?=[\d.-]*[A-Z])(?:[A-Z\d][.-]?){{6,10}}[A-Z\d]  # with letters
      | \(\d{{2,4}}\){_GAP}?\d{{3,5}}{_GAP}?\d{{4}}
    ){_END}""",
    re.VERBOSE,
)
_CAPTIONED = re.compile(
    r"(?:\b(?:t[eé]l(?:[eé](?:phone|fono?|fone))?|phone|call(?: us)?(?: at| on)?|fax|mobile?|cell"
    r"|whatsapp|sms|hotline|тел(?:ефон)?|τηλ(?:έφωνο)?|هاتف)|电话|電話|전화)[\s.:：#]{0,4}"
    rf"(?P<number>[+(]{{0,2}}\d(?:[()]?{_GAP}?[()]?\d){{6,14}})",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d\d?([./-])\d\d?\1\d{2,4}\b|\d{4}([./-])\d\d?\2\d\d?\b")
_CARD = re.compile(
    rf"{_START}[2-6]\d{{3}}(?P<gap>[ \u00a0-]?)"
    rf"(?:\d{{6}}(?P=gap)\d{{4,5}}|\d{{4}}(?P=gap)\d{{4}}(?P=gap)\d{{4}}(?:(?P=gap)\d{{3}})??){_END}"
)
_WORTH_READING = re.compile(r"@|%40|[\[(]at[\])]|\d\d", re.IGNORECASE)


def personal_spans(text: str) -> list[Span]:
    """In order, and joined where they overlap."""
    spans: list[Span] = []
    for start, end in sorted(_spans(text)) if _WORTH_READING.search(text) else []:
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def email_spans(text: str) -> list[Span]:
    return [m.span() for m in _EMAIL.finditer(text) if m["ending"].lower() not in _FILES]


def _spans(text: str) -> Iterator[Span]:
    yield from email_spans(text)
    yield from (m.span() for m in _CARD.finditer(text) if _has_check_digit(m[0]))
    yield from (m.span() for m in _PHONES.finditer(text) if _is_phone(m[0]))
    yield from (m.span("number") for m in _CAPTIONED.finditer(text) if not _DATE.match(m["number"]))


def _is_phone(number: str) -> bool:
    """Not a date, a decimal fraction, or figures side by side."""
    groups = re.findall(r"\d+", number)
    is_fraction = re.fullmatch(r"[+\d]\d*\.\d+", number) and len(groups[0]) == 1
    is_french = len(groups) == 5 and {len(group) for group in groups} == {2}
    is_row = sum(len(group) == 1 for group in groups) > 2
    return is_french or not (_DATE.match(number) or is_fraction or is_row)


def _has_check_digit(number: str) -> bool:
    """Luhn's."""
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def mask_for(text: str) -> str:
    """About as wide, since a block is wider than a letter."""
    return MASK * max(1, round(len(text) * 0.75))


def masked(text: str, spans: list[Span] | None = None) -> str:
    """With those spans masked, or by default all that is personal in it."""
    for start, end in reversed(personal_spans(text) if spans is None else spans):
        text = text[:start] + mask_for(text[start:end]) + text[end:]
    return text


def masked_url(url: str) -> str:
    """A long number in a URL is nearly always an id."""
    return masked(url, email_spans(url))


def masked_pieces(pieces: list[str]) -> list[str]:
    """Read as one text, since markup may divide an address."""
    spans, result, start = personal_spans("".join(pieces)), [], 0
    for piece in pieces:
        end = start + len(piece)
        own = [
            (max(a, start) - start, min(b, end) - start) for a, b in spans if a < end and b > start
        ]
        result.append(masked(piece, own if piece else []))
        start = end
    return result
