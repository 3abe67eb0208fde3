"""Finding phone numbers, as they are written where a page comes from."""

import functools
import locale
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, PhoneNumberType

from pagetruth.export.masking.escapes import Span
from pagetruth.records.record import Record

Regions = tuple[str, ...]

_WIDESPREAD = ("US", "GB", "DE", "FR", "CN", "IN", "JP", "BR", "AU", "RU")
"""Regions whose numbers are found on any page, if written in the usual way."""
_GAP = r"[ \n\u00a0\u202f.\-\u2010-\u2013]"
_END = r"(?![\dA-Za-z_%]|[.,:/-]\d)"
_FIGURES = re.compile(rf"[+＋(]{{0,2}} ?\d(?:(?:\)?(?:{_GAP}|/){{0,3}}\(?)\d){{6,}}")
_INTERNATIONAL = re.compile(rf"\+(?<![\w+/)\].]\+)[1-9](?:\)?{_GAP}?\(?\d){{7,14}}{_END}")
_AMERICAN = re.compile(
    rf"(?:1{_GAP})?(?:\(\d{{3}}\){_GAP}?|\d{{3}}[.\-\u2010-\u2013])\d{{3}}{_GAP}\d{{4}}"
)
_WITH_LETTERS = re.compile(
    rf"(?<![\w.-])(?:1{_GAP})?8(\d)\1[.-](?=[\d.-]*[A-Z])(?:[A-Z\d][.-]?){{6,10}}[A-Z\d]{_END}"
)
_CAPTION = re.compile(
    r"(?:\b(?:t[eé]l(?:[eé](?:phone|fono?|fone))?|phone|call(?: us)?(?: at| on)?|fax|mobile?|cell"
    r"|whatsapp|sms|hotline|тел(?:ефон)?|τηλ(?:έφωνο)?|هاتف)|电话|電話|手机|전화)"
    r"(?: n[ou]\w*)?[\s.:：#]{0,4}$",
    re.IGNORECASE,
)
_OTHER_BEFORE = re.compile(
    r"(?:\b(?:is[bs]n(?:-1[03])?|id|sku|ean|upc|order|invoice|ref|version|build|vat|iban)"
    r"(?: n[ou]\w*)?[\s.:#]{0,3}|[A-Za-z_/=#]|[$€£¥₹] ?|\w[.,:-](?<=\d.)|\w-\.?)$",
    re.IGNORECASE,
)
_OTHER_AFTER = re.compile(
    r"[\dA-Za-z_%]|[.,:/-]\d|-[A-Za-z]|\s?(?:[€$£₽円元%]|kr\b|zł|EUR|USD|CHF)"
)
_OTHER_FORM = re.compile(
    r"""\d\d?([./-])\d\d?\1\d\d\b.* | \d{5}-\d{4}                     # dates, ZIP codes
      | .*\d\s\d+\.\d+\s.*                                              # coordinates
      | (?:(?:19|20)\d\d\W{0,3})+ | \d\d?[./](?:19|20)\d\d\b.*          # years, months
      | \d\d?\.\d\d\ ?[-–]\ ?\d\d?\.\d\d.* | [0-2]\d[03]0\ ?[-–]\ ?[0-2]\d[03]0   # hours
      | \+?\d+\.\d+ | \d{1,3}(?:\.\d{1,3}){3} | \d\d?\.\d\.[\d.]+       # fractions, versions
      | \+?[1-9]\d{0,2}(?:\.\d{3})+ | \+?[1-9]\d{0,2}(?:\s\d{3})*\s000  # thousands
      | (?:97[89]-)?\d{1,5}-\d{1,7}-\d{1,7}-\d                          # ISBNs""",
    re.VERBOSE | re.DOTALL,
)
_DATE = re.compile(
    r"(?<![\d./-])(?:\d\d?([./-])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d([./-])\d\d?\2\d\d?)(?!\d)"
)
_FRENCH = re.compile(r"0\d([.-])\d\d(?:\1\d\d){3}")
_DIGITS, _MOST_WORDS, _CONTEXT = range(7, 18), 7, 24


