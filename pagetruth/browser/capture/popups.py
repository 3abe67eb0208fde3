"""Closing the pop-ups that lie over a page."""

from pagetruth.browser.tab.tab import Tab
from pagetruth.browser.tab.world import World
from pagetruth.records.labels import Popup

_CLOSING_TIME, _CLOSING_TIMER = 1000, 1000
_MAX_STACKED = 3


async def close_popups(tab: Tab, top: World) -> Popup | None:
    outcome = None
    for _ in range(_MAX_STACKED):
        if not await top.call("closePopups"):
            break
        await top.call("letTimePass", _CLOSING_TIME, _CLOSING_TIMER)
        await tab.loading.finish_requests()
        outcome = Popup.REMOVED if await top.call("removePopups") else outcome or Popup.CLOSED
    return outcome
