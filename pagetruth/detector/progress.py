"""A progress bar in a terminal, or a line every minute elsewhere."""

import sys
import time
from typing import Self

from rich import progress
from rich.console import Console

_LINE_SECONDS = 60


class Progress:
    def __init__(self, title: str) -> None:
        console = Console(stderr=True)
        self._title = title
        self._bar = progress.Progress(
            console=console, transient=True, disable=not console.is_terminal
        )
        self._task = self._bar.add_task(title, total=1)
        self._shown_at = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._bar.stop()

    def show(self, share: float, note: str = "") -> None:
        self._bar.update(self._task, completed=share, description=f"{self._title} {note}")
        if self._bar.disable and time.monotonic() - self._shown_at > _LINE_SECONDS:
            self._shown_at = time.monotonic()
            print(f"{self._title} {share:.0%} {note}", file=sys.stderr, flush=True)
