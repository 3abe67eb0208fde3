from dataclasses import dataclass

from itemadapter import ItemAdapter

from crawler.pipelines.base import PagePipeline
from crawler.run.links import links_to_follow
from pagetruth.archives.reading.archive import Archive


@dataclass(eq=False, repr=False)
class FollowPipeline(PagePipeline):
    """Chooses a fit page's links. They are queued in one step with the end of its lease."""

    step = "links"

    archive: Archive | None

    def process_page(self, page: ItemAdapter) -> None:
        is_fit = page["capture"] and page["score"] and page["score"].fit
        links = links_to_follow(page["capture"].record, not page["reused"]) if is_fit else []
        archive = self.archive
        self._attempt(page).links = list(filter(archive.has_page, links)) if archive else links
