from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from crawler.component import Component
from crawler.items import PageItem
from crawler.run.attempt import Attempt
from crawler.run.leases import LeaseOwner
from pagetruth.records.errors import PagetruthError


@dataclass(eq=False, repr=False)
class PagePipeline(Component, ABC):
    """A step for PageItems, taken off the event loop and through outages. Other items pass."""

    step = "pipelines"
    """Its name in the account of a page's time."""

    leases: LeaseOwner

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem):
            attempt = self.leases.attempt_of(item.lease)
            attempt.item = item
            attempt.stopwatch.lap("pipelines")
            try:
                await self.leases.outages.call(self.process_page, ItemAdapter(item))
            except PagetruthError as error:
                # The run ends with this error, and the page goes back to the frontier.
                self.leases.note(attempt, error)
                raise DropItem(str(error), log_level="DEBUG") from error
            attempt.stopwatch.lap(self.step)
        return item

    @abstractmethod
    def process_page(self, page: ItemAdapter) -> None: ...

    def _attempt(self, page: ItemAdapter) -> Attempt:
        return self.leases.attempt_of(page["lease"])
