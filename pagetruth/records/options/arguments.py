"""A crawl's arguments, given as `-a NAME=VALUE`."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from pagetruth.records.options.base import Option, declared
from pagetruth.records.options.capture import ArchiveOption, ProfileOptions, StateOptions
from pagetruth.records.values import duration

_MOST = 1_000_000_000


def _duration_or_never(name: str, value: object) -> float | None:
    return None if value == "never" else duration(name, value)


class SourceArguments(TypedDict, total=False):
    csv: Annotated[str, Option("A seed list: a path or `s3://bucket/key`")]
    url: Annotated[str, Option("One URL")]
    sitemap: Annotated[
        str | Sequence[str],
        Option("A sitemap's URL or path, or `true` for the sitemaps of the listed sites"),
    ]


class ScopeArguments(TypedDict, total=False):
    depth: Annotated[int, Option("Link steps from a listed URL; 0 follows no links", 2, (0, _MOST))]
    pages_per_site: Annotated[
        int, Option("Maximum followed links per site; listed URLs do not count", 50, (0, _MOST))
    ]
    allow: Annotated[
        str | Sequence[str], Option("Follow only URLs that match this regular expression")
    ]
    deny: Annotated[
        str | Sequence[str], Option("Follow no URL that matches this regular expression")
    ]
    viewports: Annotated[
        str | Sequence[str],
        Option("A list of `desktop`, `tablet`, `mobile` and `WIDTHxHEIGHT`", "desktop"),
    ]


class DisposableArguments(TypedDict, total=False):
    disposable: Annotated[
        bool, Option("The application can be thrown away, so trajectories may send forms", False)
    ]
    reset: Annotated[str, Option("A shell command that restores the disposable application")]


class RunArguments(TypedDict, total=False):
    refresh: Annotated[
        float,
        Option("Recapture pages older than this, such as `7d`", "never", parser=_duration_or_never),
    ]
    max_time: Annotated[
        float, Option("Stop after this time, such as `4h`", parser=_duration_or_never)
    ]
    max_pages: Annotated[int, Option("Stop after this many pages", bounds=(1, _MOST))]
    wait: Annotated[
        bool, Option("Keep running when the queue is empty, for new lists and requests", False)
    ]
    only_requested: Annotated[
        bool, Option("Capture only pages requested through the HTTP API", False)
    ]


class SeedListArguments(TypedDict, total=False):
    column: Annotated[str, Option("The seed list's URL column, by name or by number from 1")]
    delimiter: Annotated[
        str, Option("The seed list's delimiter: a character, `tab`, `space` or `none`")
    ]
    encoding: Annotated[str, Option("The seed list's text encoding, such as `shift_jis`")]
    sheet: Annotated[str, Option("The sheet to read in a workbook")]
    member: Annotated[str, Option("The file to read in a zip archive")]


class CrawlArguments(
    SourceArguments,
    ArchiveOption,
    ScopeArguments,
    StateOptions,
    DisposableArguments,
    ProfileOptions,
    RunArguments,
    SeedListArguments,
):
    pass


ARGUMENTS = declared(CrawlArguments)
