"""Masking HTML, SVG and attributes."""

import base64
import binascii
import itertools
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping

from pagetruth.export.masking.escapes import Span
from pagetruth.export.masking.keys import is_secret_name, looks_secret
from pagetruth.export.masking.masker import Masker, divided, mask_for, masked, merged

_PROSE = {"alt", "title", "value", "placeholder", "label", "content", "srcdoc", "data-tooltip"}
_PROSE |= {"aria-label", "aria-description", "aria-valuetext", "data-title", "data-content"}
_NAMING = ("name", "id", "property", "aria-label", "autocomplete")
_MARKUP = re.compile(
    r"""(?is)(<(?:style|script)\b.*?</(?:style|script)>|<!--.*?-->|<[a-z/!](?:"[^"]*"|[^">])*>)"""
)
_ATTRIBUTE = re.compile(r'\s([^\s="]+)="([^"]*)"')
_WITH_PROSE = re.compile(rf'\s(?:{"|".join(sorted(_PROSE))})="[^"]')
_INLINE = re.compile(
    r"(?i)<!--|</?(abbr|b|bd[io]|code|em|font|i|kbd|mark|s|samp|small|t?span|strong|tt|u|wbr)[\s>]"
)
_NO_TEXT = re.compile(
    r""" (?:d|points|viewBox|transform|coords)="[-+\d\s.,()a-zA-Z]*"|;base64,[A-Za-z\d+/]{64,}=*"""
)
_TEXT_IN_BASE64 = re.compile(
    r"data:(?:image/svg|text/|application/json)[\w+;=-]*;base64,([A-Za-z\d+/]+=*)"
)


def masked_html(masker: Masker, html: str, fragments: set[str] | None = None) -> str:
    """For HTML as Chromium writes it. `fragments` gets the parts of values that tags divide."""
    html = _TEXT_IN_BASE64.sub(lambda found: _masked_data(masker, found), html)
    pieces = _MARKUP.split(html)
    starts = [0, *itertools.accumulate(map(len, pieces))]
    spans = _code_spans(masker, html)
    for parts in _text_parts(masker, pieces):
        for place, (start, end) in parts:
            spans.append((starts[place] + start, starts[place] + end))
            if fragments is not None and len(parts) > 1:
                fragments.add(pieces[place][start:end].strip())
    for place in range(1, len(pieces), 2):
        own = _tag_spans(masker, pieces[place])
        spans += ((starts[place] + start, starts[place] + end) for start, end in own)
    return masked(html, merged(spans))


def masked_attributes(masker: Masker, attributes: Mapping[str, str]) -> dict[str, str]:
    result, secret = {}, secret_attribute(attributes)
    for name, value in attributes.items():
        value = _TEXT_IN_BASE64.sub(lambda found: _masked_data(masker, found), value)
        if name == secret:
            result[name] = mask_for(value)
            continue
        lead = f' {name}="'  # which may say what the value is
        spans = _code_spans(masker, f'{lead}{value}"') if len(value) > 2 else []
        spans = [(max(0, a - len(lead)), b - len(lead)) for a, b in spans if b > len(lead)]
        result[name] = masked(
            value, merged(spans + masker.spans(value) if name in _PROSE else spans)
        )
    return result


def holds_secret(attributes: Mapping[str, str], value: str, label: str = "") -> bool:
    """Whether a field's type or one of its names says so of its value."""
    names = [label, *(attributes.get(name, "") for name in _NAMING)]
    is_declared = attributes.get("type") in {"password", "tel"} or re.search(
        r"cc-(number|csc)|one-time-code", attributes.get("autocomplete", "")
    )
    return bool(value and is_declared) or (
        looks_secret(value, 6) and any(map(is_secret_name, names))
    )


def secret_attribute(attributes: Mapping[str, str]) -> str | None:
    """The attribute that holds a secret field's value, or a `meta` tag's token."""
    name = "value" if "value" in attributes else "content"
    return name if name in attributes and holds_secret(attributes, attributes[name]) else None


def _code_spans(masker: Masker, code: str) -> list[Span]:
    """Skips SVG path data and embedded files."""
    pieces, starts, lost, done = [], [0], [0], 0
    for skipped in _NO_TEXT.finditer(code):
        pieces.append(code[done : skipped.start() + 1])
        starts.append(starts[-1] + len(pieces[-1]))
        lost.append((done := skipped.end()) - starts[-1])
    spans = masker.spans("".join([*pieces, code[done:]]), is_prose=False)
    return [(a + (shift := lost[bisect_right(starts, a) - 1]), b + shift) for a, b in spans]


def _text_parts(masker: Masker, pieces: list[str]) -> Iterator[list[tuple[int, Span]]]:
    """Finds new values across inline tags, and known values across any tags."""
    breaks = [n for n in range(1, len(pieces), 2) if not _INLINE.match(pieces[n])]
    for before, end in itertools.pairwise([-1, *breaks, len(pieces)]):
        texts = pieces[before + 1 : end : 2]
        if (text := "".join(texts)) and not text.isspace():
            for parts in divided(masker.spans(text), texts):
                yield [(before + 1 + 2 * number, span) for number, span in parts]
    for parts in divided(masker.known_spans("".join(pieces[::2])), pieces[::2]):
        yield [(2 * number, span) for number, span in parts]


def _tag_spans(masker: Masker, tag: str) -> Iterator[Span]:
    if tag.startswith("<!--"):
        yield from masker.spans(tag)
    elif not tag.startswith(("<script", "<style")) and _WITH_PROSE.search(tag):
        found = list(_ATTRIBUTE.finditer(tag))
        secret = secret_attribute({attribute[1]: attribute[2] for attribute in found})
        for attribute in found:
            if attribute[1] == secret:
                yield attribute.span(2)
            elif attribute[1] in _PROSE:
                start = attribute.start(2)
                yield from ((start + a, start + b) for a, b in masker.spans(attribute[2]))


def _masked_data(masker: Masker, uri: re.Match[str]) -> str:
    try:
        text = base64.b64decode(uri[1]).decode()
    except (binascii.Error, UnicodeDecodeError):
        return uri[0]
    if (now := masked_html(masker, text)) == text:
        return uri[0]
    return uri[0].removesuffix(uri[1]) + base64.b64encode(now.encode()).decode()
