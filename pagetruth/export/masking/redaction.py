"""Masking what is private in a capture's elements, its HTML and its pixels alike."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pagetruth.export.loaded import LoadedCapture
from pagetruth.export.masking.keys import is_secret_name, looks_secret
from pagetruth.export.masking.markup import (
    holds_secret,
    masked_attributes,
    masked_html,
    secret_attribute,
)
from pagetruth.export.masking.masker import Masker, mask_for
from pagetruth.export.masking.runs import split_values
from pagetruth.records.geometry import bottom, right
from pagetruth.records.labels import MASK
from pagetruth.records.record import Box, Element, Record

_GREY = 0x55
_CONTACT = re.compile(r"(?i)\s*(?:tel|sms|callto|fax):|https?://wa\.me/")
_LONGEST_CAPTION = 40


def learn_values(record: Record, masker: Masker) -> None:
    """Tells the masker the values that only their place on the page shows to be private."""
    values = list(_known_by_context(record, masker))
    for parts in split_values(record, masker):
        values.append("".join(part for _, part in parts))
        masker.divided_runs.update(run.text for run, _ in parts)
    masker.learn(values)


def redacted(loaded: LoadedCapture, masker: Masker) -> LoadedCapture:
    """A record has no box for a word, so the whole run of text around it is masked.

    It paints on the screenshot that it is given.
    """
    record, bars, fragments = loaded.record, list[Box](), set[str]()
    learn_values(record, masker)
    html = masked_html(masker, loaded.html, fragments)
    elements = [_element(e, masker, fragments, bars) for e in record.elements]
    record = replace(record, elements=elements)
    if not bars:
        return loaded._replace(record=record, html=html)
    pixels = loaded.screenshot()
    for box in bars:
        left, top, end, foot = (
            max(0, int(v)) for v in (box[0] - 1, box[1] - 1, right(box), bottom(box))
        )
        pixels[top : foot + 2, left : end + 2] = _GREY
    return LoadedCapture(record, loaded.screenshot, None, html, tuple(dict.fromkeys(bars)))


def _known_by_context(record: Record, masker: Masker) -> Iterator[str]:
    """Values that their form alone would not give away in a script or an attribute."""
    caption = ""
    for element in record.elements:
        text, attributes = element.text, element.attributes
        value = element.state.value if element.state else ""
        if holds_secret(attributes, value, element.name or caption) and not value.isalpha():
            yield value
        if (name := secret_attribute(attributes)) and not attributes[name].isalpha():
            yield attributes[name]
        if is_secret_name(caption) and looks_secret(text, 8):
            yield text
        if sum(map(str.isdigit, text)) >= 5 and _is_in_contact_link(record, element):
            yield from re.findall(r"[+(]*\d[\d\W]{4,}\d", text)
        for shown in filter(None, (text, value)):
            own = (shown[start:end] for start, end in masker.spans(shown))
            yield from (each for each in own if not masker.spans(each, is_prose=False))
        if text:
            caption = text if len(text) <= _LONGEST_CAPTION else ""


def _is_in_contact_link(record: Record, element: Element) -> bool:
    parent = record.elements[element.parent or 0]
    return any(_CONTACT.match(each.attributes.get("href", "")) for each in (element, parent))


def _element(element: Element, masker: Masker, fragments: set[str], bars: list[Box]) -> Element:
    text, lines = masker.text(element.text), list(element.line_texts)
    split = {number for number, line in enumerate(lines) if line in masker.divided_runs}
    for number in sorted(split | _private_lines(element, masker)):
        bars.append(element.lines[number])
        lines[number] = mask_for(lines[number])
    # A run's own part of a divided value may have been masked in `text` already.
    parts = [part for n in split for part in masker.text(element.line_texts[n]).split(MASK)]
    for part in sorted(filter(str.strip, {*parts, *(() if lines else fragments)}), key=_longest):
        text = re.sub(re.escape(part), mask_for(part), text, flags=re.IGNORECASE)

    state, attributes = element.state, masked_attributes(masker, element.attributes)
    if state and state.value and not masker.is_made_up(state.value):
        is_secret = holds_secret(element.attributes, state.value, element.name or "")
        state = replace(state, value=(mask_for if is_secret else masker.text)(state.value))
    if element.tag == "img" and element.uncertain:  # a broken picture shows its alternative
        shown = "alt"
    elif element.attributes.get("type") in {"button", "submit", "reset"}:
        shown = "value"
    else:
        shown = "" if state and state.value else "placeholder"
    is_changed = state != element.state or attributes.get(shown) != element.attributes.get(shown)
    is_option = element.tag == "option" and not lines and text != element.text
    if element.visible_box and (is_changed or is_option):
        bars.append(element.visible_box)
    style = element.style
    if "url(" in style.background_image:
        (picture,) = masked_attributes(masker, {"style": style.background_image}).values()
        style = replace(style, background_image=picture)
    name = element.name and masker.text(element.name)
    return replace(
        element,
        attributes=attributes,
        text=text,
        line_texts=lines,
        name=name,
        state=state,
        style=style,
    )


def _longest(text: str) -> tuple[int, str]:
    return -len(text), text


def _private_lines(element: Element, masker: Masker) -> set[int]:
    """Also a line with only a part of an address, which wraps or is clipped."""
    found = {number for number, line in enumerate(element.line_texts) if masker.spans(line)}
    spans, whole, start = masker.spans(element.text), element.text.lower(), 0
    for number, line in enumerate(element.line_texts if spans else []):
        place = whole.find(line.removesuffix("…").lower(), start)
        start = max(start, place + len(line.removesuffix("…")) if place >= 0 else 0)
        if place < 0 or any(a < start and b > place for a, b in spans):
            found.add(number)
    return found
