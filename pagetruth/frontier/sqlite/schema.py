"""The frontier's tables.

Each host is a queue of entries, best first. Triggers keep every host's rank (its best waiting
priority, divided by the visits its site has had) and the totals current, so a lease reads two
index heads whatever the frontier's size.
"""

_RANK = "/ (1.0 + coalesce((SELECT visits FROM sites WHERE site = NEW.site), 0))"

MIGRATIONS = [
    [
        """CREATE TABLE entries (
            position INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            url TEXT NOT NULL,
            scheme_guessed INTEGER NOT NULL,
            host TEXT NOT NULL,
            site TEXT NOT NULL,
            viewport TEXT NOT NULL,
            depth INTEGER NOT NULL,
            parent TEXT,
            seed TEXT,
            priority REAL NOT NULL,
            steps_left INTEGER NOT NULL,
            pages_per_site INTEGER NOT NULL,
            viewports TEXT NOT NULL,
            trusts_loopback INTEGER NOT NULL,
            state TEXT NOT NULL DEFAULT 'waiting',
            crashes INTEGER NOT NULL DEFAULT 0,
            leftover TEXT,
            failures INTEGER NOT NULL DEFAULT 0,
            has_links INTEGER NOT NULL DEFAULT 0,
            result TEXT NOT NULL DEFAULT '',
            dated REAL,
            stale_before REAL NOT NULL DEFAULT 0,
            token TEXT,
            expires_at REAL
        )""",
        "CREATE INDEX waiting ON entries (host, priority DESC, position) WHERE state = 'waiting'",
        "CREATE INDEX leased ON entries (expires_at) WHERE state = 'leased'",
        "CREATE INDEX postponed ON entries (position) WHERE state = 'postponed'",
        "CREATE INDEX urgent ON entries (priority) WHERE priority > 1",
        """CREATE TABLE hosts (
            position INTEGER PRIMARY KEY,
            host TEXT NOT NULL UNIQUE,
            rank REAL,
            leased INTEGER NOT NULL DEFAULT 0,
            rests_until REAL,
            next_visit REAL NOT NULL DEFAULT 0,
            visitor TEXT,
            busy_until REAL NOT NULL DEFAULT 0
        )""",
        """CREATE INDEX ready ON hosts (rank DESC, position)
            WHERE rank IS NOT NULL AND rests_until IS NULL""",
        "CREATE INDEX resting ON hosts (rests_until) WHERE rests_until IS NOT NULL",
        """CREATE TABLE sites (
            site TEXT PRIMARY KEY,
            visits INTEGER NOT NULL DEFAULT 0,
            followed INTEGER NOT NULL DEFAULT 0
        ) WITHOUT ROWID""",
        "CREATE TABLE redirects (target TEXT PRIMARY KEY, source TEXT NOT NULL) WITHOUT ROWID",
        "CREATE TABLE totals (state TEXT PRIMARY KEY, entries INTEGER NOT NULL) WITHOUT ROWID",
        "INSERT INTO totals VALUES ('waiting', 0), ('leased', 0), ('done', 0), ('postponed', 0)",
        "CREATE TABLE results (result TEXT PRIMARY KEY, entries INTEGER NOT NULL) WITHOUT ROWID",
        "CREATE TABLE duties (duty TEXT PRIMARY KEY, token TEXT, expires_at REAL) WITHOUT ROWID",
        """CREATE TABLE workers (
            name TEXT PRIMARY KEY, done_per_minute REAL, captured_per_minute REAL, expires_at REAL
        ) WITHOUT ROWID""",
        f"""CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
            UPDATE totals SET entries = entries + 1 WHERE state = 'waiting';
            INSERT INTO hosts (host, rank) VALUES (NEW.host, NEW.priority {_RANK})
                ON CONFLICT (host) DO UPDATE SET rank = max(coalesce(rank, 0), excluded.rank);
        END""",
        """CREATE TRIGGER entry_removed BEFORE DELETE ON entries BEGIN
            UPDATE entries SET state = 'done' WHERE position = OLD.position;
            UPDATE totals SET entries = entries - 1 WHERE state = 'done';
            UPDATE results SET entries = entries - 1 WHERE result = OLD.result;
        END""",
        f"""CREATE TRIGGER entry_changed AFTER UPDATE OF state, priority ON entries BEGIN
            UPDATE totals SET entries = entries - 1 WHERE state = OLD.state;
            UPDATE totals SET entries = entries + 1 WHERE state = NEW.state;
            UPDATE results SET entries = entries - 1
                WHERE result = OLD.result AND OLD.state = 'done';
            INSERT INTO results SELECT NEW.result, 1 WHERE NEW.state = 'done'
                ON CONFLICT (result) DO UPDATE SET entries = entries + 1;
            UPDATE hosts SET
                leased = leased + (NEW.state = 'leased') - (OLD.state = 'leased'),
                rank = (
                    SELECT priority FROM entries WHERE host = NEW.host AND state = 'waiting'
                    ORDER BY priority DESC LIMIT 1
                ) {_RANK}
            WHERE host = NEW.host;
        END""",
    ],
    [
        "ALTER TABLE entries ADD COLUMN rules TEXT",
        "ALTER TABLE entries ADD COLUMN columns TEXT",
        "ALTER TABLE entries ADD COLUMN writer TEXT",
        "CREATE TABLE rules (key TEXT PRIMARY KEY, text TEXT NOT NULL) WITHOUT ROWID",
    ],
    ["ALTER TABLE entries ADD COLUMN states TEXT"],
    [
        "ALTER TABLE entries ADD COLUMN action TEXT",
        "ALTER TABLE entries ADD COLUMN is_firm INTEGER NOT NULL DEFAULT 0",
    ],
    ["CREATE TABLE reserves (site TEXT PRIMARY KEY, stored BLOB NOT NULL)"],
]
