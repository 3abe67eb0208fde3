"""Working through stored captures, for the commands that read many."""

import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from pagestore.captures import Capture, load_capture
from pagestore.errors import DamagedCaptureError
from pagestore.files import FileStore, MissingFileError
from pagestore.rows import IndexedPage

Result = TypeVar("Result")

_THREADS = min(8, (os.cpu_count() or 1) * 2)


def over_captures(
    store: FileStore,
    pages: Iterable[IndexedPage],
    work: Callable[[IndexedPage, Capture], Result],
    description: str,
) -> Iterator[Result]:
    """In order, a few at a time. A damaged capture is reported and left out."""

    def attempt(page: IndexedPage) -> list[Result]:
        try:
            return [work(page, load_capture(store, page.row.record or ""))]
        except (DamagedCaptureError, MissingFileError) as error:
            print(f"Skipped {page.row.url}: {error}", file=sys.stderr)
            return []

    console = Console(stderr=True)
    shown = track(
        pages, description, console=console, transient=True, disable=not console.is_terminal
    )
    remaining = iter(shown)
    with ThreadPoolExecutor(_THREADS) as threads:
        while batch := list(itertools.islice(remaining, _THREADS * 4)):
            for results in threads.map(attempt, batch):
                yield from results
