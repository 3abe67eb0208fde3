"""Which captures a feed gets, and how they join what it has."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.extensions.feedexport import (
    FeedSlot,
    FTPFeedStorage,
    GCSFeedStorage,
    S3FeedStorage,
    StdoutFeedStorage,
)
from scrapy.utils.misc import load_object

from crawler.feeds.files import COMBINE, StagedFile
from pagetruth.records.errors import InputError
from pagetruth.store.feeds import merging
from pagetruth.store.feeds.journal import Journal

_ROW_FORMATS = {"csv", "jl", "jsonl", "jsonlines"}
_DOCUMENT_FORMATS = {"json", "xml"}
_TIMED = re.compile(r"%\((batch_)?time\)")


class Takes(Enum):
    LATEST = auto()
    """Each page's newest capture: the feed is written anew."""
    ALL = auto()
    """Every capture: the feed is added to, and can tell what it has."""
    UNSENT = auto()
    """What no earlier run has sent it: each run has files of its own, or adds without looking."""


@dataclass(eq=False)
class Feed:
    slot: FeedSlot
    """Its present batch."""
    takes: Takes
    name: str
    """The same in every run."""
    is_stream: bool = False
    """It gets this run's items as they come, and the earlier ones at the end."""
    is_numbered_on: bool = False
    """Its batches follow those of earlier runs."""

    @property
    def file(self) -> StagedFile | None:
        storage = self.slot.storage
        return storage if isinstance(storage, StagedFile) and not self.is_stream else None


def feed_of(slot: FeedSlot, journal: Journal, job: str | None) -> Feed:
    """`job` is scrapyd's name for the run. Raises InputError if the feed cannot be written."""
    storage, options, template = slot.storage, slot.feed_options, slot.uri_template
    # Without a password, and whatever the job.
    name = re.sub(r"(?<=://).*@", "", template.replace(job, "JOB") if job else template)
    is_per_run = bool(_TIMED.search(template) or (job and job in slot.uri))
    if not isinstance(storage, StagedFile):
        is_stream = isinstance(storage, StdoutFeedStorage)
        replaces = isinstance(storage, S3FeedStorage | GCSFeedStorage) or options.get(
            "overwrite", isinstance(storage, FTPFeedStorage)
        )
        is_whole = is_stream or (replaces and not is_per_run)
        return Feed(slot, Takes.LATEST if is_whole else Takes.UNSENT, name, is_stream)
    if storage.is_stream:
        return Feed(slot, Takes.LATEST, name, is_stream=True)
    try:
        storage.check()
    except OSError as error:
        raise InputError(f"Cannot write the feed {storage.path}: {error.strerror}") from None
    name = name if "://" in name else str(Path(name).absolute())
    if is_per_run:
        options[COMBINE] = merging.append
        return Feed(slot, Takes.UNSENT, name)
    if options.get("overwrite"):
        return Feed(slot, Takes.LATEST, name)
    if options["batch_item_count"]:
        return Feed(slot, Takes.UNSENT, name, is_numbered_on=True)
    return Feed(slot, _how_to_add(storage.path, options, journal), name)


def _how_to_add(path: Path, options: dict[str, Any], journal: Journal) -> Takes:
    kind, is_plain = options["format"], not options.get("postprocessing")
    if kind in _ROW_FORMATS and is_plain and "\n".encode(options["encoding"] or "utf-8") == b"\n":
        options[COMBINE] = functools.partial(merging.add_missing_rows, is_csv=kind == "csv")
        return Takes.ALL
    if kind not in _DOCUMENT_FORMATS:
        options[COMBINE] = merging.append
        return Takes.UNSENT if merging.has_content(path) else Takes.ALL
    if merging.has_content(path) and not journal.note(journal.name_for(merging.digest_of(path))):
        raise InputError(
            f"{path} has other content, and adding to it would make it invalid {kind.upper()}. "
            "Replace it with -O, name a new file, or use .jsonl."
        )
    return Takes.ALL


def batch_numbers_from(first: int, own: str | Callable[..., Any] | None) -> Callable[..., Any]:
    """For the option `uri_params`, in place of the user's own."""

    def numbered(params: dict[str, Any], spider: Spider) -> dict[str, Any]:
        params["batch_id"] += first - 1
        return (load_object(own)(params, spider) if own else None) or params

    return numbered
