"""The baseline: scrapy-playwright as it comes, and the boxes that the DOM itself reports.

    scrapy runspider benchmarks/plain_walk.py -a csv=urls.csv -s STORE_URI=folder [-a archive=...]

It has no guard, consent handling, scores or index. Run it only on pages of your own.
"""

import asyncio
import contextlib
import functools
import hashlib
import json
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from playwright.async_api import Error as PlaywrightError
from scrapy import Request, Spider
from scrapy.settings import BaseSettings

from pagetruth.archives.reading.archive import Archive, ArchiveRequest
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.net.urls import parse_url

_KINDS = {"xhr": "XHR", "fetch": "XHR"}
_WALK = """() => Array.from(document.querySelectorAll("body *"), (element) => {
  const onPage = (rect) => [rect.left + scrollX, rect.top + scrollY, rect.width, rect.height];
  const computed = getComputedStyle(element);
  const found = {
    tag: element.localName,
    attributes: element.getAttributeNames().map((name) => [name, element.getAttribute(name)]),
    style: ["display", "position", "color", "backgroundColor", "fontFamily", "fontSize",
      "fontWeight", "lineHeight", "textAlign", "border", "borderRadius", "opacity", "zIndex",
    ].map((name) => computed[name]),
    has_picture: element.matches("img, svg, canvas") || computed.backgroundImage.includes("url("),
    is_visible: element.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
    box: onPage(element.getBoundingClientRect()),
    text: "",
    lines: [],
  };
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child instanceof Text && /\\S/.test(child.data)) {
      const range = new Range();
      range.selectNode(child);
      found.text += child.data;
      found.lines.push(...Array.from(range.getClientRects(), onPage));
    }
  }
  return found;
})"""


def file_stem(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:24]


async def _replay(archive: Archive, page: Any, request: Request) -> None:
    """The route that is set last is asked first, so scrapy-playwright's own is never reached."""
    moment, served = archive.visit_of(parse_url(request.url)), Counter[tuple[int, int]]()

    async def answer(route: Any) -> None:
        asked = route.request
        kind = _KINDS.get(asked.resource_type, asked.resource_type.title())
        is_frame = asked.frame != page.main_frame
        wanted = ArchiveRequest(
            asked.url, asked.method, asked.post_data_buffer or b"", kind, None, is_frame
        )
        found = (await asyncio.to_thread(archive.find, wanted, moment, served)).answer
        with contextlib.suppress(PlaywrightError):  # the page has gone
            if found:
                await route.fulfill(
                    status=found.status, headers=dict(found.headers), body=found.body
                )
            else:
                await route.abort()

    await page.route("**", answer)


class PlainWalk(Spider):
    name = "plain"
    csv: str
    archive: str | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        handler = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
        own = {
            "DOWNLOAD_HANDLERS": {"http": handler, "https": handler},
            "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": find_chromium()},
            "PLAYWRIGHT_CONTEXTS": {"default": {"viewport": {"width": 1280, "height": 800}}},
            "CONCURRENT_REQUESTS": 8,
            "ROBOTSTXT_OBEY": False,
        }
        settings.setdict(own, "spider")

    async def start(self) -> AsyncIterator[Request]:
        meta: dict[str, Any] = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_page_goto_kwargs": {"wait_until": "networkidle"},
        }
        if self.archive:
            meta["playwright_page_init_callback"] = functools.partial(
                _replay, Archive(self.archive)
            )
        for url in (await asyncio.to_thread(Path(self.csv).read_text)).split()[1:]:
            yield Request(url, self._walk, errback=self._give_up, meta=meta, cb_kwargs={"url": url})

    async def _walk(self, response: Any, url: str) -> None:
        file = Path(self.settings["STORE_URI"], "data", "plain", file_stem(url))
        async with response.meta["playwright_page"] as page:
            elements = await page.evaluate(_WALK)
            cut = {"x": 0, "y": 0, "width": 1280, "height": 8000}
            await page.screenshot(path=f"{file}.png", full_page=True, clip=cut)
        file.with_suffix(".json").write_text(json.dumps({"url": url, "elements": elements}))

    async def _give_up(self, failure: Any) -> None:
        if page := failure.request.meta.get("playwright_page"):
            await page.close()
