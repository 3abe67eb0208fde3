"""Device emulation: screen, touch, user agent and region."""

import asyncio

from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.records.record import Profile, Viewport
from pagetruth.records.viewports import is_handheld

# The real window is tiny.
_FILL_SCREEN = """for (const [name, value] of
  [["outerWidth", screen.width], ["outerHeight", screen.height]])
  Object.defineProperty(window, name, { get: () => value, configurable: true })"""
_UPRIGHT = {"type": "portraitPrimary", "angle": 0}


def user_agent(viewport: Viewport, chromium_version: str, agent: str) -> str:
    system = "Linux; Android 10; K" if is_handheld(viewport) else "X11; Linux x86_64"
    form = "Mobile Safari" if viewport.name == "mobile" else "Safari"
    return (
        f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/{chromium_version.partition('.')[0]}.0.0.0 {form}/537.36 "
        f"{agent}"
    )


async def emulate(
    cdp: CDPSession,
    viewport: Viewport,
    chromium_version: str,
    agent: str,
    profile: Profile | None = None,
) -> None:
    handheld, profile = is_handheld(viewport), profile or Profile()
    steps = [
        cdp.send(
            "Emulation.setDeviceMetricsOverride",
            width=viewport.width,
            height=viewport.height,
            screenWidth=viewport.width,
            screenHeight=viewport.height,
            deviceScaleFactor=viewport.scale,
            mobile=handheld,
            dontSetVisibleSize=True,
            **({"screenOrientation": _UPRIGHT} if handheld else {}),
        ),
        cdp.send(
            "Emulation.setUserAgentOverride",
            userAgent=profile.user_agent or user_agent(viewport, chromium_version, agent),
            acceptLanguage=_languages(profile.locale or "en-US"),
            userAgentMetadata={
                "brands": [{"brand": "Chromium", "version": chromium_version.partition(".")[0]}],
                "platform": "Android" if handheld else "Linux",
                "platformVersion": "",
                "architecture": "",
                "model": "",
                "mobile": viewport.name == "mobile",
            },
        ),
        cdp.send("Page.addScriptToEvaluateOnNewDocument", source=_FILL_SCREEN),
    ]
    if handheld:
        steps.append(cdp.send("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=5))
    if profile.color_scheme:
        scheme = {"name": "prefers-color-scheme", "value": profile.color_scheme}
        steps.append(cdp.send("Emulation.setEmulatedMedia", features=[scheme]))
    await asyncio.gather(*steps)


async def emulate_region(cdp: CDPSession, profile: Profile) -> None:
    if profile.locale:
        await cdp.send("Emulation.setLocaleOverride", locale=profile.locale)
    if profile.timezone:
        await cdp.send("Emulation.setTimezoneOverride", timezoneId=profile.timezone)


def _languages(locale: str) -> str:
    """As a browser lists them: de-CH, then de."""
    return ",".join(dict.fromkeys([locale, locale.partition("-")[0]]))