def regions_of(record: Record) -> Regions:
    """A page's phone regions, from its language, its domain and the browser's locale."""
    ending = (urlsplit(record.final_url).hostname or "").rpartition(".")[2]
    found = ["gb" if ending == "uk" else ending]
    for tag in (record.language, (record.profile and record.profile.locale) or ""):
        language, *rest = re.split("[-_]", tag.lower())
        usual = locale.locale_alias.get(language, "").partition("_")[2][:2]
        found.append(next((part for part in rest if len(part) == 2), usual))
    known = (name.upper() for name in found if name.upper() in phonenumbers.SUPPORTED_REGIONS)
    return tuple(dict.fromkeys(known))


def international_spans(text: str) -> Iterator[Span]:
    """Phone numbers that are recognisable even in a script or a URL."""
    for found in _INTERNATIONAL.finditer(text):
        number = not _OTHER_FORM.fullmatch(found[0]) and _parsed(found[0], None)
        if number and phonenumbers.is_valid_number(number):
            yield found.span()


def phone_spans(text: str, regions: Regions) -> Iterator[Span]:
    yield from (found.span() for found in _WITH_LETTERS.finditer(text))
    if not _FIGURES.search(text):
        return
    text = _DATE.sub(lambda date: "~" * len(date[0]), text)
    for figures in _FIGURES.finditer(text):
        # A number may stand beside another, or beside a postcode.
        words = [w.span() for w in re.compile(r"[^\s/]+").finditer(text, *figures.span())]
        done = 0
        for place, (start, _) in enumerate(words):
            for _, end in reversed(words[place : place + _MOST_WORDS]) if start >= done else []:
                is_part = (start, end) != (words[0][0], words[-1][1])
                if _is_phone_at(text, start, end, regions, is_part):
                    yield start, (done := end)
                    break


def _is_phone_at(text: str, start: int, end: int, regions: Regions, is_part: bool) -> bool:
    written, before = text[start:end], text[max(0, start - _CONTEXT) : start]
    groups = re.findall(r"\d+", written)
    if sum(map(len, groups)) not in _DIGITS or not written[-1].isdigit():
        return False
    if _OTHER_FORM.fullmatch(written) and not _FRENCH.fullmatch(written):
        return bool(_CAPTION.search(before)) and min(map(len, groups)) > 2
    if _CAPTION.search(before):
        return True
    is_plus, is_listed = written.lstrip("(")[0] in "+＋", re.search(r"\d{3}/$", before)
    if not (is_plus or is_listed) and _OTHER_BEFORE.search(before):
        return False
    if _OTHER_AFTER.match(text, end) and not (is_part and text[end] == "/"):
        return False
    return sum(len(group) == 1 for group in groups) <= 2 and _is_phone(written, regions, is_part)


@functools.lru_cache(4096)
def _is_phone(written: str, regions: Regions, is_part: bool) -> bool:
    if written.lstrip("(").startswith(("+", "＋", "00")):
        number = _parsed("+" + written.lstrip("(+＋0"), None)
        is_sure = not (is_part or written.startswith("00"))
        test = phonenumbers.is_possible_number if is_sure else phonenumbers.is_valid_number
        return bool(number and test(number))
    if _AMERICAN.fullmatch(written):
        return True
    groups = re.findall(r"\d+", phonenumbers.normalize_digits_only(written, True))
    digits = "".join(groups)
    for region in dict.fromkeys([*regions, *_WIDESPREAD]):
        is_own = region in regions
        if not (is_own or len(groups) > 1):
            continue
        if not ((number := _parsed(written, region)) and phonenumbers.is_valid_number(number)):
            continue
        usual = re.findall(r"\d+", phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL))
        is_mobile = phonenumbers.number_type(number) == PhoneNumberType.MOBILE
        # Without its trunk prefix nearly any row of figures is a German number.
        is_whole = digits.endswith("".join(usual))
        if len(groups) == 1:
            is_plain = len(digits) >= 9 if digits[0] == "0" else len(digits) >= 10 and is_mobile
            if is_plain and (is_whole or region == "IN"):
                return True
        elif groups[-len(usual) :] == usual or (
            is_whole and (digits[0] == "0" if is_part or not is_own else True) and len(digits) > 7
        ):
            return True
    return False


def _parsed(written: str, region: str | None) -> PhoneNumber | None:
    try:
        return phonenumbers.parse(" ".join(written.split()), region)
    except phonenumbers.NumberParseException:
        return None
