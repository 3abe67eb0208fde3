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

from crawler.feeds.files import COMBINE, StagedFile, append_revocably
from pagetruth.records.errors import InputError
from pagetruth.store.feeds import merging
from pagetruth.store.feeds.journal import Journal

_ROW_FORMATS = {"csv", "jl", "jsonl", "jsonlines"}
_DOCUMENT_FORMATS = {"json", "xml"}
_TIMED = re.compile(r"%\((batch_)?time\)")
_JOB = "%(_job)s"
_VARYING = re.compile(r"%\(\w+\)[^a-zA-Z]*[a-zA-Z]")


class Takes(Enum):
    LATEST = auto()
    """Each page's newest capture: the feed is written anew."""
    ALL = auto()
    """Every capture: the feed is added to, and can tell what it has."""
    UNSENT = auto()
    """What no earlier run has sent it: each run has files of its own."""
    ALL_THEN_UNSENT = auto()
    """The first if its file is new, and else the second: it cannot tell what it has."""


@dataclass(eq=False)
class Feed:
    slot: FeedSlot
    """Its present batch."""
    takes: Takes
    name: str
    """The same in every run, and without a password."""
    is_stream: bool = False
    """It gets this run's items as they come, and the earlier ones at the end."""
    is_numbered_on: bool = False
    """Its batches follow those of earlier runs."""
    is_uploaded_per_run: bool = False
    first_batch: int = 1
    """The number in the name of the batch that Scrapy counts as 1."""

    @property
    def is_series(self) -> bool:
        return self.takes in {Takes.UNSENT, Takes.ALL_THEN_UNSENT}

    @property
    def next_batch(self) -> int:
        """Once the present one is stored."""
        slot = self.slot
        is_written = slot.itemcount or (slot.batch_id == 1 and slot.store_empty)
        return self.first_batch + slot.batch_id - (not is_written)

    @property
    def file(self) -> StagedFile | None:
        storage = self.slot.storage
        return storage if isinstance(storage, StagedFile) and not self.is_stream else None


def feed_of(slot: FeedSlot, journal: Journal, job: str | None) -> Feed:
    """`job` is scrapyd's name for the run. Raises InputError if the feed cannot be written."""
    storage, options, template = slot.storage, slot.feed_options, slot.uri_template
    name = without_login(template.replace(job, _JOB) if job else template)
    is_per_run = bool(_TIMED.search(template) or (job and job in slot.uri))
    if isinstance(storage, StdoutFeedStorage):
        return Feed(slot, Takes.LATEST, name, is_stream=True)
    if not isinstance(storage, StagedFile):
        takes = Takes.UNSENT if is_per_run else _how_to_upload(slot, name)
        return Feed(slot, takes, name, is_uploaded_per_run=is_per_run)
    if storage.is_stream:
        return Feed(slot, Takes.LATEST, name, is_stream=True)
    try:
        storage.check()
    except OSError as error:
        raise InputError(f"Cannot write the feed {storage.path}: {error.strerror}") from None
    name = name if "://" in name else str(Path(name).absolute())
    if options.get("overwrite") and not is_per_run:
        return Feed(slot, Takes.LATEST, name)
    options[COMBINE] = functools.partial(append_revocably, journal=journal, feed=name)
    if is_per_run or options["batch_item_count"]:
        return Feed(slot, Takes.UNSENT, name, is_numbered_on=not is_per_run)
    return Feed(slot, _how_to_add(storage.path, options, journal), name)


def without_login(uri: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", uri)


def uri_among_files_of(feed: Feed, uri: str) -> str | None:
    """With the feed's login. None if the feed has no such file, whatever the store says."""
    pattern = ".*".join(map(re.escape, _VARYING.split(feed.name)))
    login = re.search(r"://[^/]*@|://", feed.slot.uri)
    is_own = login and re.fullmatch(pattern, uri) and "/../" not in uri
    return uri.replace("://", login[0], 1) if login and is_own else None


def _how_to_upload(slot: FeedSlot, name: str) -> Takes:
    storage, options = slot.storage, slot.feed_options
    is_ftp = isinstance(storage, FTPFeedStorage)
    is_bucket = isinstance(storage, S3FeedStorage | GCSFeedStorage)
    if not (is_bucket or options.get("overwrite", is_ftp)):
        if not is_ftp:  # the user's own
            return Takes.UNSENT
        problem = "an upload that is appended cannot be taken back after a kill"
    elif options["batch_item_count"] and not isinstance(storage, S3FeedStorage):
        problem = "batches of an earlier, longer feed would stay beside the new ones"
    else:
        return Takes.LATEST
    raise InputError(
        f"The feed {name} could repeat captures, because {problem}. Put %(time)s in its name, "
        "or write one file with -O."
    )


def _how_to_add(path: Path, options: dict[str, Any], journal: Journal) -> Takes:
    kind, is_plain = options["format"], not options.get("postprocessing")
    if kind in _ROW_FORMATS and is_plain and "\n".encode(options["encoding"] or "utf-8") == b"\n":
        options[COMBINE] = functools.partial(merging.add_missing_rows, is_csv=kind == "csv")
        return Takes.ALL
    if kind not in _DOCUMENT_FORMATS:
        return Takes.ALL_THEN_UNSENT
    del options[COMBINE]
    if merging.has_content(path) and not journal.has_document(merging.digest_of(path)):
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
