"""The review app's search: a selection in SQL, ordered and in pages."""

import json
from typing import NamedTuple, Unpack

from pagetruth.store.columns import as_json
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


class Place(NamedTuple):
    """The rows with these ids, or else of that site, or of every site whose name has that part."""

    ids: list[str] | None = None
    site: str = ""
    is_part: bool = False

    def condition(self) -> Condition:
        if self.ids is not None:
            return Condition("place", _AMONG, [json.dumps(self.ids)])
        if self.site:
            return Condition("place", "instr(site, ?)" if self.is_part else "site = ?", [self.site])
        return Condition("place", "true")


class Search(Selection):
    """`label` is one of LABEL_FILTERS. `cell` is a seed column and its value; None is any."""

    def __init__(
        self,
        place: Place | None = None,
        order: str = "newest",
        cell: tuple[str | None, str | None] = (None, None),
        **filters: Unpack[Filters],
    ) -> None:
        if own := _MORE_LABELS.get(filters.get("label") or ""):
            filters["label"] = None
        super().__init__(**filters)
        self.order = order
        if place:
            self._conditions.insert(0, place.condition())
        if own:
            self._conditions.insert(0, Condition("label", own))
        if any(cell):
            text = ":".join(as_json(part) or "" for part in cell)
            self._conditions.append(Condition("cell", "instr(columns, ?)", [text]))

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
