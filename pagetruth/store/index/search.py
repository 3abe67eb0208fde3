"""The review app's search: a selection in SQL, ordered and in pages."""

import json
from dataclasses import dataclass

from pagetruth.store.selection import LABELS, Selection

CAPTURES = "pages INDEXED BY captures WHERE outcome = 'captured'"
# Each is ascending, with the unscored last.
ORDERS = {
    "newest": "0",
    "lowest": "coalesce(score_value, 2)",
    "highest": "coalesce(-score_value, 2)",
}
_LABELLED = {"any": True, "none": False, "disputed": True}
LABEL_FILTERS = (*LABELS, *_LABELLED)
_AMONG = "position IN (SELECT position FROM pages WHERE id IN (SELECT value FROM json_each(?)))"


@dataclass(kw_only=True)
class Search(Selection):
    """`label` is one of LABEL_FILTERS. `disputed` needs the label history, so it is SQL only."""

    ids: list[str] | None = None
    order: str = "newest"

    def __post_init__(self) -> None:
        self._disputed = self.label == "disputed"
        self.labelled = _LABELLED.get(self.label or "", self.labelled)
        self.label = None if self.label in _LABELLED else self.label
        super().__post_init__()

    def sql(self) -> tuple[str, list[object]]:
        condition, values = super().sql()
        if self._disputed:
            condition = f"disputed AND {condition}"
        if self.ids is not None:
            condition, values = f"{condition} AND {_AMONG}", [*values, json.dumps(self.ids)]
        return condition, values

    def positions(self, after: int | None, most: int) -> tuple[str, list[object]]:
        """The query for the positions that follow `after` in this order."""
        condition, values = self.sql()
        key = ORDERS[self.order]
        order = "position DESC" if self.order == "newest" else f"{key}, position DESC"
        if after and self.order == "newest":
            condition, values = f"{condition} AND position < ?", [*values, after]
        elif after:
            place = f"(SELECT {key}, -position FROM pages WHERE position = ?)"
            condition, values = f"{condition} AND ({key}, -position) > {place}", [*values, after]
        query = f"SELECT position FROM {CAPTURES} AND {condition} ORDER BY {order} LIMIT ?"
        return query, [*values, most]
