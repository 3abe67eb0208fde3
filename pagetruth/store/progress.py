"""Progress and the time left: a bar on a terminal, and otherwise a line now and then."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from datetime import timedelta
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

Item = TypeVar("Item")

_LINE_SECONDS = 60
_ESTIMATE_SECONDS = 600
"""Work is reported a shard at a time, so rich's usual 30 seconds would often hold no report."""


@contextlib.contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each amount that is done."""
    console, printed = Console(stderr=True), time.monotonic()
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        speed_estimate_period=_ESTIMATE_SECONDS,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        number = bar.add_task(description, total=total)

        def advance(amount: int) -> None:
            nonlocal printed
            bar.advance(number, amount)
            if bar.disable and time.monotonic() - printed > _LINE_SECONDS:
                printed, task = time.monotonic(), bar.tasks[0]
                line = f"{description}: {task.completed:,.0f}" + (f" of {total:,}" if total else "")
                left = task.time_remaining and f", {timedelta(seconds=task.time_remaining)} left"
                print(line + (left or ""), file=sys.stderr)

        yield advance


def with_progress(
    items: Iterable[Item], description: str, total: int | None = None
) -> Iterator[Item]:
    with progress(description, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)
