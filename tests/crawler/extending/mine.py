"""Components as a user would write them. They say what they saw in the file that NOTES names."""

import asyncio
import json
import os

from scrapy import Request, signals
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import HtmlResponse

from pagetruth.crawl import DomSpider, ElementItem, PageItem, page_ended


def note(kind, value):
    with open(os.environ["NOTES"], "a") as file:  # noqa: PTH123
        print(json.dumps([kind, value]), file=file)


def path_of(url):
    return "/" + url.split("/", 3)[3]


class Pipeline:
    def process_item(self, item):
        if isinstance(item, PageItem):
            note("pipeline", path_of(item.row.url))
        elif isinstance(item, ElementItem):
            note("element", item["tag"])
        else:
            note("item", item)
        return item


class Middleware:
    def process_request(self, request):
        note("middleware", path_of(request.url))

    def process_response(self, request, response):
        return response.replace(flags=["seen"])


class SpiderMiddleware:
    def process_spider_input(self, response):
        note(
            "title",
            [
                response.css("title::text").get(),
                response.headers.to_unicode_dict()["server"][:8],
                response.flags,
            ],
        )


class Extension:
    @classmethod
    def from_crawler(cls, crawler):
        self = cls()
        self.stats, self.own_setting = crawler.stats, crawler.settings["STORE_URL"]
        crawler.signals.connect(self.ended, page_ended)
        crawler.signals.connect(self.closed, signals.spider_closed)
        return self

    def ended(self, row, score):
        note("ended", [path_of(row.url), row.outcome, score is not None])

    def closed(self):
        note("stats", {k: v for k, v in self.stats.get_stats().items() if "pagetruth" in k})


class Addon:
    def update_settings(self, settings):
        settings.set("ITEM_PIPELINES", {Pipeline: 500}, "addon")


class Tagged(DomSpider):
    name = "tagged"
    depth = 0

    def __init__(self, tag, **given):
        super().__init__(**given)
        self.tag = tag

    def parse_page(self, response):
        yield {"tag": self.tag, "process": os.getpid(), "mine": self.settings["MINE"]}


async def misbehave(stage, url, dropping):
    """A page's path says what is to go wrong, and where."""
    match path_of(url).partition("?")[0].split("/")[1:]:
        case [where, "raise"] if where == stage:
            raise KeyError("oops")
        case [where, "drop"] if where == stage:
            raise dropping("not wanted")
        case [where, "hang"] if where == stage:
            await asyncio.sleep(600)
        case [where, how] if where == stage:
            return how
    return None


class BadMiddleware:
    async def process_request(self, request):
        match await misbehave("request", request.url, IgnoreRequest):
            case "answer":
                return HtmlResponse(request.url, body=b"Cached")
            case "lose":
                return Request(request.url.replace("/request/lose", "/elsewhere"))
        return None

    async def process_response(self, request, response):
        await misbehave("response", request.url, IgnoreRequest)
        return response


class BadSpiderMiddleware:
    async def process_spider_output(self, response, result):
        if not await misbehave("output", response.url, IgnoreRequest):
            async for output in result:
                yield output


class BadPipeline:
    stage = "first"

    async def process_item(self, item):
        return None if await misbehave(self.stage, item.row.url, DropItem) else item


class BadBetween(BadPipeline):
    stage = "between"


class BadLate(BadPipeline):
    stage = "late"


class BadSpider(DomSpider):
    name = "bad"
    custom_settings = {
        "DOWNLOADER_MIDDLEWARES": {BadMiddleware: 543},
        "SPIDER_MIDDLEWARES": {BadSpiderMiddleware: 543},
        "ITEM_PIPELINES": {BadPipeline: 50, BadBetween: 150, BadLate: 500},
    }

    @classmethod
    def from_crawler(cls, crawler, **given):
        spider = super().from_crawler(crawler, **given)
        crawler.signals.connect(spider.scheduled, signals.request_scheduled)
        return spider

    def scheduled(self, request):
        if request.url.endswith("/signal/drop"):
            raise IgnoreRequest

    def request_for(self, lease):
        request = super().request_for(lease)
        request.meta["download_timeout"] = 60  # PAGE_DEADLINE is short, to end the hangs soon
        match path_of(request.url):
            case "/making/raise":
                raise KeyError("oops")
            case "/callback/silent":
                return request.replace(callback=lambda response: None)
            case "/errback/silent":
                return request.replace(errback=lambda failure: None)
        return request
