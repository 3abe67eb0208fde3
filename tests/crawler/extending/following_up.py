"""A spider whose `parse_page` leads to further requests."""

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
