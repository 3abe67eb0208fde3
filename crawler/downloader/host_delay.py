"""Keeping the delay between a host's answer and the next page asked of it, by any worker."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from pagetruth.frontier import HostPacing, Lease
from pagetruth.net.failures import DeferPage
from pagetruth.records.errors import StorageError
from pagetruth.store.threads import in_own_thread

_LONGEST_WAIT = 3


@contextlib.asynccontextmanager
async def host_delay(
    frontier: HostPacing,
    lease: Lease,
    delay: float,
    answered: asyncio.Event,
    longest_wait: float = _LONGEST_WAIT,
) -> AsyncIterator[None]:
    """A long wait would keep a slot from other hosts, so it raises DeferPage instead."""

    async def end_turn() -> None:
        await answered.wait()
        with contextlib.suppress(StorageError):  # the turn will lapse instead
            if delay:
                await in_own_thread(frontier.end_turn, lease, delay)

    waited = 0.0
    try:
        while wait := await in_own_thread(frontier.take_turn, lease, delay):
            if (waited := waited + wait) > longest_wait:
                raise DeferPage
            await asyncio.sleep(wait)
    except StorageError:  # waiting that out here would use up the page's deadline
        raise DeferPage from None
    ending = asyncio.ensure_future(end_turn())
    try:
        yield
    finally:
        answered.set()
        await ending
