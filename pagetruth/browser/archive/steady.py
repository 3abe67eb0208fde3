"""Giving a page the same clock and random numbers when recorded and when replayed."""

import asyncio
import contextlib
import json
import time
from collections.abc import AsyncIterator
from datetime import datetime
from typing import NamedTuple

from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.scripts import bundle
from pagetruth.browser.tab.tab import Tab


class Start(NamedTuple):
    time: datetime
    seed: str


@contextlib.asynccontextmanager
async def steady(tab: Tab, start: Start, is_live: bool) -> AsyncIterator[None]:
    """It also has every request of the page pass the tab's interceptors."""
    send, first = tab.cdp.send, round(start.time.timestamp() * 1000)
    lag = 0 if is_live else round(time.time() * 1000) - first
    # The seed is stored, so it must not give away the keys of a real session.
    given = json.dumps([first, lag, start.seed, not (is_live and may_sign_in(tab))])
    script, *_ = await asyncio.gather(
        send(
            "Page.addScriptToEvaluateOnNewDocument",
            source=f"{bundle('page/steady.js')}.install(...{given})",
        ),
        send("Network.setBypassServiceWorker", bypass=True),
        # This empties the renderer's own cache. What comes from the HTTP cache is intercepted.
        send("Network.setCacheDisabled", cacheDisabled=True),
        send("Network.setCacheDisabled", cacheDisabled=False),
        tab.interceptors.enable(),
    )
    yield  # after an error the tab is closed
    if not (tab.is_lost or tab.proxy.is_sealed):
        with contextlib.suppress(DevToolsError):
            await send("Page.removeScriptToEvaluateOnNewDocument", **script)


def may_sign_in(tab: Tab) -> bool:
    return bool(tab.credentials) or tab.is_driven
