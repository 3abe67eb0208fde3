"""The state of one attempt at a page. Components add to it, and the LeaseOwner reads it."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from scrapy.exceptions import CloseSpider, DropItem, IgnoreRequest

from crawler.items import PageItem
from crawler.run.retries import Retry
from pagetruth.browser.tab.target import Stopwatch
from pagetruth.frontier import Lease
from pagetruth.net.failures import DeferPage, PageError
from pagetruth.net.urls import PageUrl
from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Reason


@dataclass(eq=False)
class Attempt:
    lease: Lease
    wants_row: bool = True
    """False for a request with a callback of the user's own, unless that yields the page."""
    item: PageItem | None = None
    error: PageError | DeferPage | None = None
    """The first thing that kept it from going on."""
    fault: str | None = None
    """What a component raised on a page that was in order."""
    retry: Retry | None = None
    has_files: bool = False
    stored_bytes: int = 0
    has_row: bool = False
    awaits_score: bool = False
    links: list[PageUrl] | None = None
    """Set by the last of our pipelines."""
    is_through: bool = False
    """Its item has left the last pipeline."""
    was_cut_off: bool = False
    """An earlier run began the spider's own request for this page, and did not end it."""
    has_requests_left: bool = False
    """An earlier run parsed the page, and stopped before the pages that it asked for."""
    is_replayed: bool = False
    """Its callback runs again for the requests only, since its items are through."""
    is_taken_over: bool = False
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)
    """Closed as soon as Scrapy has done with the request."""
    before_end: AsyncExitStack = field(default_factory=AsyncExitStack)
    """Closed after that, just before the lease ends."""

    def note(self, raised: BaseException) -> PageError | DeferPage:
        error = as_page_error(raised)
        is_in_order = not self.error and not (self.item and self.item.row.reason)
        if is_in_order and getattr(error, "reason", None) is Reason.COMPONENT_ERROR:
            self.fault = str(error).partition(": ")[2]
        self.error = self.error or error
        return self.error


def as_page_error(raised: BaseException) -> PageError | DeferPage:
    """What it means for the page. The exception's last note, if any, names the component."""
    if isinstance(raised, PageError | DeferPage):
        return raised
    if isinstance(raised, PagetruthError | CloseSpider):
        return DeferPage()  # the run ends, and the page is not to blame
    source = getattr(raised, "__notes__", [""])[-1]
    is_meant = isinstance(raised, DropItem | IgnoreRequest)
    detail = " ".join(filter(None, [type(raised).__name__, source])) + (
        f": {raised}" if str(raised) else ""
    )
    return PageError(Reason.DROPPED if is_meant else Reason.COMPONENT_ERROR, detail)
