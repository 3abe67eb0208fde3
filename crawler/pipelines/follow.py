from dataclasses import dataclass

from itemadapter import ItemAdapter

from crawler.pipelines.base import PagePipeline
from crawler.run.links import links_to_follow
from pagetruth.archives.reading.archive import Archive
from pagetruth.store.index import Index


@dataclass(eq=False, repr=False)
class FollowPipeline(PagePipeline):
    """Chooses a fit page's links. They are queued in one step with the end of its lease."""

    step = "links"

    archive: Archive | None
    index: Index

    def process_page(self, page: ItemAdapter) -> None:
        stored = self.index.get(page["row"].id) if page["reused"] and page["capture"] else None
        verdict = (stored and stored.label) or page["score"]
        is_fit = page["capture"] and verdict and verdict.fit
        links = links_to_follow(page["capture"].record, not page["reused"]) if is_fit else []
        archive = self.archive
        self._attempt(page).links = list(filter(archive.has_page, links)) if archive else links
