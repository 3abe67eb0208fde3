"""Keeping credentials out of a capture, where a page repeats them in its words, markup or links."""

import asyncio
import functools
import html
import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote, quote_plus, unquote

import msgspec
from PIL import Image, ImageDraw

from pagetruth.browser.capture.secret_values import secrets_in
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.world import World
from pagetruth.records.labels import Doubt
from pagetruth.records.record import Box, Element, Record

MARK = "[redacted]"
_COVER = "#555555"
_URL_LISTS = ("links", "nofollow", "action_links", "missing_parts")
_FORMS: tuple[Callable[[str], str], ...] = (
    str,
    unquote,
    html.escape,
    functools.partial(html.escape, quote=False),
    functools.partial(quote, safe="", errors="replace"),
    functools.partial(quote, safe="!'()*", errors="replace"),  # as encodeURIComponent does
    lambda text: quote_plus(text, "*", errors="replace").replace("~", "%7E"),  # as a form does
    lambda text: _as_in_json(text),
)


async def typed_secrets(worlds: Iterable[World]) -> list[tuple[str, str]]:
    """What the fields for passwords, card numbers and codes hold, in each frame."""

    async def of(world: World) -> list[str]:
        try:
            return list(await world.call("typedSecrets"))
        except DevToolsError:  # the frame has gone
            return []

    found = await asyncio.gather(*map(of, worlds))
    return [("password", value) for values in found for value in values]


class Redactor:
    def __init__(
        self, named_values: Iterable[tuple[str, str]], certain: Iterable[str] = ()
    ) -> None:
        """What is `certain` is a secret however ordinary it looks."""
        secrets = {secret for name, value in named_values for secret in secrets_in(name, value)}
        secrets.update(certain)
        self._forms = sorted({f(s) for s in secrets for f in _FORMS}, key=len, reverse=True)

    def text(self, text: str) -> str:
        present = [secret for secret in self._forms if secret in text]
        return _pattern(present).sub(MARK, text) if present else text

    def clean(self, record: Record, image: Image.Image) -> Image.Image:
        """Change the record in place. Return the image, or a copy with its secrets covered."""
        boxes = [
            box for e in record.elements if (box := e.uncertain is Doubt.REDACTED and e.visible_box)
        ]
        whole = _squeezed(msgspec.json.encode(record).decode()) if self._forms else ""
        if present := [s for s in self._forms if _squeezed(_as_in_json(s)) in whole]:
            boxes += _clean(record, present)
        if boxes:
            image = image.copy()
            draw = ImageDraw.Draw(image)
            for x, y, width, height in boxes:
                draw.rectangle((x - 1, y - 1, x + width, y + height), _COVER)
        return image


def _pattern(secrets: list[str], between: str = "") -> re.Pattern[str]:
    """A number does not count inside a longer one."""
    spelled = ((s, between.join(map(re.escape, s))) for s in secrets)
    return re.compile("|".join(rf"(?<!\d){p}(?!\d)" if s.isdigit() else p for s, p in spelled))


def _squeezed(text: str) -> str:
    """Styles change the case of words, and lines and tags break them."""
    return "".join(text.split()).lower()


def _as_in_json(text: str) -> str:
    return msgspec.json.encode(text.encode(errors="replace").decode()).decode()[1:-1]


def _clean(record: Record, secrets: list[str]) -> Iterator[Box]:
    """Yields the boxes that show a secret."""
    text = functools.partial(_pattern(secrets, " ?").sub, MARK)
    squeezed = list(map(_squeezed, secrets))
    record.title, record.final_url = text(record.title), text(record.final_url)
    record.forced_styles = {where: text(css) for where, css in record.forced_styles.items()}
    for name in _URL_LISTS:
        setattr(record, name, [url for url in getattr(record, name) if text(url) == url])
    for element in record.elements:
        said, drawn = (element.text, element.name), _drawn_inside(element)
        boxes = [element.visible_box] if element.visible_box and text(drawn) != drawn else []
        if text(element.text) != element.text:
            for number in _lines_with_secrets(element, squeezed):
                element.line_texts[number] = MARK
                boxes.append(element.lines[number])
        element.attributes = {name: text(value) for name, value in element.attributes.items()}
        element.text, element.name = text(element.text), element.name and text(element.name)
        image = text(element.style.background_image)
        element.style = msgspec.structs.replace(element.style, background_image=image)
        if element.state:
            element.state.value = text(element.state.value)
        if element.visible_box and (boxes or said != (element.text, element.name)):
            element.uncertain = Doubt.REDACTED
        yield from boxes


def _drawn_inside(element: Element) -> str:
    """The visible text that has no line boxes."""
    attributes = element.attributes
    if element.tag == "img":
        return attributes.get("alt", "") if element.uncertain is Doubt.NOT_LOADED else ""
    if element.tag not in {"input", "option", "select", "textarea"}:
        return ""
    value = element.state.value if element.state else ""
    is_button = attributes.get("type") in {"button", "reset", "submit"}
    return value or element.text or attributes.get("value" if is_button else "placeholder", "")


def _lines_with_secrets(element: Element, secrets: list[str]) -> Iterator[int]:
    """A secret may be broken over lines, or cut short."""
    whole, end = _squeezed(element.text), 0
    spans = [found.span() for s in secrets for found in re.finditer(re.escape(s), whole)]
    for number, line in enumerate(element.line_texts):
        piece = _squeezed(line).removesuffix("…")
        if (start := whole.find(piece, end)) < 0:
            yield number
            continue
        end = start + len(piece)
        if any(start < last and first < end for first, last in spans):
            yield number
