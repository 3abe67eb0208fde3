"""The keyword options of the capturing functions."""

from collections.abc import Mapping
from typing import Annotated, Any, TypedDict

from pagetruth.records.errors import InputError
from pagetruth.records.options.base import Option, declared
from pagetruth.records.options.capture import (
    ArchiveOption,
    BrowserOptions,
    ImageOptions,
    LoadingOptions,
    NetworkOptions,
    ProfileOptions,
    StateOptions,
    UserAgentOption,
)
from pagetruth.records.values import suggestion


class ViewportOption(TypedDict, total=False):
    viewport: Annotated[str, Option("One [viewport](#viewports)", "desktop")]


class CapturerOptions(TypedDict, total=False):
    concurrency: Annotated[int, Option("Pages open at once", 4, (1, 1000))]
    launch_options: Annotated[
        Mapping[str, Any], Option("Playwright's options for launching Chromium")
    ]


class PageOptions(ViewportOption, ProfileOptions, UserAgentOption, StateOptions):
    """Options that can differ from page to page."""


class Options(
    PageOptions,
    ImageOptions,
    ArchiveOption,
    LoadingOptions,
    NetworkOptions,
    BrowserOptions,
    CapturerOptions,
):
    """All options of a `Capturer`. docs/settings.md describes them."""


def checked(given: Mapping[str, object], group: type) -> dict[str, Any]:
    """Refuses a keyword that is not in the group."""
    known = list(declared(group))
    for name in given.keys() - known:
        if name in declared(Options):
            raise InputError(
                f"The option {name} is not for this call. It takes: {', '.join(known)}"
            )
        raise InputError(f"There is no option {name}. {suggestion(name, known)}")
    return dict(given)
