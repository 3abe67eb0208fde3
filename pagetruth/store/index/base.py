from collections.abc import Callable, Iterator
from typing import Protocol

from pagetruth.records.label_history import LabelHistory
from pagetruth.records.rows import IndexedPage, PageRow, Score


class Index(Protocol):
    """Methods block, may be called from any thread, and can be repeated safely."""

    @property
    def location(self) -> str:
        """Where the index is, as a user would type it."""

    def provision(self) -> bool:
        """Create the index if it is missing, and say whether it was."""

    def check(self) -> None:
        """Raise StorageError unless a crawl can read and write it."""

    def put(self, row: PageRow) -> bool:
        """Add or replace a row. False if a capture's row is there, which is never replaced."""

    def replace(self, row: PageRow) -> None:
        """Add or replace any row, as a repair does. Its labels stay, and its score goes."""

    def put_score(self, page_id: str, score: Score) -> None:
        """Set the score of a row that exists."""

    def label_history(self, page_id: str) -> LabelHistory: ...

    def change_labels(
        self, page_id: str, change: Callable[[LabelHistory], LabelHistory]
    ) -> LabelHistory:
        """Update atomically and return the result. On a conflict, `change` runs again."""

    def claim(self, page_id: str, holder: str, seconds: float) -> bool:
        """Reserve a capture for one labeller. False if it is labelled or already reserved."""

    def delete(self, page_id: str) -> None:
        """Remove a row with its score and label, if it is there."""

    def get(self, page_id: str) -> IndexedPage | None: ...

    def pages(self) -> Iterator[IndexedPage]:
        """Every row, as a stream."""

    def close(self) -> None: ...
