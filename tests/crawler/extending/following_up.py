"""A spider whose `parse_page` leads to further requests."""

import asyncio
import os
from urllib.parse import urljoin

from scrapy import Request

from pagetruth.crawl import DomSpider


class FollowingUp(DomSpider):
    name = "following-up"

    def parse_page(self, response):
        yield {"text": "page"}
        yield Request(f"{response.url}/first", self.parse_first, cb_kwargs={"page": response.url})

    def parse_first(self, response, page):
        if response.text == "again":
            yield response.request.replace(dont_filter=True)
            return
        yield {"text": "plain"}
        yield Request(page, self.parse_rendered, meta={"playwright": True})

    def parse_rendered(self, response):
        yield {"text": "rendered"}
        yield Request(f"{response.url}/last", self.parse_last)

    def parse_last(self, response):
        yield {"text": "last"}


class FallingBack(DomSpider):
    """Asks for /mirror when /gone fails, and for /last when that page's /missing does."""

    name = "falling-back"

    def request_for(self, lease):
        return super().request_for(lease).replace(errback=self.fall_back)

    def fall_back(self, failure):
        ending = "mirror" if failure.request.url.endswith("gone") else "last"
        yield Request(urljoin(failure.request.url, ending), meta={"is_second_choice": True})

    def parse_page(self, response):
        if response.url.endswith("mirror"):
            yield Request(response.urljoin("missing"), print, errback=self.fall_back)


class Paging(DomSpider):
    """Its requests have meta and no callback: /a leads to /a/gone and /a/1, and that to /a/1/2."""

    name = "paging"

    async def parse_page(self, response):
        level = response.meta.get("level", 0)
        if "KILL" in os.environ and level == 2:
            await asyncio.sleep(60)
        yield {"level": level}
        for step in [["gone", "1"], ["2"], []][level]:
            yield Request(f"{response.url}/{step}", meta={"level": level + 1})
