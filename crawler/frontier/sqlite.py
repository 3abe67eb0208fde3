import math
import os
import secrets
import socket
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from crawler.frontier.base import LEASE_SECONDS, Counts, Entry, Lease, Plan, Politeness, page_id
from crawler.frontier.sqlite_offers import OFFERED, follow_links, offer, offers_of
from crawler.frontier.sqlite_schema import MIGRATIONS
from crawler.urls import Address, is_within, parse_address
from pagestore.database import Database
from pagestore.processes import is_running

_LISTED_PRIORITY = 1.0

_NEXT = """
    SELECT * FROM entries WHERE state = 'waiting' AND host = (
        SELECT host FROM hosts INDEXED BY ready
        WHERE rank IS NOT NULL AND rests_until IS NULL AND leased < ?
        ORDER BY rank DESC, position LIMIT 1
    ) ORDER BY priority DESC, position LIMIT 1"""
_HELD = "id = ? AND token = ? AND state = 'leased'"
_RELEASE = f"UPDATE entries SET state = 'waiting' WHERE {_HELD}"


class SqliteFrontier:
    def __init__(
        self, path: Path, politeness: Politeness, clock: Callable[[], float] = time.time
    ) -> None:
        self._database = Database(path, MIGRATIONS)
        self._politeness = politeness
        self._clock = clock
        # A power cut may undo the last commits. That only repeats steps that are safe to repeat.
        with self._database.reading() as connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute(f"CREATE TEMP TABLE offers ({OFFERED})")
        self._release_those_of_dead_runs()

    @property
    def location(self) -> str:
        return str(self._database.path)

    def add(self, addresses: Iterable[Address], plan: Plan) -> None:
        offers = (row for a in addresses for row in offers_of(a, plan, 0, None, _LISTED_PRIORITY))
        with self._database.writing() as connection:
            offer(connection, offers)

    def lease(self, most: int) -> list[Lease]:
        leases: list[Lease] = []
        with self._database.writing() as connection:
            now = self._clock()
            connection.execute(
                "UPDATE entries SET state = 'waiting' WHERE state = 'leased' AND expires_at <= ?",
                (now,),
            )
            connection.execute("UPDATE hosts SET rests_until = NULL WHERE rests_until <= ?", (now,))
            while len(leases) < most and (
                row := connection.execute(_NEXT, (self._politeness.pages_per_host,)).fetchone()
            ):
                leases.append(self._take(connection, row, now))
        return leases

    def renew(self, leases: Iterable[Lease]) -> None:
        with self._database.writing() as connection:
            connection.executemany(
                f"UPDATE entries SET expires_at = ? WHERE {_HELD}",
                [(self._clock() + LEASE_SECONDS, *_proof(lease)) for lease in leases],
            )

    def book_visit(self, lease: Lease, delay: float = 0, longest: float = math.inf) -> float | None:
        host, delay = lease.entry.address.host, max(delay, self._politeness.delay)
        with self._database.writing() as connection:
            now = self._clock()
            turn: float = connection.execute(
                "SELECT max(next_visit, ?) FROM hosts WHERE host = ?", (now, host)
            ).fetchone()[0]
            if turn - now > longest:
                _rest(connection, host, turn)
                return None
            if delay:
                _keep_away(connection, host, turn + delay)
        return turn - now

    def claim(self, lease: Lease, final: Address) -> bool:
        source, target = lease.entry.id, page_id(final.key, lease.entry.viewport)
        if source == target:
            return True
        with self._database.writing() as connection:
            if connection.execute("SELECT 1 FROM entries WHERE id = ?", (target,)).fetchone():
                return False
            connection.execute("INSERT OR IGNORE INTO redirects VALUES (?, ?)", (target, source))
            owner = connection.execute("SELECT source FROM redirects WHERE target = ?", (target,))
            return bool(owner.fetchone()[0] == source)

    def finish(self, lease: Lease, links: Sequence[Address] = (), score: float = 0) -> None:
        with self._database.writing() as connection:
            rows = connection.execute(
                f"UPDATE entries SET state = 'done', has_links = ? WHERE {_HELD} RETURNING *",
                (bool(links), *_proof(lease)),
            ).fetchall()
            for row in rows:
                follow_links(connection, row, links, score)

    def follow(self, page_id: str, links: Sequence[Address], score: float) -> None:
        with self._database.writing() as connection:
            for row in connection.execute(
                "UPDATE entries SET has_links = ? WHERE id = ? RETURNING *", (bool(links), page_id)
            ).fetchall():
                follow_links(connection, row, links, score)

    def postpone(self, lease: Lease) -> None:
        with self._database.writing() as connection:
            connection.execute(
                f"UPDATE entries SET state = 'postponed' WHERE {_HELD}", _proof(lease)
            )

    def resume_postponed(self) -> None:
        with self._database.writing() as connection:
            connection.execute("UPDATE entries SET state = 'waiting' WHERE state = 'postponed'")

    def retry(self, lease: Lease, pause: float, crashed: bool = False) -> None:
        counter = "crashes" if crashed else "failures"
        with self._database.writing() as connection:
            if connection.execute(
                f"UPDATE entries SET state = 'waiting', {counter} = {counter} + 1 WHERE {_HELD}",
                _proof(lease),
            ).rowcount:
                _rest(connection, lease.entry.address.host, self._clock() + pause)

    def rest(self, lease: Lease, pause: float) -> None:
        with self._database.writing() as connection:
            _keep_away(connection, lease.entry.address.host, self._clock() + pause)

    def begin_storing(self, lease: Lease, record_key: str) -> bool:
        with self._database.writing() as connection:
            return bool(
                connection.execute(
                    f"UPDATE entries SET leftover = ?, expires_at = ? WHERE {_HELD}",
                    (record_key, self._clock() + LEASE_SECONDS, *_proof(lease)),
                ).rowcount
            )

    def requeue(self, page_ids: Iterable[str]) -> int:
        with self._database.writing() as connection:
            return connection.executemany(
                "UPDATE entries SET state = 'waiting', failures = 0, crashes = 0 "
                "WHERE id = ? AND state = 'done'",
                zip(page_ids),
            ).rowcount

    def forget(self, domain: str, page_ids: Iterable[str]) -> None:
        with self._database.writing() as connection:
            connection.executemany("DELETE FROM entries WHERE id = ?", zip(page_ids))
            hosts = connection.execute("SELECT host FROM hosts WHERE instr(host, ?)", (domain,))
            own = [h for (h,) in hosts if is_within(parse_address(f"http://{h}").hostname, domain)]
            marks = ", ".join("?" * len(own))
            connection.execute(f"DELETE FROM entries WHERE host IN ({marks})", own)
            connection.execute(
                f"DELETE FROM sites WHERE site IN (?, {marks or 'NULL'})", [domain, *own]
            )
            connection.execute("DELETE FROM redirects WHERE source NOT IN (SELECT id FROM entries)")

    def release(self, lease: Lease) -> None:
        with self._database.writing() as connection:
            connection.execute(_RELEASE, _proof(lease))

    def counts(self) -> Counts:
        with self._database.reading() as connection:
            return Counts(**dict(connection.execute("SELECT state, entries FROM totals")))

    def close(self) -> None:
        self._database.close()

    def _release_those_of_dead_runs(self) -> None:
        with self._database.writing() as connection:
            leased = connection.execute("SELECT id, token FROM entries WHERE state = 'leased'")
            for page, token in leased.fetchall():
                machine, pid, _ = token.rsplit(" ", 2)
                if machine == socket.gethostname() and not is_running(int(pid)):
                    connection.execute(_RELEASE, (page, token))

    def _take(self, connection: sqlite3.Connection, row: sqlite3.Row, now: float) -> Lease:
        token = f"{socket.gethostname()} {os.getpid()} {secrets.token_hex(8)}"
        connection.execute(
            "INSERT INTO sites (site, visits) VALUES (?, 1) "
            "ON CONFLICT (site) DO UPDATE SET visits = visits + 1",
            (row["site"],),
        )
        connection.execute(
            "UPDATE entries SET state = 'leased', token = ?, expires_at = ? WHERE position = ?",
            (token, now + LEASE_SECONDS, row["position"]),
        )
        if self._politeness.delay:
            _rest(connection, row["host"], now + self._politeness.delay)
        address = parse_address(row["url"])._replace(scheme_guessed=bool(row["scheme_guessed"]))
        entry = Entry(
            row["id"],
            address,
            row["viewport"],
            row["depth"],
            row["parent"],
            bool(row["trusts_loopback"]),
        )
        return Lease(entry, token, row["failures"], row["crashes"], row["leftover"])


def _proof(lease: Lease) -> tuple[str, str]:
    return lease.entry.id, lease.token


def _rest(connection: sqlite3.Connection, host: str, until: float) -> None:
    connection.execute(
        "UPDATE hosts SET rests_until = max(coalesce(rests_until, 0), ?) WHERE host = ?",
        (until, host),
    )


def _keep_away(connection: sqlite3.Connection, host: str, until: float) -> None:
    connection.execute(
        "UPDATE hosts SET next_visit = max(next_visit, ?) WHERE host = ?", (until, host)
    )
    _rest(connection, host, until)
