"""Telling from a document's own text whether all of it came."""

import re

_NOT_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1\s*>|\Z)", re.IGNORECASE | re.DOTALL
)
_END_TAG = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_CONTAINER = re.compile(
    r"<(/?)(?:article|div|footer|header|main|nav|script|section|style|table|ul)\b", re.IGNORECASE
)
_TAIL = 1000


def is_ended(html: str) -> bool:
    """Only scripts and comments follow its end tag, so a fault after this costs nothing seen."""
    markup = _NOT_MARKUP.sub("", html).rstrip()
    return bool(_END_TAG.fullmatch(markup, markup.rfind("<")))


def breaks_off(html: str) -> bool:
    """End tags may be left out, so it must also stop inside a tag or an unclosed container."""
    if _END_TAG.search(html[-_TAIL:]) or html.rstrip().endswith(">"):
        return False
    if _END_TAG.search(_NOT_MARKUP.sub("", html)):
        return False
    unclosed = sum(-1 if slash else 1 for slash in _CONTAINER.findall(html))
    return unclosed > 0 or bool(re.search(r"<[/a-zA-Z]|<\Z", html[html.rfind(">") + 1 :]))
