"""Each URL's newest outcome, as `pagetruth pages` lists it: counting those, and the failures."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from pagetruth.records.rows import CAPTURED_RESULTS
from pagetruth.store.index.search import CAPTURES, Place

# An id is PAGE, or PAGE-2 and so on, and PAGE has one dash. Versions have no gaps.
_STEM = "rtrim(pages.id, '0123456789')"
_IS_LATER, _PAGE = f"{_STEM} GLOB '*-*-'", f"rtrim({_STEM}, '-')"
_VERSION = f"substr(pages.id, length({_STEM}) + 1) + 0"
_SUPERSEDED = f"""SELECT position FROM pages WHERE id IN (
    SELECT iif({_VERSION} = 2, {_PAGE}, {_STEM} || ({_VERSION} - 1)) FROM pages WHERE {_IS_LATER}
)"""
# The next attempt takes the place of any other failure.
_FAILURES = f"""pages INDEXED BY failures WHERE outcome != 'captured'
    AND (reason != 'damaged' OR position NOT IN ({_SUPERSEDED}))"""
_HAS_CAPTURE = f"""({_IS_LATER} AND EXISTS (
    SELECT 1 FROM pages AS other
    WHERE other.id BETWEEN {_PAGE} AND {_PAGE} || '-~' AND other.record NOT NULL
))"""


def count_results(connection: sqlite3.Connection) -> Counter[str]:
    """The URLs, by one of CAPTURED_RESULTS or else by the reason why they failed."""
    names = dict(zip((True, False, None), CAPTURED_RESULTS, strict=True))
    captured = connection.execute(
        f"SELECT score_fit, count(*) FROM {CAPTURES} AND position NOT IN ({_SUPERSEDED}) GROUP BY 1"
    )
    failed = connection.execute(f"SELECT reason, count(*) FROM {_FAILURES} GROUP BY 1")
    return Counter({names[fit]: count for fit, count in captured} | dict(failed.fetchall()))


@dataclass(frozen=True)
class FailureSearch:
    reasons: Collection[str]
    place: Place
    has_capture: bool
    """Whether an earlier attempt captured the URL, so that only its refresh failed."""

    def sql(self) -> tuple[str, list[object]]:
        """What follows FROM, and its values."""
        place = self.place.condition()
        return (
            f"""{_FAILURES} AND reason IN (SELECT value FROM json_each(?)) AND {place.sql}
            AND {_HAS_CAPTURE} = ?""",
            [json.dumps(list(self.reasons)), *place.values, self.has_capture],
        )
