"""Whether a run goes on, and the error that ended it."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pagetruth.records.errors import PagetruthError


@dataclass
class RunControl:
    is_going: Callable[[], bool] = lambda: True
    """False once the user has asked it to stop."""
    error: PagetruthError | None = None
    """Once set, the scheduler hands out no more pages and the run ends."""
    seeding: bool = True
    has_lists_to_come: bool = False
    """The drop folder has some that are not in the frontier yet."""

    @property
    def is_stopping(self) -> bool:
        return bool(self.error) or not self.is_going()

    def abort(self, error: BaseException) -> None:
        if not isinstance(error, PagetruthError):
            error = PagetruthError(f"Unexpected {type(error).__name__}: {error}")
        self.error = self.error or error

    def in_background(self, work: Awaitable[None]) -> asyncio.Future[None]:
        """If it fails, so does the run."""
        task = asyncio.ensure_future(work)
        task.add_done_callback(self._abort_if_failed)
        return task

    def _abort_if_failed(self, task: asyncio.Future[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self.abort(error)
