from abc import ABC, abstractmethod
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from crawler.items import PageItem
from crawler.run import run_of
from pagestore.errors import PagetruthError


class PagePipeline(ABC):
    """A step for PageItems, taken off the event loop. Other items pass through."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.run = run_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            try:
                await self.run.call(self.process_page, ItemAdapter(item))
            except PagetruthError as error:
                # The run ends with this error, and the page goes back to the frontier.
                self.run.abort(error)
                raise DropItem(str(error), log_level="DEBUG") from error
        return item

    @abstractmethod
    def process_page(self, page: ItemAdapter) -> None: ...
