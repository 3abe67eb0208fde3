"""Options that a crawl and the library share. A crawl takes them as arguments or settings."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict, get_args

from pagetruth.records.errors import InputError
from pagetruth.records.options.base import Option
from pagetruth.records.states import DEFAULT_STATES_PER_PAGE
from pagetruth.records.values import choice, locale, number, timezone

WEBP_MAX_SIDE = 16383
ImageFormat = Literal["png", "jpeg", "webp"]


def _image_format(name: str, value: object) -> str:
    return choice(name, str(value).lower().replace("jpg", "jpeg"), get_args(ImageFormat))


def _quality(name: str, value: object) -> int | str:
    return "lossless" if str(value).lower() == "lossless" else number(name, value, int, 1, 100)


def _height(name: str, value: object) -> int | str:
    in_css = re.fullmatch(r"(\d+) ?css", str(value), re.IGNORECASE)
    pixels = number(name, in_css[1] if in_css else value, int, 200, WEBP_MAX_SIDE)
    return f"{pixels}css" if in_css else pixels


def _contact(name: str, value: object) -> str:
    if not re.fullmatch(r"[ -'*-~]{0,200}", text := str(value or "")):
        raise InputError(f"{name} must be a URL or an e-mail address, in ASCII without brackets.")
    return text


class ArchiveOption(TypedDict, total=False):
    archive: Annotated[
        str | os.PathLike[str], Option("A store, WARC, WACZ or HAR to capture from, offline")
    ]


class StateOptions(TypedDict, total=False):
    states: Annotated[
        str | Sequence[str],
        Option("Extra screens: `all`, `none`, or a list of `scroll`, `open` and `hover`"),
    ]
    states_per_page: Annotated[
        int, Option("Maximum states per page and viewport", DEFAULT_STATES_PER_PAGE, (1, 99))
    ]
    tasks: Annotated[int, Option("Maximum trajectories per page and viewport", 0, (0, 50))]
    open_signed_in: Annotated[
        bool, Option("Let `open` and `tasks` click controls even with a login", False)
    ]


class ProfileOptions(TypedDict, total=False):
    storage_state: Annotated[
        str | os.PathLike[str] | Mapping[str, Any],
        Option("A login as Playwright saves it: a path or `s3://` address"),
    ]
    headers: Annotated[
        Mapping[str, str],
        Option('For the listed sites: `{"Name": "value"}`, `Name: value`, or a file of either'),
    ]
    account: Annotated[
        str, Option("A name for the login or token, so that a renewed one resumes the crawl")
    ]
    locale: Annotated[str, Option("Such as `de-CH`; by default `en-US`", parser=locale)]
    timezone: Annotated[
        str, Option("Such as `Europe/Zurich`; by default the machine's", parser=timezone)
    ]
    color_scheme: Annotated[Literal["light", "dark"], Option("Colour scheme", "light")]


class UserAgentOption(TypedDict, total=False):
    user_agent: Annotated[
        str, Option("The whole user agent; by default Chromium's, with `Pagetruth` added")
    ]


class ImageOptions(TypedDict, total=False):
    screenshot_format: Annotated[ImageFormat, Option("Image format", "png", parser=_image_format)]
    screenshot_quality: Annotated[
        int | Literal["lossless"],
        Option("1 to 100 for JPEG and WebP, or `lossless` for WebP", 85, parser=_quality),
    ]
    screenshot_max_height: Annotated[
        int | str,
        Option("Where pages are cut, in image pixels or as `8000css`", 8000, parser=_height),
    ]


class LoadingOptions(TypedDict, total=False):
    page_deadline: Annotated[
        float, Option("Time limit in seconds for one attempt at a page", 45, (1, 3600))
    ]
    consent: Annotated[
        Literal["decline", "keep"], Option("What to do with consent notices", "decline")
    ]
    popups: Annotated[
        Literal["close", "keep"],
        Option("What to do with newsletter, sign-in and ad pop-ups", "close"),
    ]
    block_trackers: Annotated[bool, Option("Block third-party analytics and advertising", True)]
    block_lists: Annotated[
        str | Sequence[str | os.PathLike[str]],
        Option("A list of filter files to replace EasyList and EasyPrivacy", ""),
    ]


class NetworkOptions(TypedDict, total=False):
    robotstxt_obey: Annotated[bool, Option("Obey robots.txt", True)]
    respect_opt_out: Annotated[
        bool, Option("Honour `noai`, content signals and TDM reservations", True)
    ]
    contact: Annotated[
        str, Option("A URL or e-mail address to add to the user agent", "", parser=_contact)
    ]
    allowed_networks: Annotated[
        str | Sequence[str], Option("A list of non-public CIDR ranges that may be reached", "")
    ]
    upstream_proxy: Annotated[str, Option("An HTTP proxy: `http://user:password@host:port`", "")]


class BrowserOptions(TypedDict, total=False):
    chromium_path: Annotated[
        str, Option("The browser; by default the first on `PATH`, then Playwright's", "")
    ]
    chromium_sandbox: Annotated[bool, Option("Use Chromium's sandbox", True)]
    page_memory_limit: Annotated[
        int, Option("Memory limit in megabytes for a page's process", 1024, (200, 1_000_000))
    ]
