"""Reading text through the escapes of URLs, HTML, JSON and CSS."""

import functools
import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from urllib.parse import unquote

Span = tuple[int, int]

_ESCAPE = re.compile(
    r"%[0-7][\da-fA-F]|%[c-fC-F][\da-fA-F](?:%[89abAB][\da-fA-F]){1,3}"
    r"|&(?:#\d{1,7};?|#[xX][\da-fA-F]{1,6};?|[a-zA-Z]{2,8};)"
    r"""|\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|0{0,4}[2-7][\da-fA-F] |[nrt\\/"'@.])"""
)


def unescaped(text: str) -> tuple[str, Callable[[Span], Span]]:
    """With one layer of escapes undone, and a function from a span of that to one of `text`."""
    places: list[int] = []
    lost = [0]

    def undo(escape: re.Match[str]) -> str:
        if len(letter := _letter(escape[0])) != 1:
            return escape[0]
        places.append(escape.start() - lost[-1])
        lost.append(lost[-1] + len(escape[0]) - 1)
        return letter

    def original(span: Span) -> Span:
        start, end = span
        return start + lost[bisect_left(places, start)], end + lost[bisect_right(places, end - 1)]

    return _ESCAPE.sub(undo, text), original


@functools.lru_cache(1024)
def _letter(escape: str) -> str:
    if escape[0] == "%":
        return unquote(escape)
    if escape[0] == "&":
        return html.unescape(escape)
    if len(escape) == 2:
        return " " if escape[1] in "nrt" else escape[1]
    return chr(int(escape.lstrip("\\ux"), 16))
