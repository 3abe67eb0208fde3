"""Spiders and components for the tests of feeds."""

import dataclasses
import enum
import os
import signal
from decimal import Decimal

from scrapy import Field, Item, Request, signals
from scrapy.exceptions import DropItem

from pagetruth.crawl import DomSpider, ElementItem, PageItem


class Kill:
    """Once the page /2 is stored and before its lease ends, or once the feeds are stored."""

    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect((extension := cls()).scraped, signals.item_scraped)
        crawler.signals.connect(extension.die_if_told, signals.feed_exporter_closed)
        return extension

    def scraped(self, item):
        if isinstance(item, PageItem) and item.row.url.endswith("/2"):
            self.die_if_told("page")

    def die_if_told(self, moment="feeds"):
        if os.environ.get("KILL") == moment:
            os.kill(os.getpid(), signal.SIGKILL)


class Shout:
    def process_item(self, item):
        if not isinstance(item, ElementItem):
            return item
        if item["tag"] != "p":
            raise DropItem("not a paragraph", log_level="DEBUG")
        return {"text": item["text"].upper()}


@dataclasses.dataclass
class Offer:
    text: str
    price: Decimal = dataclasses.field(metadata={"serializer": lambda price: int(price * 100)})


class Colour(enum.Enum):
    RED = 1


class Listing(Item):
    title = Field()


@dataclasses.dataclass(frozen=True, slots=True)
class Doubled:
    number: int

    def __post_init__(self):
        object.__setattr__(self, "number", self.number * 2)


class Offers(DomSpider):
    name = "offers"

    async def start(self):
        yield {"text": "from start"}

    def parse_page(self, response):
        yield Offer(response.css("p::text").get(), Decimal("1.5"))
        if response.url.endswith("/3"):
            yield Request(response.urljoin("/more"), self.parse_more)

    def parse_more(self, response):
        yield {"text": response.text}
