"""The frontier, as `verify` reads and repairs it."""

import math
from collections.abc import Iterator
from dataclasses import replace

from pagetruth.frontier import Entry, Frontier, Lease, Plan, Rules
from pagetruth.frontier.rows import capture_row
from pagetruth.frontier.tokens import worker_has_died
from pagetruth.net.urls import Seed, parse_url, site_of
from pagetruth.net.visitor import Visitor
from pagetruth.records.ids import CaptureId
from pagetruth.records.record import Profile, Record
from pagetruth.records.rows import PageRow
from pagetruth.store.captures import row_of


class FrontierState:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier

    def is_running(self) -> bool:
        return any(not worker_has_died(worker.name) for worker in self._frontier.workers())

    def has_leases(self) -> bool:
        return bool(self._frontier.counts().leased)

    def state_of(self, page_id: str) -> str | None:
        return self._frontier.state_of(page_id)

    def finished_ids(self) -> Iterator[str]:
        return (due.id for due in self._frontier.due(math.inf))

    def requeue(self, page_id: str) -> None:
        self._frontier.requeue([page_id])

    def recapture(self, row: PageRow) -> None:
        entry = self._entry(row.capture_id, row.url, row.profile)
        if not self._frontier.requeue([entry.id]):
            plan = Plan(0, 0, (entry.viewport,), rules=entry.rules, states=row.state_plan)
            self._frontier.add([Seed.of(entry.address, row.columns)], plan)

    def row_for(self, capture_id: CaptureId, record: Record, packed: bool) -> PageRow:
        if capture_id.added:
            return row_of(record, str(capture_id), site_of(record.final_url), packed)
        entry = self._entry(capture_id, record.url, record.profile)
        return capture_row(entry, str(capture_id), record, packed)

    def _entry(self, own: CaptureId, url: str, profile: Profile | None) -> Entry:
        """Only the frontier knows a page's depth, parent and seed columns."""
        rules = Rules(profile=profile if own.profile else None)
        return self._frontier.entry(own.page) or Entry(
            own.page, parse_url(url), own.viewport, 0, None, rules=rules
        )


def with_listed_profile(lease: Lease, visitor: Visitor) -> Lease:
    """Replaces a profile with the visitor's own of the same id.

    A repair takes the profile from a record, which describes the visit and not what was asked
    for: a replay of a signed-in page is marked as a login, and so is a Cookie header.
    """
    rules = lease.entry.rules
    for own in (*visitor.profiles, *visitor.anonymous.profiles):
        if own and rules.profile and own.id == rules.profile.id and own != rules.profile:
            return replace(lease, entry=replace(lease.entry, rules=Rules(rules.scope, own)))
    return lease
