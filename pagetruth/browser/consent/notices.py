"""Declining a consent notice, in the page or in a frame that floats over it."""

import contextlib
from collections.abc import Awaitable, Callable

from pagetruth.browser.consent.addon import Autoconsent
from pagetruth.browser.consent.autoconsent import opt_out
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.tab import Tab
from pagetruth.browser.tab.world import Handle, World
from pagetruth.records.labels import Consent

_CLOSING_TIME = 1500


async def handle_consent(
    tab: Tab,
    top: World,
    autoconsent: Autoconsent | None,
    on_notice: Callable[[str], Awaitable[None]] | None,
) -> Consent | None:
    """`on_notice` is given the first words of one that is found, before anything is done to it."""
    found = await top.call("findConsent", False)
    framed = await _framed_notices(tab, top) if found["floatingFrames"] else {}
    if not (found["notice"] or framed):
        return None
    if on_notice:
        await on_notice(found["words"])

    declined = autoconsent and await opt_out(tab.cdp, [top, *framed.values()], autoconsent)
    declined = await top.call("declineConsent", False) or declined
    for world in framed.values():
        with contextlib.suppress(DevToolsError):  # the frame may be removed at once
            declined = await world.call("declineConsent", True) or declined
    if declined:
        await top.call("letTimePass", _CLOSING_TIME)
        await tab.loading.finish_requests()
    await top.call("removeConsent", *framed)
    return Consent.DECLINED if declined else Consent.REMOVED


async def _framed_notices(tab: Tab, top: World) -> dict[Handle, World]:
    """The worlds of the frames that hold a notice, by their elements in the top document."""
    framed = {}
    for frame_id, world in (await tab.frame_worlds()).items():
        with contextlib.suppress(DevToolsError):
            if (await world.call("findConsent", True))["notice"]:
                owner = await tab.cdp.send("DOM.getFrameOwner", frameId=frame_id)
                element = await top.node(owner["backendNodeId"])
                if await top.call("isInOverlay", element):
                    framed[element] = world
    return framed
