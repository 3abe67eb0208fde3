"""What the index holds about each URL and viewport."""

from datetime import datetime
from enum import StrEnum, auto

import msgspec

from pagetruth.records.ids import CaptureId
from pagetruth.records.outcomes import Outcome, Reason
from pagetruth.records.record import Profile
from pagetruth.records.states import StatePlan

CAPTURED_RESULTS = ("fit", "unfit", "unscored")
"""How a capture is counted, by its score."""


class Score(msgspec.Struct, frozen=True):
    value: float
    fit: bool
    model: str
    reasons: tuple[str, ...] = ()
    """The main reasons for the score, in plain words."""
    threshold: float | None = None
    """The one in force when `fit` was decided. None in scores from earlier versions."""


class Unfit(StrEnum):
    """Why a person finds a capture unfit."""

    ERROR = auto()
    BLOCKED = auto()
    LOGIN_WALL = auto()
    PLACEHOLDER = auto()
    BLANK = auto()
    UNSTYLED = auto()
    OVERLAP = auto()
    OVERLAY = auto()
    TOO_LITTLE = auto()
    OTHER = auto()


class Label(msgspec.Struct, frozen=True, kw_only=True):
    """A person's verdict on a capture."""

    fit: bool
    reason: Unfit | None = None
    by: str
    time: datetime
    held_out: bool = False
    """Its site was sampled for evaluation, so this label is not used for training."""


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
    elements: int | None = None
    profile: Profile | None = None
    columns: dict[str, str] | None = None
    """The other columns of the seed list row that led to this page."""
    state_plan: StatePlan | None = None
    states: int | None = None
    """The number of states captured, if any were requested."""
    flags: tuple[str, ...] | None = None
    """The record's flags. None in rows from earlier versions."""
    trajectories: int | None = None
    """The number of its trajectories, if it has any."""

    @property
    def capture_id(self) -> CaptureId:
        return CaptureId.parse(self.id)

    @property
    def is_added(self) -> bool:
        """Whether the user added it, rather than a crawl."""
        return bool(self.capture_id.added)


class IndexedPage(msgspec.Struct, frozen=True):
    row: PageRow
    score: Score | None
    label: Label | None = None

    @property
    def fit(self) -> bool | None:
        """The label's verdict, or else the score's, or None. An added shot needs no score."""
        if not self.label and self.row.is_added and self.row.record:
            return True
        verdict = self.label or self.score
        return verdict.fit if verdict else None
