"""Waiting for a store, an index, a frontier or the network to come back."""

import asyncio
import logging
import math
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar, TypeVarTuple

from crawler.run.control import RunControl
from pagetruth.records.errors import DamagedCaptureError, StorageError
from pagetruth.store.threads import in_own_thread

logger = logging.getLogger("pagetruth")

Result = TypeVar("Result")
Given = TypeVarTuple("Given")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 15
_POLL_SECONDS, _GRACE_SECONDS, _LEAST_TIME_TO_ANSWER = 1, 4, 60


class Outages:
    """`patience` is in seconds."""

    def __init__(self, control: RunControl, patience: float) -> None:
        self._control = control
        self._patience = patience
        self._warned_at = -math.inf

    async def retry_during_outage(
        self, step: Callable[[], Awaitable[Result]], outage: type[Exception] = StorageError
    ) -> Result:
        """Repeat a step, ever more slowly, until it works or the patience is spent."""
        give_up, pause = time.monotonic() + self._patience, _FIRST_PAUSE
        while True:
            try:
                return await step()
            except DamagedCaptureError:  # waiting mends no file
                raise
            except outage as error:
                if self._control.is_stopping or time.monotonic() >= give_up:
                    raise
                if time.monotonic() - self._warned_at > _LONGEST_PAUSE * 4:
                    self._warned_at = time.monotonic()
                    logger.warning("Waiting for up to %g s. %s", self._patience, error)
            wake = min(time.monotonic() + pause * random.uniform(0.5, 1), give_up)
            while time.monotonic() < wake and not self._control.is_stopping:  # noqa: ASYNC110
                await asyncio.sleep(_FIRST_PAUSE)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def call(self, step: Callable[[*Given], Result], *arguments: *Given) -> Result:
        """A short blocking step, in a thread and through any outage. A hang is an outage too."""
        seconds = max(self._patience, _LEAST_TIME_TO_ANSWER)
        return await self.retry_during_outage(lambda: self.attempt(seconds, step, *arguments))

    async def call_at_length(self, step: Callable[[*Given], Result], *arguments: *Given) -> Result:
        """Like `call`, for a step that takes as long as its input makes it."""
        return await self.retry_during_outage(lambda: self.attempt(math.inf, step, *arguments))

    async def attempt(
        self, seconds: float, step: Callable[[*Given], Result], *arguments: *Given
    ) -> Result:
        """Raises StorageError after this long, and sooner once the run is stopping."""
        running, started = in_own_thread(step, *arguments), time.monotonic()
        give_up = started + seconds
        try:
            while not (await asyncio.wait([running], timeout=_POLL_SECONDS))[0]:
                if self._control.is_stopping:
                    give_up = min(give_up, time.monotonic() + _GRACE_SECONDS)
                if time.monotonic() > give_up:
                    waited = time.monotonic() - started
                    raise StorageError(
                        f"The store, index or frontier gave no answer in {waited:.0f} s. "
                        "The same command resumes."
                    )
            return running.result()
        finally:
            running.cancel()
