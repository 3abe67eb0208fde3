"""Matching the path patterns of opt-outs."""

import re
import string
from urllib.parse import quote, unquote_to_bytes

from protego import Protego

from pagetruth.net.urls import PageUrl

_ORIGIN = re.compile(r"(?i)^https?://[^/]*")
_VERBATIM = string.punctuation.replace("#", "")


class PathPattern:
    """A path pattern that matches as in a robots.txt Disallow line, whatever the escaping."""

    def __init__(self, written: str) -> None:
        path = quote(_ORIGIN.sub("", written.strip()), _VERBATIM, errors="replace")
        path = path if path.startswith(("/", "*")) else f"/{path}"
        self._rule = Protego.parse(f"User-agent: *\nDisallow: {path}")
        self.length = len(unquote_to_bytes(path))

    def matches(self, page: PageUrl) -> bool:
        return not self._rule.can_fetch(page.document.url, "*")
