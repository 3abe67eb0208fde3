from typing import Any

from itemadapter import ItemAdapter

from crawler.frontier import Ending
from crawler.items import PageItem
from crawler.links import links_to_follow
from crawler.pipelines.base import PagePipeline
from crawler.reporting.status import result_of
from crawler.signals import lease_ended
from pagestore.rows import Score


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
        ending = Ending(result_of(page["row"], score), page["row"].time.timestamp())
        if score and score.fit:
            links = links_to_follow(page["capture"].record)
            self.run.frontier.finish(page["lease"], links, score.value, ending)
        elif page["capture"] and self.run.scorer and not score:
            self.run.frontier.postpone(page["lease"])
        else:
            self.run.frontier.finish(page["lease"], ending=ending)
