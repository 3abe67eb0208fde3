"""Masking what is personal in a capture's record, its HTML and its pixels alike."""

import dataclasses
import io
import re
from collections import defaultdict

from msgspec.structs import replace
from PIL import Image, ImageDraw

from pagestore.captures import Capture
from pagestore.export.personal import mask_for, masked, masked_pieces, masked_url, personal_spans
from pagestore.geometry import bottom, gaps, right
from pagestore.records import Box, Element, Record

_COLOUR = "#555555"
_CONTACT = re.compile(r"(?is)(\s*(?:mailto|tel|sms|callto|fax):|https?://wa\.me/)(.+)")
_GEOMETRY = {"d", "points", "viewbox", "transform", "coords", "style", "srcset", "src", "values"}
_ENCODED = {"data-cfemail"}
_MARKUP = re.compile(
    r"""(?is)(<(?:style|script)\b.*?</(?:style|script)>|<!--.*?-->|<[a-z/!](?:"[^"]*"|[^">])*>)"""
)
_ATTRIBUTE = re.compile(r'(\s)([^\s="]+)="([^"]*)"')
_INLINE = re.compile(r"(?i)<!--|</?(b|bd[io]|code|em|font|i|mark|small|span|strong|u|wbr)[\s>]")


def redacted(capture: Capture, image: Image.Image) -> tuple[Capture, Image.Image]:
    """A record has no box for a word, so the whole run of text around it is masked."""
    record, boxes = capture.record, list[Box]()
    split = _split_lines(record)
    elements = [_element(record, element, split[element.id], boxes) for element in record.elements]
    record = replace(
        record,
        url=masked_url(record.url),
        final_url=masked_url(record.final_url),
        title=masked(record.title),
        elements=elements,
    )
    if not boxes:
        return dataclasses.replace(capture, record=record), image
    image, file = image.copy(), io.BytesIO()
    for box in boxes:
        edges = box[0] - 1, box[1] - 1, right(box) + 1, bottom(box) + 1
        ImageDraw.Draw(image).rectangle(edges, _COLOUR)
    image.save(file, record.screenshot.file.rpartition(".")[2], compress_level=2, quality=95)
    return Capture(record, file.getvalue()), image


def masked_html(html: str) -> str:
    """For HTML as Chromium writes it."""
    pieces = _MARKUP.split(html.replace("&nbsp;", "\u00a0"))
    start = 0
    for place in range(1, len(pieces) + 1, 2):
        if place == len(pieces) or not _INLINE.match(pieces[place]):
            pieces[start:place:2] = masked_pieces(pieces[start:place:2])
            start = place + 1
        if place < len(pieces):
            pieces[place] = _masked_markup(pieces[place])
    return "".join(pieces)


def _masked_markup(markup: str) -> str:
    if markup.startswith("<style"):
        return masked_url(markup) if "content:" in markup else markup
    if markup.startswith(("<script", "<!--")):
        return masked(markup)
    return _ATTRIBUTE.sub(lambda m: f'{m[1]}{m[2]}="{_masked_attribute(m[2], m[3])}"', markup)


def _masked_attribute(name: str, value: str) -> str:
    if name.lower() in _GEOMETRY or value.startswith("data:"):
        return value
    if name in _ENCODED or "/email-protection#" in value:
        return mask_for(value)
    if contact := _CONTACT.fullmatch(value):
        return contact[1] + mask_for(contact[2])
    return masked_url(value) if name in {"href", "action", "id", "class"} else masked(value)


def _element(record: Record, element: Element, split: set[int], boxes: list[Box]) -> Element:
    parent = record.elements[element.parent or 0]
    hrefs = (each.attributes.get("href", "") for each in (element, parent))
    is_number = sum(map(str.isdigit, element.text)) >= 5 and any(map(_CONTACT.match, hrefs))
    text, lines = element.text, list(element.line_texts)
    for number in range(len(lines)) if is_number else sorted(split | _personal_lines(element)):
        boxes.append(element.lines[number])
        lines[number] = mask_for(lines[number])
    text = mask_for(text) if is_number else masked(text)
    for number in split:
        text = re.sub(re.escape(element.line_texts[number]), lines[number], text, flags=re.I)

    state, value = element.state, element.state.value if element.state else ""
    shown = value or element.attributes.get("placeholder", "")
    if element.tag == "img" and element.uncertain:  # a broken picture shows its alternative
        shown = element.attributes.get("alt", "")
    elif element.attributes.get("type") in {"button", "submit", "reset"}:
        shown = element.attributes.get("value", "")
    if element.visible_box and personal_spans(shown):
        boxes.append(element.visible_box)
    return replace(
        element,
        attributes={name: _masked_attribute(name, v) for name, v in element.attributes.items()},
        text=text,
        line_texts=lines,
        name=element.name and (mask_for(element.name) if is_number else masked(element.name)),
        state=state and replace(state, value=masked(value)),
    )


def _personal_lines(element: Element) -> set[int]:
    """Also a line with only a part of an address, which wraps or is clipped."""
    if not (spans := personal_spans(element.text)):
        return {n for n, line in enumerate(element.line_texts) if personal_spans(line)}
    found, whole, start = set(), element.text.lower(), 0
    for number, line in enumerate(element.line_texts):
        place = whole.find(line.removesuffix("…").lower(), start)
        start = max(start, place + len(line.removesuffix("…")) if place >= 0 else 0)
        if place < 0 or any(a < start and b > place for a, b in spans):
            found.add(number)
    return found


def _split_lines(record: Record) -> dict[int, set[int]]:
    """By element, the runs that make an address or a number only with those that they touch."""
    rows: list[list[tuple[Box, str, int, int]]] = []
    runs = [
        (line, text, element.id, number)
        for element in record.elements
        for number, (line, text) in enumerate(zip(element.lines, element.line_texts, strict=True))
    ]
    ends: dict[int, list[list[tuple[Box, str, int, int]]]] = defaultdict(list)
    for run in sorted(runs):
        nearby = (row for x in range(-6, 3) for row in ends[round(run[0][0]) + x])
        row = next((row for row in nearby if _touches(row[-1][0], run[0])), None)
        if row is None:
            rows.append(row := [])
        row.append(run)
        ends[round(right(run[0]))].append(row)
    found: dict[int, set[int]] = defaultdict(set)
    for row in (row for row in rows if len(row) > 1):
        # The record does not say whether there is a space between two runs.
        for gap in ("", " "):
            pieces = [text + gap for _, text, _, _ in row]
            for (*_, element, number), piece, now in zip(
                row, pieces, masked_pieces(pieces), strict=True
            ):
                if now != masked(piece):
                    found[element].add(number)
    return found


def _touches(left: Box, other: Box) -> bool:
    across, down = gaps(left, other)
    return -2.5 <= across <= 6.5 and -down >= 0.6 * min(left[3], other[3])
