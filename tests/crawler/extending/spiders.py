"""Spiders that make requests of their own, and ask for scrapy-playwright's features."""

from scrapy import Request, signals
from scrapy.http import JsonRequest
from scrapy_playwright.page import PageMethod

from pagetruth.crawl import DomSpider
from tests.crawler.extending.mine import note, path_of


class Asking(DomSpider):
    name = "asking"
    private = None

    @classmethod
    def from_crawler(cls, crawler, **given):
        spider = super().from_crawler(crawler, **given)
        spider.when_idle = ["/idle"]
        crawler.signals.connect(spider.idle, signals.spider_idle)
        return spider

    async def start(self):
        yield Request(f"{self.private}/from-start", self.answered, errback=self.failed)

    def parse_page(self, response):
        if path_of(response.url) != "/":
            return
        own = {"callback": self.answered, "errback": self.failed}
        yield response.follow("/bare")
        for _ in range(2):
            yield response.follow("/data.json", **own)
        yield JsonRequest(response.urljoin("/post"), data={"a": 1}, **own)
        yield response.follow("/rendered", meta=response.meta, **own)
        yield response.follow("/forbidden", **own)
        yield response.follow("/forbidden/rendered", meta={"playwright": True}, **own)
        yield response.follow("/to-private", **own)
        yield Request(f"{self.private}/plain", **own)
        yield Request(f"{self.private}/rendered", meta={"playwright": True}, **own)
        for word in ("one", "two"):
            methods = [PageMethod("evaluate", f"document.title = {word!r}")]
            yield response.follow(
                "/twice", meta={"playwright_page_methods": methods}, dont_filter=True
            )

    def idle(self):
        if self.when_idle:
            meta = {"download_timeout": 30}
            self.crawler.engine.crawl(
                Request(
                    self.private + self.when_idle.pop(),
                    self.answered,
                    errback=self.failed,
                    meta=meta,
                )
            )

    def answered(self, response):
        note("answered", [path_of(response.url), type(response).__name__, response.text[-60:]])

    def failed(self, failure):
        note("failed", [path_of(failure.request.url), failure.value.reason])


async def set_mark(page, request):
    await page.add_init_script(f"window.mark = {path_of(request.url)!r}")


async def fetch_status(page, url):
    try:
        await page.request.get(url)
    except Exception:
        await page.evaluate("document.title = 'refused'")


def aborts(request):
    return request.url.endswith("/tracker.js")


class Driving(DomSpider):
    name = "driving"
    private = None

    def request_for(self, lease):
        request = super().request_for(lease)
        path = path_of(request.url)
        click = PageMethod("click", "button")
        request.meta.update(
            {
                "/methods": {
                    "playwright_page_methods": {"click": click, "title": PageMethod("title")}
                },
                "/same?scripted": {"playwright_page_methods": [PageMethod("title")]},
                "/init": {"playwright_page_init_callback": set_mark},
                "/dialog": {"playwright_page_event_handlers": {"dialog": "accept"}},
                "/include": {"playwright_include_page": True},
                "/member": {"playwright_context": "member"},
                "/kwargs": {
                    "playwright_context_kwargs": {"reduced_motion": "reduce", "locale": "fr-FR"}
                },
                "/guarded": {"playwright_page_methods": [PageMethod(fetch_status, self.private)]},
                "/to-forbidden": {"playwright_page_methods": [PageMethod("click", "a")]},
                "/endless": {
                    "playwright_page_methods": [PageMethod("wait_for_selector", "video")],
                    "download_timeout": 4,
                },
                "/raising": {"playwright_page_methods": [PageMethod(lambda page: 1 / 0)]},
                "/no-method": {"playwright_page_methods": [PageMethod("clik")]},
                "/no-key": {"playwright_page_method": [click]},
                "/no-proxy": {"proxy": self.private},
                "/no-viewport": {
                    "playwright_context_kwargs": {"viewport": {"width": 1, "height": 1}}
                },
            }.get(path, {})
        )
        if path == "/dressed":
            request.headers["X-Mine"] = "yes"
            return request.replace(cookies={"flavour": "rye"})
        return request.replace(method="POST") if path == "/no-post" else request

    async def accept(self, dialog):
        await dialog.accept("Accepted")

    async def parse_page(self, response):
        if page := response.meta.get("playwright_page"):
            await page.click("button")
            note("page", await page.inner_text("button"))
        if path_of(response.url) == "/methods":
            note("result", response.meta["playwright_page_methods"]["title"].result)
        if path_of(response.url) == "/member":
            yield response.follow("/member/next", meta={"playwright_context": "member"})
