"""Remembers the pages whose callbacks must run again, if this run stops before their requests."""

from collections.abc import Callable

from crawler.run.attempt import Attempt
from crawler.run.outages import Outages
from pagetruth.frontier import Lease
from pagetruth.net.failures import DeferPage
from pagetruth.store.feeds.journal import Journal, PageKey, Progress


class UnfinishedPages:
    """A request with headers or meta cannot be stored: it may hold secrets and functions.

    So the next run makes it again, from the stored capture of the page whose callback made it.
    """

    def __init__(self, journal: Journal, outages: Outages) -> None:
        self._journal, self._outages = journal, outages
        self._earlier: dict[PageKey, Progress] = {}
        self._noted: set[PageKey] = set()
        """Of the pages that have ended in this run."""

    async def load(self) -> list[str]:
        """Gives the ids that the frontier must hand out again. Their callbacks lead to the rest."""
        self._earlier = await self._outages.call(self._journal.unfinished)
        return [key.id for key in self._earlier if not key.is_own]

    def has_failed(self, lease: Lease) -> bool:
        """Trying it again in each run could use up every run's `max_pages`."""
        has_failed = self._earlier.get(key := _key(lease)) is Progress.FAILED
        self._noted.update([key] if has_failed else [])
        return has_failed

    async def begin(self, lease: Lease) -> None:
        """For the spider's own page, of which no frontier knows that it was cut off."""
        if _key(lease) not in self._earlier and _key(lease) not in self._noted:
            await self._outages.call(self._journal.put_progress, _key(lease), Progress.BEGUN)

    def watch(self, attempt: Attempt, is_parent: Callable[[str], bool]) -> None:
        progress = self._earlier.get(_key(attempt.lease))
        attempt.was_cut_off = progress is Progress.BEGUN
        attempt.has_requests_left = progress is Progress.PARSED
        attempt.before_end.push_async_callback(self._end, attempt, is_parent)

    async def forget_ended(self) -> None:
        """Once all of the spider's own pages have ended."""
        keys, self._noted = self._noted, set()
        if keys:
            await self._outages.call(self._journal.drop_progress, keys)

    def close(self) -> None:
        self._journal.close()

    async def _end(self, attempt: Attempt, is_parent: Callable[[str], bool]) -> None:
        key, item, has_children = _key(attempt.lease), attempt.item, is_parent(attempt.lease.token)
        if attempt.retry or isinstance(attempt.error, DeferPage):
            return
        was_known = self._earlier.pop(key, None) or key.is_own
        is_stored = item and item.row.record and (attempt.has_row or item.reused)
        if has_children or (key.is_own and not is_stored):
            progress = Progress.PARSED if has_children else Progress.FAILED
            await self._outages.call(self._journal.put_progress, key, progress)
            self._noted.add(key)
        elif was_known and key not in self._noted:
            await self._outages.call(self._journal.drop_progress, [key])


def _key(lease: Lease) -> PageKey:
    return PageKey(lease.entry.id, lease.is_local)
