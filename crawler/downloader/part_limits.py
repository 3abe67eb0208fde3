"""Passing a long `Retry-After` for a page's parts on to all workers."""

import contextlib

from pagetruth.frontier import HostPacing, Lease
from pagetruth.net.failures import PageError
from pagetruth.net.limits import LONGEST_REST
from pagetruth.records.errors import StorageError
from pagetruth.records.outcomes import Reason
from pagetruth.store.threads import in_own_thread


async def rest_for_parts(frontier: HostPacing, lease: Lease, pause: float) -> None:
    """The site's other pages need the same host. Raises PageError to give this one a second try."""
    if pause <= LONGEST_REST / 2:
        return
    if not (lease.failures or lease.is_local):
        detail = f"a host of its parts asked to be left alone for {pause:.0f} s"
        raise PageError(Reason.HTTP_ERROR, detail, 429, pause=pause)
    with contextlib.suppress(StorageError):  # this worker keeps away in any case
        await in_own_thread(frontier.rest, lease, pause)
