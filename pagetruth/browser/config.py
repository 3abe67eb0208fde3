"""How a page is captured, whether by a crawl or by the library."""

import os
import re
from dataclasses import dataclass, field

from pagetruth.net.blocklist import BlockList
from pagetruth.net.politeness.opt_out import AGENT
from pagetruth.records.errors import InputError
from pagetruth.records.values import choice, flag, number
from pagetruth.records.version import __version__

DEFAULT_DEADLINE = 45
_WEBP_MAX_SIDE = 16383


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
        return min(pixels, _WEBP_MAX_SIDE) / scale


def capture_config(**given: object) -> CaptureConfig:
    """From settings, or from the library's options, which have the same names in lower case."""

    def named(name: str) -> tuple[str, object]:
        own = name if name in given else name.lower()
        return own, given.get(own)

    name, spelled = named("SCREENSHOT_FORMAT")
    image_format = choice(
        name, str(spelled).lower().replace("jpg", "jpeg"), ("png", "jpeg", "webp")
    )
    quality_name, quality = named("SCREENSHOT_QUALITY")
    is_lossless = str(quality).lower() == "lossless"
    if is_lossless and image_format != "webp":
        raise InputError(f"{quality_name} can be lossless only when {name} is webp.")
    height_name, height = named("SCREENSHOT_MAX_HEIGHT")
    in_css = re.fullmatch(r"(\d+) ?css", str(height), re.IGNORECASE)
    return CaptureConfig(
        image_format=image_format,
        quality=100 if is_lossless else number(quality_name, quality, int, 1, 100),
        max_height=number(height_name, in_css[1] if in_css else height, int, 200, _WEBP_MAX_SIDE),
        deadline=number(*named("PAGE_DEADLINE"), float, 1, 3600),
        declines_consent=choice(*named("CONSENT"), ("decline", "keep")) != "keep",
        respects_opt_out=flag(*named("RESPECT_OPT_OUT")),
        agent=_agent(*named("CONTACT")),
        closes_popups=choice(*named("POPUPS"), ("close", "keep")) != "keep",
        is_height_in_css=bool(in_css),
        is_lossless=is_lossless,
        block_list=_block_list(*named("BLOCK_TRACKERS"), *named("BLOCK_LISTS")),
    )


def _block_list(name: str, blocks: object, lists_name: str, lists: object) -> BlockList | None:
    several = lists if isinstance(lists, list | tuple) else str(lists or "").split(",")
    paths = tuple(filter(None, (os.fspath(path).strip() for path in several)))
    if blocks is None or flag(name, blocks):
        return BlockList(paths, lists_name)
    if paths:
        raise InputError(f"{lists_name} has no effect while {name} is off.")
    return None


def _agent(name: str, contact: object) -> str:
    if not re.fullmatch(r"[ -'*-~]{0,200}", str(contact or "")):
        raise InputError(f"{name} must be a URL or an e-mail address, in ASCII without brackets.")
    return f"{AGENT}/{__version__}" + (f" (+{contact})" if contact else "")
