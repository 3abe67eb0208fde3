"""Two models on the same rows."""

from pagetruth.evaluate.intervals import interval
from pagetruth.evaluate.questions import Question
from pagetruth.evaluate.report import Comparison, Difference, Report, Row, Scored, grouped


class Baseline:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._rows = {row.id: row for row in report.rows}

    def row_for(self, question: Question) -> Row | None:
        """An id alone is not enough: old exports numbered a screen's questions."""
        facts, row = question.facts, self._rows.get(question.facts.id)
        is_same = row and (row.task, row.instruction) == (facts.task, facts.instruction)
        return row if is_same else None

    def compare(self, scored: Scored, split: str) -> Comparison | None:
        if not (shared := [each for each in scored if self.row_for(each[0])]):
            return None
        whole = self._difference(shared)
        return Comparison(
            **{name: getattr(whole, name) for name in whole.__struct_fields__},
            served_model=self._report.served_model,
            by={
                title: {name: self._difference(own) for name, own in groups.items()}
                for title, groups in grouped(shared, split).items()
            },
            gained_ids=[row.id for _, row in shared if self._change(row) > 0],
            lost_ids=[row.id for _, row in shared if self._change(row) < 0],
        )

    def _change(self, row: Row) -> int:
        return row.is_right - self._rows[row.id].is_right

    def _difference(self, shared: Scored) -> Difference:
        rows = [row for _, row in shared]
        pages, changes = [row.page for row in rows], [*map(self._change, rows)]
        right = sum(row.is_right for row in rows)
        return Difference(
            difference=sum(changes) / len(rows),
            interval=interval(pages, changes, least=-1),
            accuracy=right / len(rows),
            other_accuracy=(right - sum(changes)) / len(rows),
            rows=len(rows),
            pages=len(set(pages)),
            gained=changes.count(1),
            lost=changes.count(-1),
        )
