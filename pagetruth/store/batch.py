"""Working through stored captures, for the commands that read many."""

import functools
import itertools
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.rows import IndexedPage
from pagetruth.store.captures import Capture, load_capture
from pagetruth.store.files import FileStore, MissingFileError
from pagetruth.store.pool import Pool, ProcessPool
from pagetruth.store.progress import with_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = min(8, (os.cpu_count() or 1) * 2)
_BATCH = 16


def over_captures(
    store: FileStore,
    pages: Iterable[IndexedPage],
    work: Callable[[IndexedPage, Capture], Result],
    description: str,
    pool: Pool | None = None,
) -> Iterator[Result]:
    """Maps over captures. A damaged one is reported and skipped."""
    attempt = functools.partial(_attempt, store, work)
    for results in in_batches(pool or ProcessPool(), attempt, with_progress(pages, description)):
        yield from results


def _attempt(
    store: FileStore, work: Callable[[IndexedPage, Capture], Result], page: IndexedPage
) -> list[Result]:
    try:
        if not page.row.record:
            raise DamagedCaptureError("Its capture was damaged, and has been set aside.")
        return [work(page, load_capture(store, page.row.record))]
    except (DamagedCaptureError, MissingFileError) as error:
        print(f"Skipped {page.row.url}: {error}", file=sys.stderr)
        return []


def in_batches(
    pool: Pool, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Each worker takes a few at a time, in threads that overlap the waits for a remote store."""
    for results in pool.map(functools.partial(_batch, work), batched(items, _BATCH)):
        yield from results


def _batch(work: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    return list(in_threads(work, items))


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while some := list(itertools.islice(rest, size)):
        yield some


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, and never far ahead of its reader."""
    ahead: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(_THREADS) as threads:
        for item in items:
            ahead.append(threads.submit(work, item))
            if len(ahead) > _THREADS * 2:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)
