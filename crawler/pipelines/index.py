from dataclasses import dataclass

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from crawler.pipelines.base import PagePipeline
from crawler.run.retries import Retry
from pagetruth.records.ids import CaptureId, has_unique_name
from pagetruth.records.rows import PageRow
from pagetruth.store.captures import delete_capture
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index


@dataclass(eq=False, repr=False)
class IndexPipeline(PagePipeline):
    """Writes the row, once the files that it names are stored. The first capture's stands."""

    step = "index"

    store: FileStore
    index: Index

    def process_page(self, page: ItemAdapter) -> None:
        attempt, row = self._attempt(page), page["row"]
        if not (page["reused"] or self._put(row)):
            if row.record:
                delete_capture(self.store, row.record)
            attempt.retry = Retry()  # if the lease is still ours, that capture is then reused
            raise DropItem("another worker has captured the page", log_level="DEBUG")
        attempt.has_row, rival = True, attempt.lease.leftover
        if (
            rival
            and row.record
            and has_unique_name(row.record)
            and rival != row.record
            and CaptureId.of_file(rival) == row.capture_id
        ):
            delete_capture(self.store, rival)

    def _put(self, row: PageRow) -> bool:
        if self.index.put(row):
            return True
        found = self.index.get(row.id)  # it may be our own, whose answer an outage took
        return bool(found and found.row.record == row.record)
