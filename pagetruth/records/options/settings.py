"""Settings, given as `-s NAME=VALUE`, as PAGETRUTH_NAME or in a settings module."""

import math
from typing import Annotated, Literal, TypedDict

from pagetruth.records.options.base import Option, declared
from pagetruth.records.options.capture import (
    BrowserOptions,
    ImageOptions,
    LoadingOptions,
    NetworkOptions,
    UserAgentOption,
)
from pagetruth.records.values import flag, number


def _processes(name: str, value: object) -> int | str:
    return "auto" if str(value).lower() == "auto" else number(name, value, int, 1, 1000)


def _flag_or_auto(name: str, value: object) -> bool | str:
    return "auto" if str(value).lower() == "auto" else flag(name, value)


class StorageSettings(TypedDict, total=False):
    store_uri: Annotated[
        str, Option("Where captures are stored: a folder or `s3://bucket/prefix`", "./dataset")
    ]
    index_uri: Annotated[
        str, Option("The index of captures: a SQLite file or `dynamodb://table`", "")
    ]
    frontier_uri: Annotated[
        str, Option("The queue of URLs: a SQLite file or `redis://host:port/db`", "")
    ]
    compact: Annotated[bool, Option("Store lossy WebP instead of PNG, and gzipped records", False)]
    archive: Annotated[bool, Option("Keep each capture's responses as WARC", False)]


class ScoringSettings(TypedDict, total=False):
    scorer_uri: Annotated[
        str,
        Option(
            "The page classifier: a path, an `s3://` address, `sagemaker://endpoint` or `none`", ""
        ),
    ]
    follow_threshold: Annotated[
        float,
        Option(
            "Minimum score of a fit page, whose links are followed. Unless you set it, it is 0.5, "
            "and a signed-in page is fit if it is not blank or an error",
            bounds=(0, math.inf),
        ),
    ]


class HostSettings(TypedDict, total=False):
    download_delay: Annotated[
        float, Option("Seconds from a host's response to its next page", 1, (0, 3600))
    ]
    concurrent_requests_per_domain: Annotated[
        int, Option("Pages of one host open at once", 3, (1, 1000))
    ]


class RunSettings(TypedDict, total=False):
    concurrent_requests: Annotated[
        int, Option("Pages open at once; 0 adapts to free cores and memory", 0, (0, 1000))
    ]
    processes: Annotated[
        int | Literal["auto"],
        Option(
            "Crawl processes, or `auto` for up to one per four cores", "auto", parser=_processes
        ),
    ]
    retry_times: Annotated[int, Option("Retries after a temporary failure", 1, (0, 100))]
    outage_patience: Annotated[
        float, Option("Seconds to wait for a failing store, index or network", 300, (0, 86400))
    ]


class OutputSettings(TypedDict, total=False):
    log_level: Annotated[str, Option("`DEBUG` shows where each page's time went", "WARNING")]
    progress_interval: Annotated[
        float, Option("Seconds between progress lines when there is no terminal", 60, (0.1, 86400))
    ]
    quiet: Annotated[
        bool | Literal["auto"],
        Option("Print nothing unless the run fails", "auto", parser=_flag_or_auto),
    ]
    element_items: Annotated[
        bool, Option("Send an item per element through the pipelines, even without a feed", False)
    ]


class ServeSettings(TypedDict, total=False):
    serve_token: Annotated[str, Option("The access token of the review app and the HTTP API", "")]
    serve_worker: Annotated[
        bool, Option("Let `pagetruth serve` start workers for requested pages", True)
    ]


class CrawlSettings(
    StorageSettings,
    ScoringSettings,
    ImageOptions,
    LoadingOptions,
    NetworkOptions,
    UserAgentOption,
    BrowserOptions,
    HostSettings,
    RunSettings,
    OutputSettings,
    ServeSettings,
):
    pass


SETTINGS = {name.upper(): option for name, option in declared(CrawlSettings).items()}


def setting_defaults() -> dict[str, object]:
    return {name: option.default for name, option in SETTINGS.items() if option.default is not None}
