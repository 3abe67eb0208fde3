"""How a page is captured, whether by a crawl or by the library."""

import functools
import os
from dataclasses import dataclass, field

from pagetruth.net.blocklist import BlockList
from pagetruth.net.politeness.opt_out import AGENT
from pagetruth.records.errors import InputError
from pagetruth.records.options.base import key_in, parse
from pagetruth.records.options.capture import (
    WEBP_MAX_SIDE,
    ImageOptions,
    LoadingOptions,
    NetworkOptions,
)
from pagetruth.records.version import __version__


@dataclass(frozen=True)
class CaptureConfig:
    image_format: str
    quality: int
    max_height: int
    deadline: float
    declines_consent: bool
    respects_opt_out: bool = True
    agent: str = AGENT
    """The crawler's own part of the user agent."""
    closes_popups: bool = True
    is_height_in_css: bool = False
    """Otherwise `max_height` is in image pixels."""
    records: bool = False
    """Each page's responses are kept."""
    is_lossless: bool = False
    """For WebP."""
    block_list: BlockList | None = field(default=None, compare=False, repr=False)

    def height_limit(self, scale: float) -> float:
        """In CSS pixels, on a screen with this many pixels to each."""
        pixels = self.max_height * scale if self.is_height_in_css else self.max_height
        return min(pixels, WEBP_MAX_SIDE) / scale


def capture_config(**given: object) -> CaptureConfig:
    """From settings or the library's options. What is not given has its default."""
    image, loading = parse(ImageOptions, given), parse(LoadingOptions, given)
    network, name = parse(NetworkOptions, given), functools.partial(key_in, given)
    quality, height = image["screenshot_quality"], image["screenshot_max_height"]
    if quality == "lossless" and image["screenshot_format"] != "webp":
        raise InputError(
            f"{name('screenshot_quality')} can be lossless only when "
            f"{name('screenshot_format')} is webp."
        )
    blocks, lists = loading["block_trackers"], _paths(loading["block_lists"])
    if lists and not blocks:
        raise InputError(
            f"{name('block_lists')} has no effect while {name('block_trackers')} is off."
        )
    contact = network["contact"]
    return CaptureConfig(
        image_format=image["screenshot_format"],
        quality=100 if quality == "lossless" else quality,
        max_height=int(str(height).removesuffix("css")),
        deadline=loading["page_deadline"],
        declines_consent=loading["consent"] == "decline",
        respects_opt_out=network["respect_opt_out"],
        agent=f"{AGENT}/{__version__}" + (f" (+{contact})" if contact else ""),
        closes_popups=loading["popups"] == "close",
        is_height_in_css=isinstance(height, str),
        is_lossless=quality == "lossless",
        block_list=BlockList(lists, name("block_lists")) if blocks else None,
    )


def _paths(lists: object) -> tuple[str, ...]:
    several = lists if isinstance(lists, list | tuple) else str(lists or "").split(",")
    return tuple(filter(None, (os.fspath(path).strip() for path in several)))
