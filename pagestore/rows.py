"""What the index holds about each URL and viewport."""

from datetime import datetime

import msgspec

from pagestore.outcomes import Outcome, Reason


class Score(msgspec.Struct, frozen=True):
    value: float
    fit: bool
    model: str


class PageRow(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    site: str
    url: str
    viewport: str
    time: datetime
    depth: int
    parent: str | None = None
    outcome: Outcome
    reason: Reason | None = None
    detail: str | None = None
    status: int | None = None
    final_url: str | None = None
    record: str | None = None
    screenshot: str | None = None


class IndexedPage(msgspec.Struct, frozen=True):
    row: PageRow
    score: Score | None
