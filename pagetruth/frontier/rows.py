"""Finding a page's current index row, and building its next one."""

from datetime import UTC, datetime

from pagetruth.frontier import Entry, Lease
from pagetruth.net.failures import PageError
from pagetruth.net.urls import parse_url
from pagetruth.records.outcomes import Outcome
from pagetruth.records.record import Record
from pagetruth.records.rows import IndexedPage, PageRow
from pagetruth.records.states import StatePlan
from pagetruth.store.captures import key_beside, record_key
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
    site = parse_url(record.final_url).site
    key = record_key(site, record.screenshot.file.rpartition(".")[0], packed)
    return PageRow(
        id=row_id,
        site=site,
        url=record.url,
        viewport=entry.viewport,
        time=record.captured_at,
        depth=entry.depth,
        parent=entry.parent,
        outcome=Outcome.CAPTURED,
        status=record.status,
        final_url=record.final_url,
        record=key,
        screenshot=key_beside(key, record.screenshot.file),
        elements=len(record.elements),
        profile=record.profile,
        columns=entry.columns,
        state_plan=record.state_plan,
        states=len(record.states) if record.state_plan else None,
        flags=tuple(flag.value for flag in record.flags),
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
