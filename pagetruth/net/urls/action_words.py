"""Matching action words. The walker reads the same list, to avoid clicking such controls."""

import functools
import json
import re
import unicodedata
from importlib import resources

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_RUN_TOGETHER = re.compile(r"(?<=delete|remove)(?!d[ib])(?=[a-z]{3})|(?<=[a-z]{3})(?=delete\b)")
_WORD = re.compile(r"[^\W\d_]+|\d+|[🗑👍👎❤♥♡]")


def words_of(text: str) -> list[str]:
    """Split into lower-case, unaccented words. `DeleteItem` and `delete_item` give two each."""
    return _WORD.findall(_RUN_TOGETHER.sub(" ", _folded(_CAMEL_HUMP.sub(" ", text))))


@functools.cache
def pattern_of(*groups: str) -> re.Pattern[str]:
    """A pattern for these groups' words, to search in `words_of` output joined by spaces."""
    spaced, joined = (_alternatives(groups, script) for script in ("spaced", "joined"))
    return re.compile("|".join(filter(None, [rf"(?<!\S)(?:{spaced})(?!\S)", joined])))


def _alternatives(groups: tuple[str, ...], script: str) -> str:
    lines = (line for group in groups for line in _groups()[group].get(script, ()))
    pattern = "|".join(lines).replace(", ", "|").replace("_", "").replace("$", "")
    return _folded(pattern)


@functools.cache
def _groups() -> dict[str, dict[str, list[str]]]:
    text = resources.files("pagetruth.net.urls").joinpath("action_words.json").read_text("utf-8")
    return dict(json.loads(text))


def _folded(text: str) -> str:
    if not text.isascii():
        parts = unicodedata.normalize("NFD", text)
        bare = "".join(part for part in parts if unicodedata.category(part)[0] != "M")
        text = unicodedata.normalize("NFC", bare)
    return text.lower()
