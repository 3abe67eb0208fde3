from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from crawler.pipelines.base import PagePipeline
from crawler.run.parts import parts_of
from pagetruth.archives.writing.storage import save_recording
from pagetruth.store.captures import archive_key, save_capture


class StorePipeline(PagePipeline):
    """Writes the archive, the screenshot and, last, the record."""

    step = "store"

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        parts = parts_of(crawler)
        self._store, self._begin_storing = parts.store, parts.frontier.begin_storing

    def process_page(self, page: ItemAdapter) -> None:
        if page["capture"] and not page["reused"]:
            attempt, key = self._attempt(page), page["row"].record
            if not (attempt.lease.is_local or self._begin_storing(attempt.lease, key)):
                attempt.is_taken_over = True
                raise DropItem("another worker has taken the page over", log_level="DEBUG")
            attempt.has_files = True
            store, recording = self._store, page["capture"].recording
            size = save_recording(store, archive_key(key), recording) if recording else 0
            attempt.stored_bytes = size + save_capture(store, key, page["capture"])
