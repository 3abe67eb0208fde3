"""Making a page believe in its screen, its pointer and its browser."""

import asyncio

from crawler.browser.devtools import Session
from crawler.viewports import is_handheld
from pagestore.records import Viewport

# The real window is tiny.
_FILL_SCREEN = """for (const [name, value] of
  [["outerWidth", screen.width], ["outerHeight", screen.height]])
  Object.defineProperty(window, name, { get: () => value, configurable: true })"""


def user_agent(viewport: Viewport, chromium_version: str, agent: str) -> str:
    system = "Linux; Android 10; K" if is_handheld(viewport) else "X11; Linux x86_64"
    form = "Mobile Safari" if viewport.name == "mobile" else "Safari"
    return (
        f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/{chromium_version.partition('.')[0]}.0.0.0 {form}/537.36 "
        f"{agent}"
    )


async def emulate(session: Session, viewport: Viewport, chromium_version: str, agent: str) -> None:
    handheld = is_handheld(viewport)
    steps = [
        session.send(
            "Emulation.setDeviceMetricsOverride",
            width=viewport.width,
            height=viewport.height,
            screenWidth=viewport.width,
            screenHeight=viewport.height,
            deviceScaleFactor=viewport.scale,
            mobile=handheld,
            dontSetVisibleSize=True,
        ),
        session.send(
            "Emulation.setUserAgentOverride",
            userAgent=user_agent(viewport, chromium_version, agent),
            userAgentMetadata={
                "brands": [{"brand": "Chromium", "version": chromium_version.partition(".")[0]}],
                "platform": "Android" if handheld else "Linux",
                "platformVersion": "",
                "architecture": "",
                "model": "",
                "mobile": viewport.name == "mobile",
            },
        ),
        session.send("Page.addScriptToEvaluateOnNewDocument", source=_FILL_SCREEN),
    ]
    if handheld:
        steps.append(
            session.send("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=5)
        )
    await asyncio.gather(*steps)
