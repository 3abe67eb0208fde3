"""Counts over a whole index. SQLite makes them, so memory does not grow with it."""

import math
import sqlite3
from collections import Counter
from dataclasses import dataclass, field

from pagetruth.store.index.search import CAPTURES
from pagetruth.store.selection import FIT

_MOST_SAMPLED, _MOST_NAMED = 20_000, 50


@dataclass
class Totals:
    outcomes: Counter[str] = field(default_factory=Counter)
    viewports: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    """Why the model finds captures unfit."""
    sites: int = 0
    fit: int = 0
    """By the label if there is one, and otherwise by the score."""
    labelled: int = 0
    scores: list[float] = field(default_factory=list)
    elements: list[int] = field(default_factory=list)
    """Of the same captures as `scores`."""
    sampled_every: int = 1
    """`scores` and `elements` sample one capture in this many."""
    scored: int = 0
    scored_fit: int = 0
    disputed: int = 0
    unflagged: int = 0
    """Captures whose flags have yet to be read from their records."""
    columns: list[str] = field(default_factory=list)
    """The names of the seed lists' columns."""
    failures: Counter[str] = field(default_factory=Counter)
    """The failed and the skipped, by reason."""


def count_totals(connection: sqlite3.Connection) -> Totals:
    def counts(column: str, source: str) -> Counter[str]:
        return Counter(
            dict(connection.execute(f"SELECT {column}, count(*) FROM {source} GROUP BY 1"))
        )

    captures, sites, fit, labelled, scored, scored_fit, disputed, unflagged = connection.execute(
        f"""SELECT count(*), count(DISTINCT site), total({FIT}),
            count(label_fit), count(score_fit), total(score_fit), total(disputed),
            total(flags IS NULL)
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
    failures = "pages INDEXED BY failures WHERE outcome != 'captured'"
    unfit = f"{CAPTURES} AND NOT score_fit AND score_reasons != '[]'"
    return Totals(
        outcomes=counts("outcome", failures) + Counter(captured=captures),
        viewports=counts("viewport", CAPTURES),
        reasons=counts("json_extract(score_reasons, '$[0]')", unfit),
        sites=sites,
        fit=int(fit),
        labelled=labelled,
        scores=[score for score, _ in sample],
        elements=[count for _, count in sample],
        sampled_every=every,
        scored=scored,
        scored_fit=int(scored_fit),
        disputed=int(disputed),
        unflagged=int(unflagged),
        columns=sorted(name for (name,) in names),
        failures=counts("reason", failures),
    )
