"""The tables of the SQLite index, by version."""

import hashlib

import msgspec

from pagetruth.records.fitness import upgraded
from pagetruth.records.record import Profile
from pagetruth.records.rows import Score

_DRAWN_BELOW = 256 // 8

MIGRATIONS = [
    [
        # `score` and `label` are JSON. The columns after each repeat the parts that are searched.
        """CREATE TABLE pages (
            position INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE, site TEXT NOT NULL, url TEXT NOT NULL, viewport TEXT NOT NULL,
            time TEXT NOT NULL, depth INTEGER NOT NULL, parent TEXT, outcome TEXT NOT NULL,
            reason TEXT, detail TEXT, status INTEGER, final_url TEXT, record TEXT, screenshot TEXT,
            elements INTEGER,
            score TEXT, score_value REAL, score_fit INTEGER, score_reason TEXT,
            label TEXT, label_fit INTEGER, label_reason TEXT
        )""",
        "CREATE INDEX by_site ON pages (site)",
        """CREATE INDEX captures ON pages (
            position, site, viewport, elements, score_value, score_fit, score_reason, label_fit,
            label_reason, outcome
        ) WHERE outcome = 'captured'""",
        "CREATE INDEX by_doubt ON pages (abs(score_value - 0.5)) WHERE label IS NULL",
        "CREATE INDEX labelled ON pages (position) WHERE label IS NOT NULL",
        "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ],
    ["ALTER TABLE pages ADD COLUMN profile TEXT", "ALTER TABLE pages ADD COLUMN columns TEXT"],
    ["ALTER TABLE pages ADD COLUMN state_plan TEXT", "ALTER TABLE pages ADD COLUMN states INTEGER"],
    [
        # A label without a `history` is read as a history of that one label.
        *(
            f"ALTER TABLE pages ADD COLUMN {column}"
            for column in [
                "flags TEXT",
                "score_reasons TEXT",
                "history TEXT",
                "label_held_out INTEGER",
                "disputed INTEGER",
                "site_drawn INTEGER",
            ]
        ),
        "DROP INDEX captures",
        """UPDATE pages SET score_reasons = json_extract(score, '$.reasons'),
            label_held_out = json_extract(label, '$.held_out'), site_drawn = is_drawn(site)""",
        """CREATE INDEX captures ON pages (
            position, site, viewport, elements, score_value, score_fit, label_fit, label_reason,
            disputed, flags, score_reasons, columns, outcome
        ) WHERE outcome = 'captured'""",
        """CREATE INDEX failures ON pages (position, reason, site, outcome)
            WHERE outcome != 'captured'""",
        "CREATE INDEX by_final_url ON pages (final_url) WHERE final_url != url",
        "CREATE INDEX unflagged ON pages (position) WHERE flags IS NULL AND outcome = 'captured'",
        """CREATE INDEX unlabelled ON pages (site_drawn, id, site)
            WHERE label IS NULL AND outcome = 'captured'""",
        """CREATE INDEX drawn_labels ON pages (label_held_out, site)
            WHERE site_drawn AND label NOT NULL""",
        "CREATE TABLE claims (id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL)",
    ],
    [
        """UPDATE pages SET
            score = upgraded_score(json_array(json(score), json(profile), json(flags), elements))
        WHERE NOT score_fit AND profile NOT NULL""",
        """UPDATE pages SET score_fit = true, score_reasons = json_extract(score, '$.reasons'),
            score_reason = json_extract(score, '$.reasons[0]')
        WHERE NOT score_fit AND profile NOT NULL AND json_extract(score, '$.fit')""",
    ],
    [
        "ALTER TABLE pages ADD COLUMN trajectories INTEGER",
        "ALTER TABLE pages ADD COLUMN added INTEGER",
        "DROP INDEX captures",
        """CREATE INDEX captures ON pages (
            position, site, viewport, elements, score_value, score_fit, label_fit, label_reason,
            disputed, flags, score_reasons, columns, trajectories, added, outcome
        ) WHERE outcome = 'captured'""",
    ],
]


def upgraded_score(columns: str) -> str:
    values = msgspec.json.decode(columns, type=tuple[Score, Profile, list[str] | None, int | None])
    return msgspec.json.encode(upgraded(*values)).decode()


def is_drawn(site: str) -> bool:
    """Whether the site may be used for evaluation: a fixed random eighth of all sites."""
    return hashlib.sha256(f"held out {site}".encode()).digest()[0] < _DRAWN_BELOW
