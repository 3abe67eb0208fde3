"""The paths that an opt-out names."""

import re
import string
from urllib.parse import quote, unquote_to_bytes

from protego import Protego

from pagetruth.net.urls import PageUrl

_ORIGIN = re.compile(r"(?i)^https?://[^/]*")
_VERBATIM = string.punctuation.replace("#", "")


class PathPattern:
    """It matches what the same path would after Disallow, however either side is escaped."""

    def __init__(self, written: str) -> None:
        path = quote(_ORIGIN.sub("", written.strip()), _VERBATIM, errors="replace")
        path = path if path.startswith(("/", "*")) else f"/{path}"
        self._rule = Protego.parse(f"User-agent: *\nDisallow: {path}")
        self.length = len(unquote_to_bytes(path))

    def matches(self, page: PageUrl) -> bool:
        return not self._rule.can_fetch(page.url, "*")
