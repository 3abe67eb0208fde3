"""Keeping credentials out of a record, where a page repeats them in its markup or links."""

import functools
import html
import re
from collections.abc import Callable, Iterable
from urllib.parse import quote, unquote

import msgspec

from pagestore.records import Record

MARK = "[redacted]"
_SECRET_NAME = re.compile(
    r"auth|cookie|csrf|jwt|key|login|pass|secret|sess|sid|token", re.IGNORECASE
)
_WORD = re.compile(r"[\w.~+/=%:|-]{6,}", re.ASCII)
_SHORTEST_TOKEN = 16


class Redactor:
    """A value counts if its name or its look suggests a secret. `theme=midnight` does not."""

    def __init__(self, named_values: Iterable[tuple[str, str]]) -> None:
        secrets = {secret for name, value in named_values for secret in _secrets_in(name, value)}
        forms = {f(s) for s in secrets for f in (str, unquote, html.escape, lambda s: quote(s, ""))}
        self._forms = sorted(forms, key=len, reverse=True)

    def text(self, text: str) -> str:
        return _without(self._forms, text)

    def clean(self, record: Record) -> None:
        whole = msgspec.json.encode(record).decode() if self._forms else ""
        if present := [secret for secret in self._forms if secret in whole]:
            _clean(record, functools.partial(_without, present))


def _without(secrets: list[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, MARK)
    return text


def _clean(record: Record, text: Callable[[str], str]) -> None:
    record.title, record.final_url = text(record.title), text(record.final_url)
    record.forced_styles = {where: text(css) for where, css in record.forced_styles.items()}
    record.links = [link for link in record.links if text(link) == link]
    record.nofollow = [link for link in record.nofollow if text(link) == link]
    for element in record.elements:
        element.attributes = {name: text(value) for name, value in element.attributes.items()}
        # A long one may be broken over lines, no single one of which holds it.
        joined = "".join(element.line_texts)
        element.line_texts = list(map(text, element.line_texts))
        if text(joined) != "".join(element.line_texts):
            element.line_texts = [MARK] * len(element.line_texts)
        element.text, element.name = text(element.text), element.name and text(element.name)
        image = text(element.style.background_image)
        element.style = msgspec.structs.replace(element.style, background_image=image)
        if element.state:
            element.state.value = text(element.state.value)


def _secrets_in(name: str, value: str) -> Iterable[str]:
    is_structured = value.lstrip().startswith(("{", "["))
    is_named_so = _SECRET_NAME.search(name) and not is_structured
    for word in _WORD.findall(value):
        is_plain = (word.isalpha() and len(word) < _SHORTEST_TOKEN) or word.startswith(
            ("http:", "https:", "/")
        )
        is_token = len(word) >= _SHORTEST_TOKEN and re.search(r"\d", word)
        if not is_plain and (is_named_so or is_token):
            yield word
