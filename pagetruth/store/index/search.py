"""The review app's search: a selection in SQL, ordered and in pages."""

import json
from typing import Unpack

from pagetruth.store.selection import LABELS, Condition, Filters, Selection

CAPTURES = "pages INDEXED BY captures WHERE outcome = 'captured'"
# Each is ascending, with the unscored last.
ORDERS = {
    "newest": "0",
    "lowest": "coalesce(score_value, 2)",
    "highest": "coalesce(-score_value, 2)",
}
_MORE_LABELS = {"any": "label_fit NOT NULL", "none": "label_fit IS NULL", "disputed": "disputed"}
LABEL_FILTERS = (*LABELS, *_MORE_LABELS)
_AMONG = "position IN (SELECT position FROM pages WHERE id IN (SELECT value FROM json_each(?)))"


class Search(Selection):
    """`label` is one of LABEL_FILTERS."""

    def __init__(
        self, ids: list[str] | None = None, order: str = "newest", **filters: Unpack[Filters]
    ) -> None:
        if own := _MORE_LABELS.get(filters.get("label") or ""):
            filters["label"] = None
        super().__init__(**filters)
        self.order = order
        if own:
            self._conditions.insert(0, Condition("label", own))
        if ids is not None:
            self._conditions.append(Condition("ids", _AMONG, [json.dumps(ids)]))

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
