"""Keeping the delay between a host's answer and the next page asked of it, by any worker."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from crawler.failures import NotNowError
from crawler.frontier import Frontier, Lease
from pagestore.errors import StorageError

_LONGEST_WAIT = 3


@contextlib.asynccontextmanager
async def host_turn(
    frontier: Frontier, lease: Lease, delay: float, answered: asyncio.Event
) -> AsyncIterator[None]:
    """A long wait would keep a slot from other hosts, so it raises NotNowError instead."""

    async def end_turn() -> None:
        await answered.wait()
        with contextlib.suppress(StorageError):  # the turn will lapse instead
            if delay:
                await asyncio.to_thread(frontier.end_turn, lease, delay)

    waited = 0.0
    try:
        while wait := await asyncio.to_thread(frontier.take_turn, lease, delay):
            if (waited := waited + wait) > _LONGEST_WAIT:
                raise NotNowError
            await asyncio.sleep(wait)
    except StorageError:  # waiting that out here would use up the page's deadline
        raise NotNowError from None
    ending = asyncio.ensure_future(end_turn())
    try:
        yield
    finally:
        answered.set()
        await ending
