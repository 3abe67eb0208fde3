"""Repairing what an inspection finds. It deletes no file and no label, and can be repeated."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from pagetruth.records.ids import CaptureId
from pagetruth.records.outcomes import Reason
from pagetruth.records.rows import PageRow, Score
from pagetruth.store.captures import Capture, files_of, load_capture, set_aside
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.verify.findings import Fault, Finding
from pagetruth.store.verify.protocols import CrawlState
from pagetruth.store.versions import newest_version


@dataclass
class Repair:
    store: FileStore
    index: Index
    crawl: CrawlState
    score: Callable[[Capture], Score | None]

    def mend(self, finding: Finding) -> None:
        if finding.fault is Fault.DAMAGED:
            if page := self.index.get(str(finding.id)):
                self._replace_damaged(page.row, finding.detail)
        elif finding.fault is Fault.UNINDEXED:
            self._rebuild_row(finding.id, finding.keys[0])
        elif finding.fault is Fault.STRAY:
            for key in finding.keys:
                set_aside(self.store, key)
        else:
            self.crawl.requeue(finding.id.page)

    def _replace_damaged(self, row: PageRow, detail: str) -> None:
        """Only a crawl's newest version can be captured again. A row says what became of others."""
        newest = newest_version(self.index, row.capture_id.page)
        if newest and newest.row.id == row.id and not row.is_added:
            self.crawl.recapture(row)
        self.index.replace(_as_damaged(row, row.id, detail))
        for key in files_of(self.store, row.record) if row.record else ():
            set_aside(self.store, key)

    def _rebuild_row(self, own: CaptureId, key: str) -> None:
        capture = load_capture(self.store, key)
        row = self.crawl.row_for(own, capture.record, key.endswith(".gz"))
        # Versions have no gaps. Those whose files come later, or never, get a place kept.
        for earlier in (str(own.at_version(number)) for number in range(own.version - 1, 0, -1)):
            if self.index.get(earlier):
                break
            self.index.put(_as_damaged(row, earlier, "its files are gone"))
        score = self.score(capture)
        self.index.replace(row)  # it may be a damaged capture's, whose files have come back
        if score:
            self.index.put_score(row.id, score)


def _as_damaged(row: PageRow, row_id: str, detail: str) -> PageRow:
    of_files = ["status", "record", "screenshot", "elements", "state_plan", "states", "flags"]
    of_files.append("trajectories")
    failure = {"outcome": Reason.DAMAGED.outcome, "reason": Reason.DAMAGED, "detail": detail}
    return msgspec.structs.replace(row, id=row_id, **failure, **dict.fromkeys(of_files))
