from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from crawler.pipelines.base import PagePipeline
from pagestore.captures import save_capture


class StorePipeline(PagePipeline):
    """Writes the screenshot and the record."""

    def process_page(self, page: ItemAdapter) -> None:
        if page["capture"] and not page["reused"]:
            if not self.run.frontier.begin_storing(page["lease"], page["row"].record):
                raise DropItem("another worker has taken the page over", log_level="DEBUG")
            save_capture(self.run.store, page["row"].record, page["capture"])
