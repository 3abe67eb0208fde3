from itemadapter import ItemAdapter

from crawler.pipelines.base import PagePipeline


class IndexPipeline(PagePipeline):
    """Writes the row, once the files that it names are stored."""

    def process_page(self, page: ItemAdapter) -> None:
        if not page["reused"]:
            self.run.index.put(page["row"])
