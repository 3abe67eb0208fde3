from dataclasses import dataclass, field

from pagetruth.frontier import Lease
from pagetruth.records.rows import PageRow, Score
from pagetruth.store.captures import Capture
from pagetruth.store.shot import Shot


@dataclass
class PageItem:
    """One URL at one viewport, with its outcome. `capture` is None unless it was captured."""

    lease: Lease = field(repr=False)
    row: PageRow
    capture: Capture | None = field(default=None, repr=False)
    reused: bool = False
    """An earlier attempt stored the capture, so only scoring and following are left."""
    score: Score | None = None

    @property
    def shot(self) -> Shot | None:
        return Shot(self.capture) if self.capture else None


class ElementItem(dict[str, object]):
    """One element's fields beside its page's, for feeds and ELEMENT_ITEMS."""
