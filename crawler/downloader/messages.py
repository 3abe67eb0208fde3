"""The requests and responses that carry a page through Scrapy."""

import gzip
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse

from pagetruth.frontier import Lease
from pagetruth.net.addresses import Network, Policy
from pagetruth.net.urls import parse_url
from pagetruth.records.rows import IndexedPage
from pagetruth.store.captures import Capture
from pagetruth.store.shot import Shot

LEASE = "pagetruth_lease"
ROW_ID = "pagetruth_row_id"
FILE_NAME = "pagetruth_file_name"
"""Of the capture's files, where that is not its row's id."""
REDIRECT_CHECK = "pagetruth_redirect_check"
CRAWL_DELAY = "pagetruth_crawl_delay"
STOPWATCH = "pagetruth_stopwatch"
CLEANUP = "pagetruth_cleanup"
"""An AsyncExitStack that is closed when Scrapy has done with the request."""
IS_STORED = "pagetruth_is_stored"
"""A function that says whether the capture made for this request is in the store."""
IS_FOR_CALLBACK = "pagetruth_is_for_callback"
"""The user's own callback wants the page as it is now, so no stored capture will do."""
TRUSTED_HOST = "pagetruth_trusted_host"
"""The listed loopback host whose page gave rise to this request."""
PARENT_SITE = "pagetruth_parent_site"
"""The site, if it was sent the run's headers, of the page that gave rise to this request."""
SOURCE = "pagetruth_source"
"""In a follow-up request: the lease token of the stored page whose callback led to it."""
_OF_ONE_ATTEMPT = (
    LEASE,
    ROW_ID,
    FILE_NAME,
    REDIRECT_CHECK,
    CRAWL_DELAY,
    STOPWATCH,
    CLEANUP,
    IS_STORED,
    IS_FOR_CALLBACK,
)


def lease_of(request: Request) -> Lease | None:
    """None for requests that are not pages."""
    return request.meta.get(LEASE)


def detach(request: Request) -> None:
    """For a request that was given a copy of another's meta."""
    if lease := lease_of(request):
        if request.meta.get("download_slot") == lease.entry.address.host:
            del request.meta["download_slot"]
        for key in (*_OF_ONE_ATTEMPT, "playwright_page", "dont_merge_cookies"):
            request.meta.pop(key, None)


def is_of_listed_site(request: Request) -> bool:
    """Whether the run's headers are meant for it. A callback's requests may go anywhere."""
    return (
        bool(request.meta.get("is_start_request"))
        or request.meta.get(PARENT_SITE) == parse_url(request.url).site
    )


def is_trusted(request: Request) -> bool:
    if lease := lease_of(request):
        return lease.entry.trusts_loopback
    return bool(request.meta.get(TRUSTED_HOST) == parse_url(request.url).host)


def policy_of(request: Request, networks: tuple[Network, ...]) -> Policy:
    return Policy.trusting(networks, parse_url(request.url) if is_trusted(request) else None)


def headers_of(request: Request) -> dict[str, str]:
    """With names in lower case."""
    return {str(name).lower(): value for name, value in request.headers.to_unicode_dict().items()}


def wants_browser(request: Request) -> bool:
    meta = request.meta
    return LEASE in meta or any(meta[key] for key in meta if str(key).startswith("playwright"))


class CaptureResponse(HtmlResponse):
    """The page as rendered. `stored` is set when it comes from the store and not the browser."""

    attributes = (*HtmlResponse.attributes, "capture", "stored")

    def __init__(self, capture: Capture, stored: IndexedPage | None = None, **given: Any) -> None:
        record = capture.record
        if "body" not in given:
            given["body"] = gzip.decompress(capture.packed_html)
        super().__init__(
            **{"url": record.final_url, "status": record.status, "encoding": "utf-8"} | given
        )
        self.capture = capture
        self.stored = stored

    @property
    def shot(self) -> Shot:
        return Shot(self.capture)
