"""The requests and responses that carry a page through Scrapy."""

from collections.abc import Awaitable, Callable

from scrapy import Request
from scrapy.http import Response

from crawler.frontier import Lease
from crawler.urls import Address
from pagestore.captures import Capture
from pagestore.rows import IndexedPage

LEASE = "pagetruth_lease"
ROW_ID = "pagetruth_row_id"
REDIRECT_CHECK = "pagetruth_redirect_check"
CRAWL_DELAY = "pagetruth_crawl_delay"

RedirectCheck = Callable[[Address], Awaitable[object]]
"""Raises PageError to keep the browser from following a redirect."""


def lease_of(request: Request) -> Lease | None:
    """None for requests that are not pages."""
    return request.meta.get(LEASE)


class CaptureResponse(Response):
    """`stored` is set when the capture comes from the store and not from the browser."""

    def __init__(self, capture: Capture, stored: IndexedPage | None = None) -> None:
        super().__init__(capture.record.final_url)
        self.capture = capture
        self.stored = stored
