"""How Chromium is started."""

from typing import Any

_FLAGS = [
    "--headless",
    "--hide-scrollbars",
    "--mute-audio",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,"
    "primaryPointerType=4,availablePointerTypes=4",
    # Without these Chromium talks to Google's servers on its own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


def launch_options(executable: str, given: dict[str, Any]) -> dict[str, Any]:
    """Playwright's launch options, with those of PLAYWRIGHT_LAUNCH_OPTIONS on top."""
    return {
        "executable_path": executable,
        # The flags make it headless. Told so, Playwright would set default fonts that Chromium
        # resets during the first full-page screenshot, which moves the page under the camera.
        "headless": False,
        # Scrapy handles these, and lets the pages in flight finish.
        "handle_sigint": False,
        "handle_sigterm": False,
        **given,
        "args": [*_FLAGS, *given.get("args", [])],
    }
