"""What captures can be searched by, as SQL."""

from dataclasses import dataclass

import msgspec

CAPTURES = "pages INDEXED BY captures WHERE outcome = 'captured'"
_LABEL_CONDITIONS = {
    "fit": "label_fit = 1",
    "unfit": "label_fit = 0",
    "any": "label_fit IS NOT NULL",
    "none": "label_fit IS NULL",
    "disagrees": "label_fit != score_fit",
    "disputed": "disputed",
}
_VERDICT_CONDITIONS = {
    "fit": "score_fit = 1",
    "unfit": "score_fit = 0",
    "none": "score_fit IS NULL",
}
# Each is ascending, with the unscored last.
_ORDERS = {
    "newest": "0",
    "lowest": "coalesce(score_value, 2)",
    "highest": "coalesce(-score_value, 2)",
}
LABEL_FILTERS, VERDICT_FILTERS = tuple(_LABEL_CONDITIONS), tuple(_VERDICT_CONDITIONS)
ORDERS = tuple(_ORDERS)
_EACH = "(SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Search:
    site: str = ""
    viewport: str = ""
    min_score: float | None = None
    max_score: float | None = None
    reason: str = ""
    """Any reason of its score, or that of its label."""
    label: str = ""
    verdict: str = ""
    """The model's."""
    flag: str = ""
    column: tuple[str, str] | None = None
    """The name of one of the seed list's columns, and its value."""
    ids: tuple[str, ...] | None = None
    order: str = "newest"

    def condition(self) -> tuple[str, list[object]]:
        name, value = map(_json, self.column or ("", ""))
        tests: list[tuple[object, str, list[object]]] = [  # the cheapest first
            (True, _LABEL_CONDITIONS.get(self.label, "true"), []),
            (True, _VERDICT_CONDITIONS.get(self.verdict, "true"), []),
            (self.site, "site = ?", [self.site.lower()]),
            (self.viewport, "viewport = ?", [self.viewport]),
            (self.min_score is not None, "score_value >= ?", [self.min_score]),
            (self.max_score is not None, "score_value <= ?", [self.max_score]),
            (
                self.reason,
                "(instr(score_reasons, ?) OR label_reason = ?)",
                [_json(self.reason), self.reason],
            ),
            (self.flag, "instr(flags, ?)", [_json(self.flag)]),
            (self.column, "instr(columns, ?)", [f"{name}:{value}"]),
            (
                self.ids is not None,
                f"position IN (SELECT position FROM pages WHERE id IN {_EACH})",
                [_json(self.ids)],
            ),
        ]
        given = [(test, values) for applies, test, values in tests if applies]
        return " AND ".join(test for test, _ in given), [v for _, values in given for v in values]

    def positions(self, after: int | None, most: int) -> tuple[str, list[object]]:
        """The query for those that follow a position in its order."""
        condition, values = self.condition()
        key = _ORDERS[self.order]
        order = "position DESC" if self.order == "newest" else f"{key}, position DESC"
        if after and self.order == "newest":
            condition, values = f"{condition} AND position < ?", [*values, after]
        elif after:
            place = f"(SELECT {key}, -position FROM pages WHERE position = ?)"
            condition, values = f"{condition} AND ({key}, -position) > {place}", [*values, after]
        query = f"SELECT position FROM {CAPTURES} AND {condition} ORDER BY {order} LIMIT ?"
        return query, [*values, most]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
