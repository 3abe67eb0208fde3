"""How Chromium is started."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pagetruth.browser.process.provider import LaunchConfig, Provider, ProviderConfig

# Chromium gets only these variables, since others may hold secrets.
_PASSED_ON = re.compile(
    r"PATH|HOME|USER|TMPDIR|LANG|LANGUAGE|LC_\w+|TZ|LD_LIBRARY_PATH|XDG_\w+|FONTCONFIG_\w+"
    r"|CHROME_DEVEL_SANDBOX"
)
_FLAGS = [
    "--headless",
    # A page lives for seconds, too briefly for optimising to pay, except for the hottest code.
    # The last keeps tens of megabytes from each process.
    "--js-flags=--no-maglev --invocation-count-for-turbofan=60000"
    " --invocation-count-for-osr=10000 --max-semi-space-size=4",
    # Fewer messages, and less memory asked for anew.
    "--enable-features=NetworkServiceInProcess2,"
    "PartitionAllocLargeEmptySlotSpanRing,PartitionAllocLargeThreadCacheSize",
    # Its beacons leave as a page does, and their answers would reach the tab's next page.
    "--disable-features=FetchLaterAPI",
    # Speculation rules would fetch a page's links, even those that act, unseen by DevTools.
    # They have no switch, so their queue gets no room, and a prerender may not fall back on it.
    "--enable-features=PrefetchMultipleActiveSetSizeLimitForBase:"
    "prefetch_multiple_active_set_size_limit_for_base_value/0",
    "--disable-features=Prerender2FallbackPrefetchSpecRules",
    # Some firewalls refuse a request that names no language.
    "--accept-lang=en-US,en",
    "--hide-scrollbars",
    "--mute-audio",
    "--block-new-web-contents",
    # The last lets a screenshot reach below the viewport. DevTools' own switch for that lays the
    # page out again, with other default fonts and without touch emulation.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,"
    "primaryPointerType=4,availablePointerTypes=4,mainFrameClipsContent=false",
    # With all its frames in one process, a page can be frozen and read at one instant.
    "--disable-site-isolation-trials",
    # Otherwise large images may be decoded only after the screenshot.
    "--disable-checker-imaging",
    # Without these Chromium talks to Google's servers on its own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    # Each page has its proxy. These leave no way around it: no lookups, and no UDP for WebRTC.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]


@dataclass(frozen=True)
class Launcher:
    """What starts a browser: our provider or one of scrapy-playwright's, and its configuration."""

    config: LaunchConfig
    memory_limit_mb: int = 1024
    provider: type = Provider

    @classmethod
    def plain(cls, options: dict[str, Any], memory_limit_mb: int = 1024) -> "Launcher":
        """Without Scrapy. `options` come from `launch_options`."""
        return cls(ProviderConfig(options), memory_limit_mb)


def launch_options(executable: str, given: dict[str, Any], sandbox: bool = False) -> dict[str, Any]:
    """Playwright's launch options, with those of PLAYWRIGHT_LAUNCH_OPTIONS on top."""
    return {
        "executable_path": executable,
        # The flags make it headless. Told so, Playwright would add --blink-settings of its own.
        "headless": False,
        "env": {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)},
        "chromium_sandbox": sandbox and os.geteuid() != 0,  # it cannot start for root
        # The program handles signals itself. Scrapy lets the pages in flight finish.
        "handle_sigint": False,
        "handle_sigterm": False,
        # Otherwise every tile and screenshot passes through a file on disk.
        "ignore_default_args": ["--disable-dev-shm-usage"] if _has_shared_memory() else [],
        **given,
        "args": [*_FLAGS, *given.get("args", [])],
    }


def checks_certificates(options: dict[str, Any]) -> bool:
    return "--ignore-certificate-errors" not in options.get("args", ())


def _has_shared_memory() -> bool:
    """A container has only 64 MB, unless it is given more."""
    return Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 1 << 30
