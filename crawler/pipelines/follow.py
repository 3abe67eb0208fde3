from posixpath import splitext
from typing import Any

from itemadapter import ItemAdapter
from scrapy.linkextractors import IGNORED_EXTENSIONS

from crawler.items import PageItem
from crawler.pipelines.base import PagePipeline
from crawler.signals import lease_ended
from crawler.urls import Address, parse_address
from pagestore.rows import Score

# The endings left out are as often the end of a page's title, as in /wiki/Node.js.
_FILE_ENDINGS = {f".{ending}" for ending in IGNORED_EXTENSIONS} - {".ai", ".js", ".py", ".rb"}
_FILE_ENDINGS |= {".avif", ".csv", ".deb", ".epub", ".gz", ".ics", ".tgz", ".txt", ".xml"}


class FollowPipeline(PagePipeline):
    """Queues a fit page's links and ends the lease. It comes last, when all else is durable."""

    async def process_item(self, item: Any) -> Any:
        await super().process_item(item)
        if isinstance(item, PageItem):
            self.run.tally.count_page(item.row, item.score, item.reused)
            self.crawler.signals.send_catch_log(lease_ended, lease=item.lease)
        return item

    def process_page(self, page: ItemAdapter) -> None:
        score: Score | None = page["score"]
        if score and score.fit:
            links = filter(_may_be_page, map(parse_address, page["capture"].record.links))
            self.run.frontier.finish(page["lease"], list(links), score.value)
        else:
            self.run.frontier.finish(page["lease"])


def _may_be_page(link: Address) -> bool:
    """Links to files would use up the site's cap and give no capture."""
    return splitext(link.rest.partition("?")[0])[1].lower() not in _FILE_ENDINGS
