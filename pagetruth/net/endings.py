"""Detecting truncated HTML from its text."""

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
    """Whether only scripts and comments follow the end tag, so nothing visible is missing."""
    markup = _NOT_MARKUP.sub("", html).rstrip()
    return bool(_END_TAG.fullmatch(markup, markup.rfind("<")))


def breaks_off(html: str) -> bool:
    """Whether it stops inside a tag or an open container. A missing end tag alone is valid."""
    if _END_TAG.search(html[-_TAIL:]) or html.rstrip().endswith(">"):
        return False
    if _END_TAG.search(_NOT_MARKUP.sub("", html)):
        return False
    unclosed = sum(-1 if slash else 1 for slash in _CONTAINER.findall(html))
    return unclosed > 0 or bool(re.search(r"<[/a-zA-Z]|<\Z", html[html.rfind(">") + 1 :]))
