"""Which captures to label next, and which sites are kept for evaluation.

Pages of one site share a template, so a site gives training labels or evaluation labels, not both.
"""

import json
from collections.abc import Collection, Iterator

from pagetruth.records.rows import IndexedPage
from pagetruth.store.database import Database
from pagetruth.store.index.sqlite import page_from

_UNLABELLED = "label IS NULL AND outcome = 'captured'"
_DRAWN_LABELS = "pages INDEXED BY drawn_labels WHERE site_drawn AND label NOT NULL"
_TRAINED_ON = f"(SELECT site FROM {_DRAWN_LABELS} AND label_held_out = 0)"
_NOT_SKIPPED = "id NOT IN (SELECT value FROM json_each(?))"
_MOST_OFFERED = 100


class LabelQueue:
    def __init__(self, database: Database) -> None:
        self._query = database.query

    def uncertain(self, skipped: Collection[str]) -> Iterator[IndexedPage]:
        """Captures with scores nearest to 0.5 first, and then the unscored."""
        is_free = f"NOT {self._is_reserved()}"
        doubt = "abs(score_value - 0.5)"
        yield from self._first("by_doubt", f"{doubt} >= 0 AND {is_free}", doubt, skipped)
        yield from self._first(
            "unlabelled", f"{is_free} AND score IS NULL", "site_drawn, id", skipped
        )

    def held_out(self, skipped: Collection[str]) -> Iterator[IndexedPage]:
        """Captures of evaluation sites, in random order since ids are hashes."""
        return self._first("unlabelled", f"site_drawn = 1 AND {self._is_reserved()}", "id", skipped)

    def is_held_out(self, site: str) -> bool:
        """Whether the site has only evaluation labels, so that its next must be one too."""
        query = f"SELECT DISTINCT label_held_out FROM {_DRAWN_LABELS} AND label_held_out IN (0, 1)"
        return [kind for (kind,) in self._query(f"{query} AND site = ?", site)] == [1]

    def count(self, among: Collection[str] | None = None) -> int:
        """The number of captures without a label."""
        if among is None:
            query = f"SELECT count(*) FROM pages INDEXED BY unlabelled WHERE {_UNLABELLED}"
            return int(self._query(query)[0][0])
        query = "SELECT count(*) FROM json_each(?) CROSS JOIN pages ON pages.id = value WHERE "
        return int(self._query(query + _UNLABELLED, json.dumps(list(among)))[0][0])

    def _is_reserved(self) -> str:
        """SQL for "is an evaluation site". At least one site is always left for training."""
        others = "SELECT 1 FROM pages WHERE outcome = 'captured' AND NOT site_drawn LIMIT 1"
        return f"(site_drawn AND site NOT IN {_TRAINED_ON})" if self._query(others) else "false"

    def _first(
        self, index: str, condition: str, order: str, skipped: Collection[str]
    ) -> Iterator[IndexedPage]:
        found = self._query(
            f"SELECT * FROM pages INDEXED BY {index} WHERE {_UNLABELLED} AND {condition} "
            f"AND {_NOT_SKIPPED} ORDER BY {order} LIMIT {_MOST_OFFERED}",
            json.dumps(list(skipped)),
        )
        return map(page_from, found)
