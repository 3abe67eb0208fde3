import asyncio
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.failures import PageError
from crawler.messages import CaptureResponse, lease_of
from crawler.run import Run, run_of
from pagestore.captures import load_capture
from pagestore.files import MissingFileError
from pagestore.outcomes import Reason


class ReuseMiddleware:
    """Answers from the store when the index already has a capture of the page.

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
        return await asyncio.to_thread(self._stored, lease.entry.id) if lease else None

    def _stored(self, page_id: str) -> CaptureResponse | None:
        page = self._run.index.get(page_id)
        if not (page and page.row.record):
            return None
        try:
            return CaptureResponse(load_capture(self._run.store, page.row.record), page)
        except MissingFileError as error:
            raise PageError(Reason.DUPLICATE, f"captured before, but {error}") from error
