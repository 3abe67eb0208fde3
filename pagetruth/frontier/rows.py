"""Finding a page's current index row, and building its next one."""

from datetime import UTC, datetime

from msgspec.structs import replace

from pagetruth.frontier import Entry, Lease
from pagetruth.net.failures import PageError
from pagetruth.net.urls import parse_url
from pagetruth.records.record import Record
from pagetruth.records.rows import IndexedPage, PageRow
from pagetruth.records.states import StatePlan
from pagetruth.store.captures import row_of
from pagetruth.store.index import Index
from pagetruth.store.versions import newest_version, next_id


def stored_or_next(index: Index, lease: Lease, stale_before: float) -> IndexedPage | str:
    """The page's stored capture if it is still current, or else the id for a new row."""
    page = newest_version(index, lease.entry.id)
    stale_before = max(lease.stale_before, stale_before)
    if page and is_current(page.row, stale_before, lease.entry.states):
        return page
    return next_id(lease.entry.id, page)


def is_current(row: PageRow, stale_before: float, states: StatePlan | None) -> bool:
    is_fresh = bool(row.record) and row.time.timestamp() >= stale_before
    return is_fresh and (not states or states.is_met_by(row.state_plan))


def capture_row(entry: Entry, row_id: str, record: Record, packed: bool) -> PageRow:
    row = row_of(record, row_id, parse_url(record.final_url).site, packed)
    return replace(
        row, viewport=entry.viewport, depth=entry.depth, parent=entry.parent, columns=entry.columns
    )


def failure_row(entry: Entry, row_id: str, url: str, error: PageError) -> PageRow:
    return PageRow(
        id=row_id,
        site=entry.address.site,
        url=url,
        viewport=entry.viewport,
        time=datetime.now(UTC),
        depth=entry.depth,
        parent=entry.parent,
        outcome=error.reason.outcome,
        reason=error.reason,
        detail=error.detail or None,
        status=error.status,
        profile=entry.rules.profile,
        columns=entry.columns,
    )
