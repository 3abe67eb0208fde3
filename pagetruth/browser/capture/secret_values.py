"""Telling credentials from the ordinary values that cookies and storage also hold."""

import contextlib
import json
import re
from collections.abc import Iterator
from urllib.parse import unquote

_SECRET_NAME = re.compile(
    r"""(?x)
    (   auth(entication|orization)? | bearer | credentials? | [cx]srf | jwt | secret | token
      | sess(ion)?(\ ?(id|key|hash))? | (\b|ap|p)sid | remember(\ me)? | signature | ticket
      | \bpass | pass(wd|word|phrase|code) | pwd
      | (api|access|app|auth|client|licen[cs]e|private|secret|subscription|\bx)\ ?key
    ) (\ (v|\d+|value|prod|production|dev|staging))* $"""
)
"""Its last word says what a value is: `auth_token` is a token, but `auth_method` is not."""
_HINT_OF_SECRET = re.compile(r"auth(?!or\b)|[cx]srf|jwt|login|logged|secret|sess|token")
_ORDINARY_NAME = re.compile(
    r"""(?x)\b(
        last|recent(ly)?|viewed|visited|selected|current|active|default|search|query|keyword
      | filter|sort|theme|locale|lang(uage)?|currency|version|build|variant|experiment|campaign
      | utm|slug|sku|product|item|article|category|page|path|url|order|project|workspace
      | org(anization)?|team|tenant
    )s?\b"""
)
_NAME_OF_DATA = re.compile(r"(^|\b)(u?u?id|key|hash|etag|name|title|image|avatar)s?$")
_WORD = re.compile(r"[\w.~+/=%:|-]{6,}", re.ASCII)
_NEVER_SECRET = re.compile(
    r"(?i)(https?:|/[\w-]*(/|$)).*|\d{4}-\d\d-\d\d(T[\d:.+Z-]*)?|(not.?)?(logged|signed).?(in|out)"
)
_CHUNK = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_PLAINLY_RANDOM = re.compile(r"(?i)[0-9a-f]{16}|[0-9a-f]{8}(-[0-9a-f]{4}){3}|[a-z0-9]{24}")
_SHORTEST_TOKEN = 16
_SHORTEST_PASSWORD = 6
_DEEPEST = 40


def secrets_in(name: str, value: object, depth: int = 0) -> Iterator[str]:
    """The secrets in a cookie, header or storage item, which may hold JSON or a query string."""
    if isinstance(value, str):
        yield from _in_text(name, value, depth)
    elif depth < _DEEPEST:
        for inner, part in _members(name, value):
            yield from secrets_in(inner, part, depth + 1)


def _members(name: str, value: object) -> list[tuple[str, object]]:
    if isinstance(value, list):
        return [(name, part) for part in value]
    if not isinstance(value, dict):
        return []
    for key, content in (("k", "v"), ("key", "value")):  # as Playwright writes IndexedDB
        if isinstance(value.get(key), str) and content in value:
            return [("key", value[key]), (value[key], value[content])]
    # In {"session": {"id": ...}}, the outer name says what it is.
    return [
        (f"{name} {key}" if key in {"id", "key", "value"} else key, value[key]) for key in value
    ]


def _in_text(name: str, text: str, depth: int) -> Iterator[str]:
    if (plain := unquote(text).lstrip()).startswith(("{", "[")) and depth < _DEEPEST:
        if plain != text.lstrip() and _looks_random(text) and _SECRET_NAME.search(_words(name)):
            yield text
        with contextlib.suppress(ValueError, RecursionError):
            yield from secrets_in(name, json.loads(text if text[0] in "{[" else plain), depth + 1)
            return
    words = _words(name)
    is_named = bool(_SECRET_NAME.search(words)) or (words == "key" and not depth)
    is_data = _ORDINARY_NAME.search(words) or (depth and _NAME_OF_DATA.search(words))
    may_be = is_named or _HINT_OF_SECRET.search(words) or not is_data
    for inner, part in re.findall(r"(?:^|[&;] ?)([\w.-]+)=([^&;=][^&;]*)", text):
        yield from _in_text(inner, part, depth + 1) if depth < _DEEPEST else ()
    is_password = is_named and "pass" in words and len(text) >= _SHORTEST_PASSWORD
    if is_password and re.search(r"\w", text) and not _is_plain(text):
        yield text  # it may hold any character
    for word in _WORD.findall(text):
        if is_named and not _is_plain(word):
            yield word
        if (may_be or word.startswith("eyJ")) and not _NEVER_SECRET.fullmatch(word):
            # A page may repeat only the token of `user|expiry|token`.
            yield from filter(_looks_random, {word, *re.split(r"[:|.]", unquote(word))})


def _words(name: str) -> str:
    return " ".join(_CHUNK.findall(name)).lower()


def _is_plain(word: str) -> bool:
    is_one_word = word.isalpha() and len(word) < _SHORTEST_TOKEN and len(_CHUNK.findall(word)) < 3
    return is_one_word or (bool(_NEVER_SECRET.fullmatch(word)) and not _looks_random(word))


def _looks_random(word: str) -> bool:
    """`iphone-15-pro-max-256gb` is long too, but keeps its letters and digits apart."""
    if len(word) < _SHORTEST_TOKEN:
        return False
    changes = sum(len(_CHUNK.findall(piece)) - 1 for piece in re.findall(r"[^\W_]+", word))
    is_jumbled = changes >= max(4, len(word) / 5)
    return is_jumbled or bool(_PLAINLY_RANDOM.search(word)) or sum(map(str.isdigit, word)) >= 18
