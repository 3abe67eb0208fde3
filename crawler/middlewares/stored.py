import logging
import math
from dataclasses import dataclass

from scrapy import Request

from crawler.component import Component
from crawler.downloader.messages import (
    FILE_NAME,
    IS_FOR_CALLBACK,
    ROW_ID,
    CaptureResponse,
    lease_of,
)
from crawler.run.outages import Outages
from pagetruth.frontier import Lease, Leases
from pagetruth.frontier.rows import stored_or_next
from pagetruth.frontier.tokens import is_of_dead_run
from pagetruth.net.failures import DeferPage
from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.ids import CaptureId, has_unique_name
from pagetruth.store.captures import delete_capture, load_whole_capture
from pagetruth.store.files import FileStore, MissingFileError
from pagetruth.store.index import Index
from pagetruth.store.versions import next_id

logger = logging.getLogger("pagetruth")


@dataclass(eq=False, repr=False)
class StoredCaptureMiddleware(Component):
    """Answers from the store when the index has a capture that is not due again, or names the next.

    It has one after a crash between the row and the end of the lease, after the loss of a frontier,
    and when a later run goes deeper.
    """

    store: FileStore
    index: Index
    leases: Leases
    outages: Outages
    stale_before: float

    async def process_request(self, request: Request) -> CaptureResponse | None:
        lease = lease_of(request)
        return await self.outages.call(self._stored, request, lease) if lease else None

    def _stored(self, request: Request, lease: Lease) -> CaptureResponse | None:
        stale_before = math.inf if request.meta.get(IS_FOR_CALLBACK) else self.stale_before
        found = stored_or_next(self.index, lease, stale_before)
        if not isinstance(found, str):
            try:
                return CaptureResponse(
                    load_whole_capture(self.store, found.row.record or ""), found
                )
            except (MissingFileError, DamagedCaptureError) as error:
                logger.warning("Capturing %s anew. %s", found.row.url, error)
                found = next_id(lease.entry.id, found)
        request.meta[ROW_ID], request.meta[FILE_NAME] = found, self._free_name(lease, found)
        return None

    def _free_name(self, lease: Lease, row_id: str) -> str:
        """A worker that has lost its lease may yet write, so no later attempt shares its files."""
        own, leftover = CaptureId.parse(row_id), lease.leftover
        if lease.is_local:  # no frontier knows who else has it
            return own.unique_name()
        if not leftover or CaptureId.of_file(leftover) != own:
            return row_id
        if lease.writer and not is_of_dead_run(lease.writer):
            return own.unique_name()
        # Deleting is writing too, and this worker may be the next to stall.
        if not self.leases.begin_storing(lease, leftover):
            raise DeferPage
        delete_capture(self.store, leftover)
        return own.unique_name() if has_unique_name(leftover) else row_id
