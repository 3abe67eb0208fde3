from itemadapter import ItemAdapter

from crawler.pipelines.base import PagePipeline
from crawler.run.leases import LeaseOwner
from crawler.run.links import links_to_follow
from pagetruth.archives.reading.archive import Archive


class FollowPipeline(PagePipeline):
    """Chooses a fit page's links. They are queued in one step with the end of its lease."""

    step = "links"

    def __init__(self, leases: LeaseOwner, archive: Archive | None) -> None:
        super().__init__(leases)
        self._archive = archive

    def process_page(self, page: ItemAdapter) -> None:
        is_fit = page["capture"] and page["score"] and page["score"].fit
        links = links_to_follow(page["capture"].record, not page["reused"]) if is_fit else []
        archive = self._archive
        self._attempt(page).links = list(filter(archive.has_page, links)) if archive else links
