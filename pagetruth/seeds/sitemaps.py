"""Reading sitemaps and sitemap indexes: XML or plain text, gzipped or not."""

import asyncio
import contextlib
import gzip
import io
import json
import logging
import zlib
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from urllib.parse import urljoin

from lxml.etree import LxmlError
from protego import Protego
from scrapy.utils.sitemap import Sitemap

from pagetruth.net.failures import PageError, is_transient
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.store.files.fetch import open_file
from pagetruth.store.uris import scheme_of

logger = logging.getLogger("pagetruth.seeds")

MAX_BYTES = 60_000_000
"""The limit for one file, decompressed. The protocol allows 50 MiB."""
MAX_FILES = 50_000
MAX_LEVELS = 4
_PAUSES, _LONGEST_PAUSE = (2, 8), 60

Fetch = Callable[[PageUrl], Awaitable[bytes]]
"""Downloads a file. Raises PageError."""


class SitemapError(ValueError):
    """An unreadable sitemap. The message completes "the sitemap ..."."""


def is_on_the_web(source: str) -> bool:
    return scheme_of(source) in {"http", "https"}


async def read_sitemaps(source: str | PageUrl, fetch: Fetch) -> AsyncIterator[list[PageUrl]]:
    """Yield each sitemap's URLs. For a site's root or robots.txt, read the sitemaps it names.

    A remote sitemap may list only its own site. Raises SitemapError if none can be read.
    """
    site = None if isinstance(source, str) else source.site
    waiting = deque((first, 1) for first in await _first_files(source, fetch))
    known, problems, has_read = {place for place, _ in waiting}, list[str](), False
    while waiting:
        place, level = waiting.popleft()
        try:
            content = await (
                asyncio.to_thread(_read, place)
                if isinstance(place, str)
                else _with_retries(fetch, place, has_read)
            )
            is_index, found = await asyncio.to_thread(_parse, content)
        except (PageError, SitemapError) as error:
            problems.append(f"{getattr(place, 'url', place)}: {error}")
            if has_read:
                logger.warning("Skipped the sitemap %s", problems[-1])
            continue
        has_read, own = True, [page for page in found if site in {None, page.site}]
        if len(own) < len(found):
            logger.warning(
                "Skipped %d URLs of other sites in a sitemap of %s.", len(found) - len(own), site
            )
        if not is_index:
            yield own
        elif level >= MAX_LEVELS or len(known) + len(own) > MAX_FILES:
            logger.warning(
                "Skipped a sitemap index: over %d levels or %d files.", MAX_LEVELS, MAX_FILES
            )
        else:
            waiting.extend((inner, level + 1) for inner in dict.fromkeys(own) if inner not in known)
            known.update(own)
    if not has_read:
        raise SitemapError(problems[0])


async def _with_retries(fetch: Fetch, file: PageUrl, is_up: bool = False) -> bytes:
    """A brief fault must not cost a sitemap's 50,000 URLs. A dead host is not waited for."""
    for pause in _PAUSES:
        try:
            return await fetch(file)
        except PageError as error:
            may_pass = error.is_retryable if is_up else is_transient(error.status)
            if not may_pass or error.pause > _LONGEST_PAUSE:
                raise
            await asyncio.sleep(max(pause, error.pause))
    return await fetch(file)


async def _first_files(source: str | PageUrl, fetch: Fetch) -> list[str | PageUrl]:
    if isinstance(source, str) or source.rest not in {"/", "/robots.txt"}:
        return [source]
    try:
        robots = (await _with_retries(fetch, source._replace(rest="/robots.txt"))).decode(
            "utf-8-sig", "replace"
        )
    except PageError:
        robots = ""
    named = _urls(urljoin(source.url, text) for text in Protego.parse(robots).sitemaps)
    return [*named] or [source._replace(rest="/sitemap.xml")]


def _read(path: str) -> bytes:
    with open_file(path, "sitemap") as file:
        return file.read(MAX_BYTES + 1)


def _parse(content: bytes) -> tuple[bool, list[PageUrl]]:
    """Whether it is an index, and its URLs."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise SitemapError("it is damaged") from None
    if len(content) > MAX_BYTES:
        raise SitemapError(f"it is over {MAX_BYTES // 10**6} MB")
    if b"<" not in content[:100]:
        lines = content.decode(json.detect_encoding(content), "replace").splitlines()
        if pages := _urls(line for line in lines if "://" in line):
            return False, pages
    else:
        with contextlib.suppress(LxmlError, StopIteration):
            sitemap = Sitemap(content.lstrip())
            if sitemap.type in {"urlset", "sitemapindex"}:
                if _breaks_off(content, sitemap.type):
                    raise SitemapError("it breaks off")
                return sitemap.type == "sitemapindex", _urls(entry["loc"] for entry in sitemap)
    raise SitemapError("it is not a sitemap")


def _breaks_off(content: bytes, root: str) -> bool:
    """Whether the XML is truncated. The parser would silently return the first part."""
    text = content.replace(b"\0", b"")  # as UTF-16 has
    return b"loc>" in text and text.rfind(root.encode() + b">") < text.rfind(b"loc>")


def _urls(texts: Iterable[str]) -> list[PageUrl]:
    pages = []
    for text in texts:
        with contextlib.suppress(BadUrlError):
            pages.append(parse_url(text.strip()))
    return pages
