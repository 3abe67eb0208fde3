"""Guessing which HTML responses are pages, not frames or fragments, if none are listed."""

import contextlib
import html
import math
import re
from urllib.parse import urljoin

from cachetools import LRUCache

from pagetruth.archives.reading.frames import HEAD_BYTES
from pagetruth.archives.reading.warc_record import WarcRecord
from pagetruth.net.urls import parse_url

_FRAME = re.compile(rb"""(?i)<i?frame\s(?:[^<>]*?\s)?src\s*=\s*["']?([^"'\s<>]+)""")
_LOADING_SECONDS = 30


class PageFinder:
    """Classifies a file's responses, in order. Only newer browsers send Sec-Fetch-Dest."""

    def __init__(self) -> None:
        self._awaited = LRUCache[str, bool](10_000)
        """Frame URLs seen in documents, whose responses have not come yet."""
        self._framed_at = LRUCache[str, float](1000)
        """When each third-party site was last loaded in a frame."""

    def is_page(self, response: WarcRecord, request: WarcRecord | None, time: float) -> bool:
        if response.status != 200 or "html" not in response.header("content-type").lower():
            return False
        if response.header("content-length") == "0" or response.url.endswith("/robots.txt"):
            return False
        if request and (destination := request.header("sec-fetch-dest")):
            return destination == "document"
        try:
            page = parse_url(response.url)
        except ValueError:
            return False
        is_frame = self._awaited.pop(page.key, False)
        self._note_frames(response)
        if not (request and request.header("accept-language")):  # a crawler, not a browser
            return not is_frame
        if "html" not in request.header("accept") or request.header("x-requested-with"):
            return False
        try:
            referrer = parse_url(request.header("referer"))
        except ValueError:  # no referrer: typed in, or loaded by a script in that site's frame
            since = time - self._framed_at.get(page.site, -math.inf)
            return not is_frame and abs(since) > _LOADING_SECONDS
        if referrer.site != page.site:
            self._framed_at[page.site] = time
            return False
        return not is_frame

    def _note_frames(self, document: WarcRecord) -> None:
        for source in _FRAME.findall(document.body(HEAD_BYTES)):
            with contextlib.suppress(ValueError):
                url = urljoin(document.url, html.unescape(source.decode()))
                self._awaited[parse_url(url).key] = True
