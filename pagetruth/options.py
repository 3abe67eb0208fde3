"""The keyword options of the capturing functions."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from pagetruth.browser.config import DEFAULT_DEADLINE
from pagetruth.records.errors import InputError
from pagetruth.records.values import near_miss


class ImageOptions(TypedDict, total=False):
    screenshot_format: Literal["png", "jpeg", "webp"]
    screenshot_quality: int | Literal["lossless"]
    screenshot_max_height: int | str


class PageOptions(TypedDict, total=False):
    """These can differ from page to page. They mean what the crawl's arguments do."""

    viewport: str
    locale: str
    timezone: str
    color_scheme: Literal["light", "dark"]
    headers: Mapping[str, str]
    storage_state: str | os.PathLike[str] | Mapping[str, Any]
    account: str
    user_agent: str
    states: str | Sequence[str]
    states_per_page: int
    open_signed_in: bool


class Options(PageOptions, ImageOptions, total=False):
    """The others hold for a whole `Capturer`. They mean what the settings of the same names do."""

    archive: str | os.PathLike[str]
    page_deadline: float
    page_memory_limit: int
    consent: Literal["decline", "keep"]
    popups: Literal["close", "keep"]
    block_trackers: bool
    block_lists: str | Sequence[str | os.PathLike[str]]
    robotstxt_obey: bool
    respect_opt_out: bool
    contact: str
    allowed_networks: str | Sequence[str]
    upstream_proxy: str
    chromium_path: str
    chromium_sandbox: bool
    launch_options: Mapping[str, Any]
    concurrency: int


DEFAULTS: Options = {
    "viewport": "desktop",
    "screenshot_format": "png",
    "screenshot_quality": 85,
    "screenshot_max_height": 8000,
    "page_deadline": DEFAULT_DEADLINE,
    "page_memory_limit": 1024,
    "consent": "decline",
    "popups": "close",
    "block_trackers": True,
    "robotstxt_obey": True,
    "respect_opt_out": True,
    "contact": "",
    "allowed_networks": "",
    "chromium_sandbox": True,
    "concurrency": 4,
}


def checked(given: Mapping[str, object], kind: type) -> dict[str, Any]:
    known = list(kind.__annotations__)
    for name in given.keys() - known:
        if name in Options.__annotations__:
            raise InputError(
                f"The option {name} is not for this call. It takes: {', '.join(known)}"
            )
        meant = near_miss(name, known)
        hint = f"Did you mean {meant}?" if meant else f"There are: {', '.join(known)}"
        raise InputError(f"There is no option {name}. {hint}")
    return dict(given)
