"""Refusing a loaded page that is too large, or that opts out."""

from pagetruth.browser.tab.tab import Tab
from pagetruth.browser.tab.world import World
from pagetruth.net.failures import PageError
from pagetruth.net.politeness.content_signals import FIELDS, forbids_training
from pagetruth.net.politeness.opt_out import directives, opted_out
from pagetruth.net.proxy import MAX_PAGE_BYTES
from pagetruth.records.outcomes import Reason

MAX_ELEMENTS = 50_000
MAX_DEPTH = 1_000


async def check_page(tab: Tab, top: World, respects_opt_out: bool) -> set[str]:
    """Returns the page's robots directives. Raises PageError."""
    if tab.proxy.bytes_left < 0:
        raise PageError(Reason.TOO_LARGE, f"more than {MAX_PAGE_BYTES // 10**6} MB to download")
    page, headers = await top.call("inspect", MAX_DEPTH), tab.documents.headers
    if page["elements"] > MAX_ELEMENTS:
        raise PageError(Reason.TOO_LARGE, f"more than {MAX_ELEMENTS:,} elements")
    if page["isTooDeep"]:
        raise PageError(Reason.TOO_LARGE, f"more than {MAX_DEPTH:,} levels of nesting")
    asked = directives([*page["robots"], *headers.get("x-robots-tag", "").splitlines()])
    if respects_opt_out:
        if refusals := sorted(asked & {"noai", "noimageai"}):
            raise opted_out(refusals[0])
        if [*page["tdm"], headers.get("tdm-reservation", "")][0].strip() == "1":
            raise opted_out("a TDM reservation")
        for name in FIELDS:
            if forbids_training(headers.get(name, "")):
                raise opted_out(f"the header {name.title()}")
    return asked
