from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.failures import PageError
from crawler.frontier import Lease
from crawler.messages import ROW_ID, CaptureResponse, lease_of
from crawler.run import Run, run_of
from pagestore.captures import delete_capture, load_capture
from pagestore.editions import newest_edition, next_id
from pagestore.errors import DamagedCaptureError
from pagestore.files import MissingFileError
from pagestore.outcomes import Reason


class ReuseMiddleware:
    """Answers from the store when the index already has a capture that is not due again.

    That happens after a crash between the row and the end of the lease, after the loss of a
    frontier, and when a later run goes deeper.
    """

    def __init__(self, run: Run) -> None:
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(run_of(crawler))

    async def process_request(self, request: Request) -> CaptureResponse | None:
        lease = lease_of(request)
        if not lease:
            return None
        return await self._run.call(self._stored, request, lease)

    def _stored(self, request: Request, lease: Lease) -> CaptureResponse | None:
        page = newest_edition(self._run.index, lease.entry.id)
        stale_before = max(lease.stale_before, self._run.stale_before)
        if not (page and page.row.record and page.row.time.timestamp() >= stale_before):
            request.meta[ROW_ID] = next_id(lease.entry.id, page)
            # Files that a killed attempt stored, and that no row names.
            if lease.leftover and f"/{request.meta[ROW_ID]}." in lease.leftover:
                delete_capture(self._run.store, lease.leftover)
            return None
        try:
            return CaptureResponse(load_capture(self._run.store, page.row.record), page)
        except (MissingFileError, DamagedCaptureError) as error:
            raise PageError(Reason.DUPLICATE, f"captured before, but {error}") from error
