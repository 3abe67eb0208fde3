"""Counts over a whole index. SQLite makes them, so memory does not grow with it."""

import math
import sqlite3
from collections import Counter
from dataclasses import dataclass, field

from pagetruth.store.index.outcomes import count_results
from pagetruth.store.index.search import CAPTURES
from pagetruth.store.selection import FIT

_MOST_SAMPLED, _MOST_NAMED = 20_000, 50


@dataclass
class Totals:
    results: Counter[str] = field(default_factory=Counter)
    """Of each URL's newest row. The other figures are of all captures, earlier ones too."""
    captures: int = 0
    viewports: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    """Why captures are unfit: the label's reason if there is a label, or else the model's first."""
    sites: int = 0
    fit: int = 0
    """By the label if there is one, and otherwise by the score."""
    labelled: int = 0
    scores: list[float] = field(default_factory=list)
    elements: list[int] = field(default_factory=list)
    """Of the same captures as `scores`."""
    sampled_every: int = 1
    """`scores` and `elements` sample one capture in this many."""
    disputed: int = 0
    unflagged: int = 0
    """Captures whose flags have yet to be read from their records."""
    columns: list[str] = field(default_factory=list)
    """The names of the seed lists' columns."""


def count_totals(connection: sqlite3.Connection) -> Totals:
    def counts(column: str, source: str) -> Counter[str]:
        return Counter(
            dict(connection.execute(f"SELECT {column}, count(*) FROM {source} GROUP BY 1"))
        )

    captures, sites, fit, labelled, scored, disputed, unflagged = connection.execute(
        f"""SELECT count(*), count(DISTINCT site), total({FIT}),
            count(label_fit), count(score_fit), total(disputed), total(flags IS NULL)
        FROM {CAPTURES}"""
    ).fetchone()
    every = math.ceil(scored / _MOST_SAMPLED) or 1
    sample = connection.execute(
        f"""SELECT score_value, coalesce(elements, 0) FROM {CAPTURES} AND score_value NOT NULL
        AND position * 2654435761 % 4294967291 % ? = 0""",
        (every,),
    ).fetchall()
    names = connection.execute(
        f"""SELECT DISTINCT key FROM (SELECT columns FROM {CAPTURES} AND columns NOT NULL),
        json_each(columns) LIMIT {_MOST_NAMED}"""
    )
    reason = "iif(label_fit IS NULL, json_extract(score_reasons, '$[0]'), label_reason)"
    return Totals(
        results=count_results(connection),
        captures=captures,
        viewports=counts("viewport", CAPTURES),
        reasons=counts(f"coalesce({reason}, 'other')", f"{CAPTURES} AND NOT {FIT}"),
        sites=sites,
        fit=int(fit),
        labelled=labelled,
        scores=[score for score, _ in sample],
        elements=[count for _, count in sample],
        sampled_every=every,
        disputed=int(disputed),
        unflagged=int(unflagged),
        columns=sorted(name for (name,) in names),
    )
