from dataclasses import dataclass

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from crawler.pipelines.base import PagePipeline
from pagetruth.archives.writing.storage import save_recording
from pagetruth.frontier import Leases
from pagetruth.store.captures import archive_key, save_capture
from pagetruth.store.files import FileStore


@dataclass(eq=False, repr=False)
class StorePipeline(PagePipeline):
    """Writes the archive, the screenshot and, last, the record."""

    step = "store"

    store: FileStore
    frontier: Leases

    def process_page(self, page: ItemAdapter) -> None:
        if page["capture"] and not page["reused"]:
            attempt, key = self._attempt(page), page["row"].record
            if not (attempt.lease.is_local or self.frontier.begin_storing(attempt.lease, key)):
                attempt.is_taken_over = True
                raise DropItem("another worker has taken the page over", log_level="DEBUG")
            attempt.has_files = True
            store, recording = self.store, page["capture"].recording
            size = save_recording(store, archive_key(key), recording) if recording else 0
            attempt.stored_bytes = size + save_capture(store, key, page["capture"])
