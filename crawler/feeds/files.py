"""A feed's files: replacing a local one in one step, taking that back, deleting old batches."""

import asyncio
import itertools
import logging
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage, S3FeedStorage

from pagetruth.store.feeds import merging
from pagetruth.store.feeds.journal import Journal, Write

logger = logging.getLogger("pagetruth")

Combine = Callable[[Path, Path], None]
"""Given the file as it is, and a new one to change before that takes its place."""

COMBINE = "pagetruth_combine"
"""The feed option that holds one."""


class StagedFile:
    """Scrapy's own storage, on a hidden file beside the feed."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        self.direct = FileFeedStorage(uri, feed_options=feed_options)
        self.path = Path(self.direct.path)
        self._options = feed_options or {}

    @property
    def is_stream(self) -> bool:
        """A pipe or a device. /dev/stdout is one even where it leads to a file."""
        is_special = self.path.exists() and not (self.path.is_file() or self.path.is_dir())
        return is_special or str(self.path).startswith(("/dev/std", "/dev/fd/", "/proc/"))

    def open(self, spider: Spider) -> IO[bytes]:
        if self.is_stream:
            return self.direct.open(spider)
        return FileFeedStorage(str(self._staged), feed_options={"overwrite": True}).open(spider)

    def check(self) -> None:
        """Raises OSError unless it can be written."""
        if self.path.exists():
            self.path.open("ab").close()
        self._staged.parent.mkdir(parents=True, exist_ok=True)
        self._staged.with_suffix(f".{os.getpid()}").touch()
        self._staged.with_suffix(f".{os.getpid()}").unlink()

    def discard(self) -> None:
        self._staged.unlink(missing_ok=True)

    @property
    def _staged(self) -> Path:
        return (real := self.path.resolve()).with_name(f".{real.name}.unfinished")

    async def store(self, file: IO[bytes]) -> None:
        await asyncio.to_thread(self._put_in_place, file)

    def _put_in_place(self, file: IO[bytes]) -> None:
        file.close()
        if self.is_stream:
            return
        path, staged = self.path.resolve(), self._staged
        try:
            if combine := self._options.get(COMBINE):
                combine(path, staged)
            with staged.open("rb") as written:
                os.fsync(written.fileno())
            if path.exists():
                shutil.copymode(path, staged)
            try:
                staged.replace(path)
            except OSError:  # a file that is mounted by itself, as in a container
                shutil.copyfile(staged, path)
        finally:
            self.discard()


def append_revocably(old: Path, new: Path, journal: Journal, feed: str) -> None:
    merging.append(old, new)
    size = old.stat().st_size if old.exists() else None
    journal.begin_write(feed, Write(str(old), size, merging.digest_of(new)))


def take_back(write: Write) -> None:
    """Unless the file was never stored, or has been changed since."""
    path = Path(write.uri)
    if path.is_file() and merging.digest_of(path) == write.digest:
        if write.size_before is None:
            path.unlink()
        else:
            os.truncate(path, write.size_before)


def exists(storage: object) -> bool:
    """False for a kind of storage that cannot be asked."""
    if isinstance(storage, S3FeedStorage):
        found = storage.s3_client.list_objects_v2(
            Bucket=storage.bucketname, Prefix=storage.keyname, MaxKeys=1
        )
        return storage.keyname in [entry["Key"] for entry in found.get("Contents", ())]
    return isinstance(storage, StagedFile) and storage.path.exists()


def delete_batches(batches: Iterable[object]) -> None:
    """Those before the first that is missing. The last goes first, so a kill leaves no gap."""
    from botocore.exceptions import ClientError  # slow to import

    try:
        for storage in reversed(list(itertools.takewhile(exists, batches))):
            if isinstance(storage, S3FeedStorage):
                storage.s3_client.delete_object(Bucket=storage.bucketname, Key=storage.keyname)
            elif isinstance(storage, StagedFile):
                storage.path.unlink()
    except ClientError as error:  # a feed needs no right but to write
        logger.warning("Batches of an earlier, longer feed may be left. %s", error)
