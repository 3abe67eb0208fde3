"""The words that act. The walker reads the same file, for the controls that it leaves alone."""

import functools
import json
import re
import unicodedata
from importlib import resources

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_RUN_TOGETHER = re.compile(r"(?<=delete|remove)(?!d[ib])(?=[a-z]{3})|(?<=[a-z]{3})(?=delete\b)")
_WORD = re.compile(r"[^\W\d_]+|\d+|[🗑👍👎❤♥♡]")


def words_of(text: str) -> list[str]:
    """In lower case and without accents. `DeleteItem` and `delete_item` are two words each."""
    return _WORD.findall(_RUN_TOGETHER.sub(" ", _folded(_CAMEL_HUMP.sub(" ", text))))


@functools.cache
def pattern_of(*groups: str) -> re.Pattern[str]:
    """A pattern for the groups' words, in text that `words_of` has split and spaces have joined."""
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
