from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from crawler.pipelines.base import PagePipeline
from crawler.run.leases import LeaseOwner
from pagetruth.archives.writing.storage import save_recording
from pagetruth.frontier import Leases
from pagetruth.store.captures import archive_key, save_capture
from pagetruth.store.files import FileStore


class StorePipeline(PagePipeline):
    """Writes the archive, the screenshot and, last, the record."""

    step = "store"

    def __init__(self, leases: LeaseOwner, store: FileStore, frontier: Leases) -> None:
        super().__init__(leases)
        self._store = store
        self._frontier = frontier

    def process_page(self, page: ItemAdapter) -> None:
        if page["capture"] and not page["reused"]:
            attempt, key = self._attempt(page), page["row"].record
            if not (attempt.lease.is_local or self._frontier.begin_storing(attempt.lease, key)):
                attempt.is_taken_over = True
                raise DropItem("another worker has taken the page over", log_level="DEBUG")
            attempt.has_files = True
            store, recording = self._store, page["capture"].recording
            size = save_recording(store, archive_key(key), recording) if recording else 0
            attempt.stored_bytes = size + save_capture(store, key, page["capture"])
