"""Working through stored captures, for the commands that read many."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.rows import IndexedPage
from pagetruth.store.captures import Capture, load_capture
from pagetruth.store.files import FileStore, MissingFileError

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADS = min(8, (os.cpu_count() or 1) * 2)


def over_captures(
    store: FileStore,
    pages: Iterable[IndexedPage],
    work: Callable[[IndexedPage, Capture], Result],
    description: str,
) -> Iterator[Result]:
    """Maps over captures in order, in threads. A damaged one is reported and skipped."""

    def attempt(page: IndexedPage) -> list[Result]:
        try:
            if not page.row.record:
                raise DamagedCaptureError("Its capture was damaged, and has been set aside.")
            return [work(page, load_capture(store, page.row.record))]
        except (DamagedCaptureError, MissingFileError) as error:
            print(f"Skipped {page.row.url}: {error}", file=sys.stderr)
            return []

    for results in in_threads(attempt, with_progress(pages, description)):
        yield from results


def with_progress(
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(
        items, description, total, console=console, transient=True, disable=not console.is_terminal
    )


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, and never far ahead of its reader."""
    ahead: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(_THREADS) as threads:
        for item in items:
            ahead.append(threads.submit(work, item))
            if len(ahead) > _THREADS * 2:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)
