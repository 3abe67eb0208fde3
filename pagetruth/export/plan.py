"""What is decided before anything is written: the splits, the duplicates and the caps."""

import sqlite3
from collections.abc import Iterator

import msgspec

from pagetruth.export.candidates import Candidate, Candidates
from pagetruth.export.near_duplicates import ExportedImage, SignatureIndex
from pagetruth.export.options import Options
from pagetruth.export.report import Filter, Refusal
from pagetruth.export.signatures import CaptureFacts, Signatures
from pagetruth.export.splits import Splits
from pagetruth.export.verdicts import ImageSelector, Verdicts
from pagetruth.records.rows import IndexedPage
from pagetruth.store.progress import with_progress


class Assignment(msgspec.Struct, array_like=True):
    """A capture that the plan gives at least one image."""

    page: IndexedPage
    split: str
    unit: str
    """What it shares its split with."""
    images: dict[str, Refusal | None]
    checksum: int | None
    captures_left: int = 1
    """Of its site in its shard, counting itself."""
    site_rows: int | None = None
    """The most rows that its site may have in its shard."""


class Plan:
    def __init__(
        self,
        database: sqlite3.Connection,
        candidates: Candidates,
        signatures: Signatures,
        options: Options,
    ) -> None:
        self._database, self._options = database, options
        self._candidates, self._signatures = candidates, signatures
        self.splits = Splits(database, options)
        if options.split_by != "site" and sum(map(bool, options.shares)) > 1:
            self._group_alike()
        else:
            for candidate, refusal in self._within_cap():
                if not refusal:
                    self.splits.add(candidate)
                    self._count(candidate)
        self.splits.settle()

    def decide(self) -> None:
        """Gives each capture its verdict. Call it again if the splits have changed."""
        self._database.executescript(
            """DROP TABLE IF EXISTS assigned; DROP TABLE IF EXISTS left_out;
            CREATE TABLE assigned (site, content); CREATE TABLE left_out (id, url, why, detail)"""
        )
        selector = ImageSelector(self._database, self._options)
        for candidate, facts, refusal in self._with_facts():
            row, unit = candidate.page.row, self.splits.unit_of(candidate)
            split = self.splits.split_of(unit)
            if not facts:
                verdicts = Verdicts(refusal, {})
            elif self._options.format == "tasks":  # nothing is left out for being alike
                verdicts = Verdicts(None, {row.id: None})
            else:
                verdicts = selector.verdicts(facts, _exported(candidate, facts, row.id, split))
            refused = {row.id: verdicts.duplicate} if verdicts.duplicate else {}
            if facts and not all(verdicts.images.values()):
                own = Assignment(candidate.page, split, unit, verdicts.images, facts.checksum)
                content = msgspec.msgpack.encode(own)
                self._database.execute("INSERT INTO assigned VALUES (?, ?)", (row.site, content))
                self._count(candidate)
            else:
                refused |= {name: why for name, why in verdicts.images.items() if why}
            self._database.executemany(
                "INSERT INTO left_out VALUES (?, ?, ?, ?)",
                [(name, row.url, *why) for name, why in refused.items()],
            )

    def size(self, site: str | None = None) -> int:
        """How many captures are assigned, of one site or of all."""
        query = "SELECT total(captures) FROM counted" + " WHERE site = ?" * (site is not None)
        return int(self._database.execute(query, [] if site is None else [site]).fetchone()[0])

    def assignments(self, by_site: bool = False) -> Iterator[Assignment]:
        order = "min(rowid) OVER (PARTITION BY site), rowid" if by_site else "rowid"
        for (content,) in self._database.execute(f"SELECT content FROM assigned ORDER BY {order}"):
            yield msgspec.msgpack.decode(content, type=Assignment)

    def left_out(self) -> Iterator[tuple[str, str, Filter, str | None]]:
        for name, url, why, detail in self._database.execute("SELECT * FROM left_out"):
            yield name, url, Filter(why), detail

    def _group_alike(self) -> None:
        seen, splits = SignatureIndex(self._database, self._options.keep_duplicates), self.splits
        for candidate, facts, _ in self._with_facts():
            if not facts:
                continue
            unit = splits.unit_of(candidate)
            own = _exported(candidate, facts, unit, "")
            signatures = [*facts.signatures, *filter(None, [facts.first_screen])]
            splits.add(candidate)
            for other in {twin.id for each in signatures for twin in seen.twins(each)}:
                splits.join(unit, other)
            if not any(seen.original(each, own) for each in facts.signatures):
                self._count(candidate)
                for each in signatures:
                    seen.add(each, own)

    def _with_facts(self) -> Iterator[tuple[Candidate, CaptureFacts | None, Refusal | None]]:
        """Each candidate, with either its facts or why it is left out."""
        pending = with_progress(self._within_cap(), "Planning", self._candidates.size)
        for candidate, refusal in pending:
            if refusal:
                yield candidate, None, (refusal, None)
            elif (facts := self._signatures.of(candidate.page)).damage or facts.is_adult:
                why = Filter.DAMAGED if facts.damage else Filter.ADULT
                yield candidate, None, (why, facts.damage)
            else:
                yield candidate, facts, None

    def _within_cap(self) -> Iterator[tuple[Candidate, Filter | None]]:
        """A site's cap is spent by `_count`."""
        cap = self._options.per_site
        self._database.executescript(
            "DROP TABLE IF EXISTS counted; CREATE TABLE counted (site PRIMARY KEY, captures)"
        )
        for candidate in self._candidates:
            is_over = cap and self.size(candidate.page.row.site) >= cap
            yield candidate, candidate.refusal or (Filter.SITE_CAP if is_over else None)

    def _count(self, candidate: Candidate) -> None:
        self._database.execute(
            "INSERT INTO counted VALUES (?, 1) ON CONFLICT DO UPDATE SET captures = captures + 1",
            (candidate.page.row.site,),
        )


def _exported(candidate: Candidate, facts: CaptureFacts, name: str, split: str) -> ExportedImage:
    row = candidate.page.row
    profile, template = row.capture_id.profile, candidate.template
    return ExportedImage(name, split, profile, row.site, template, facts.controls, row.is_added)
