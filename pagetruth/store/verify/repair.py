"""Mending what an inspection finds. It deletes no file and no label, and can be repeated."""

from dataclasses import dataclass

import msgspec

from classifier.scorer import Scorer
from crawler.run.rows import capture_row, failure_row
from pagetruth.frontier import Entry, Frontier, Plan, Rules
from pagetruth.net.failures import PageError
from pagetruth.net.urls import Seed, parse_url
from pagetruth.records.ids import CaptureId
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Profile
from pagetruth.records.rows import PageRow
from pagetruth.store.captures import files_of, load_capture, set_aside
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.verify.findings import Fault, Finding
from pagetruth.store.versions import newest_version


@dataclass
class Repair:
    store: FileStore
    index: Index
    frontier: Frontier
    scorer: Scorer | None
    threshold: float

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
            self.frontier.requeue([finding.id.page])

    def _replace_damaged(self, row: PageRow, detail: str) -> None:
        """Only the newest version can be captured again. A row says what became of the others."""
        entry = self._entry(row.capture_id, row.url, row.profile)
        newest = newest_version(self.index, entry.id)
        if newest and newest.row.id == row.id and not self.frontier.requeue([entry.id]):
            plan = Plan(0, 0, (entry.viewport,), rules=entry.rules, states=row.state_plan)
            self.frontier.add([Seed.of(entry.address, row.columns)], plan)
        failure = failure_row(entry, row.id, row.url, PageError(Reason.DAMAGED, detail))
        kept = {name: getattr(row, name) for name in ("site", "final_url", "time", "columns")}
        self.index.replace(msgspec.structs.replace(failure, **kept))
        for key in files_of(self.store, row.record) if row.record else ():
            set_aside(self.store, key)

    def _rebuild_row(self, own: CaptureId, key: str) -> None:
        capture = load_capture(self.store, key)
        entry = self._entry(own, capture.record.url, capture.record.profile)
        # Versions have no gaps. Those whose files come later, or never, get a place kept.
        for earlier in (str(own.at_version(number)) for number in range(own.version - 1, 0, -1)):
            if self.index.get(earlier):
                break
            lost = PageError(Reason.DAMAGED, "its files are gone")
            self.index.put(failure_row(entry, earlier, capture.record.url, lost))
        row = capture_row(entry, str(own), capture.record, key.endswith(".gz"))
        score = self.scorer.score(capture, self.threshold) if self.scorer else None
        self.index.replace(row)  # it may be a damaged capture's, whose files have come back
        if score:
            self.index.put_score(row.id, score)

    def _entry(self, own: CaptureId, url: str, profile: Profile | None) -> Entry:
        """A record knows nothing of depth, parent and seed columns. The frontier may."""
        rules = Rules(profile=profile if own.profile else None)
        return self.frontier.entry(own.page) or Entry(
            own.page, parse_url(url), own.viewport, 0, None, rules=rules
        )
