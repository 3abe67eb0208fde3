from itemadapter import ItemAdapter

from crawler.pipelines.base import PagePipeline
from pagestore.captures import save_capture


class StorePipeline(PagePipeline):
    """Writes the screenshot and the record."""

    def process_page(self, page: ItemAdapter) -> None:
        if page["capture"] and not page["reused"]:
            save_capture(self.run.store, page["row"].record, page["capture"])
