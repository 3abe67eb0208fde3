import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from pagetruth.frontier.base import (
    BUSY_POLL_SECONDS,
    LEASE_SECONDS,
    LISTED_PRIORITY,
    URGENT_PRIORITY,
    Counts,
    Due,
    Entry,
    Lease,
    PageResult,
    Plan,
    Politeness,
    Worker,
)
from pagetruth.frontier.reserve import Reserves
from pagetruth.frontier.sqlite.links import SqliteShelf, visit_of
from pagetruth.frontier.sqlite.offers import OFFERED, offer, offers_of, rules_of
from pagetruth.frontier.sqlite.schema import MIGRATIONS
from pagetruth.frontier.tokens import is_of_dead_run, new_token
from pagetruth.net.urls import PageUrl, is_within, parse_url
from pagetruth.records.ids import CaptureId
from pagetruth.records.rows import CAPTURED_RESULTS
from pagetruth.records.states import StatePlan
from pagetruth.store.database import Database

_BATCH = 10_000
_END_URGENCY = f"priority = min(priority, {LISTED_PRIORITY})"
_NEXT = """
    SELECT * FROM entries WHERE state = 'waiting' AND host = (
        SELECT host FROM hosts INDEXED BY ready
        WHERE rank IS NOT NULL AND rests_until IS NULL AND leased < ?
        ORDER BY rank DESC, position LIMIT 1
    ) ORDER BY priority DESC, position LIMIT 1"""
_NEXT_OF = """
    SELECT * FROM entries WHERE state = 'waiting' AND host = (
        SELECT host FROM hosts WHERE rests_until IS NULL AND leased < ? AND host = ?
    ) ORDER BY priority DESC, position LIMIT 1"""
_HELD = "id = ? AND token = ? AND state = 'leased'"
_RELEASE = f"UPDATE entries SET state = 'waiting' WHERE {_HELD}"
_DROP_UNTRIED_LINK = """
    DELETE FROM entries WHERE id = ?2 AND depth > 0 AND state = 'waiting'
        AND action = '' AND result = '' AND leftover IS NULL
        AND host = (SELECT host FROM entries WHERE id = ?1 AND depth = 0 AND state = 'leased')"""


class SqliteFrontier:
    def __init__(
        self, path: Path, politeness: Politeness, clock: Callable[[], float] = time.time
    ) -> None:
        # A power cut may undo the last commits. That only repeats steps that are safe to repeat.
        setup = ["PRAGMA synchronous = NORMAL", f"CREATE TEMP TABLE offers ({OFFERED})"]
        self._database = Database(path, MIGRATIONS, setup=setup, is_lazy=True)
        self._politeness = politeness
        self._clock = clock

    @property
    def location(self) -> str:
        return str(self._database.path)

    def recover(self) -> None:
        with self._database.writing() as connection:
            leased = connection.execute("SELECT id, token FROM entries WHERE state = 'leased'")
            connection.executemany(_RELEASE, [row for row in leased if is_of_dead_run(row[1])])

    def add(self, addresses: Iterable[PageUrl], plan: Plan) -> None:
        offers = (row for address in addresses for row in offers_of(address, plan))
        with self._database.writing() as connection:
            if key := plan.rules.key:
                connection.execute(
                    "INSERT OR IGNORE INTO rules VALUES (?, ?)", (key, plan.rules.text)
                )
            offer(connection, offers)

    def add_urgent(
        self,
        address: PageUrl,
        viewport: str,
        stale_before: float = 0,
        states: StatePlan | None = None,
    ) -> None:
        with self._database.writing() as connection:
            offer(connection, offers_of(address, Plan(0, 0, (viewport,), states=states)))
            connection.execute(
                """UPDATE entries SET stale_before = max(stale_before, ?),
                    priority = ?,
                    failures = failures * (state != 'done'), crashes = crashes * (state != 'done'),
                    state = iif(state = 'leased', state, 'waiting')
                WHERE id = ?""",
                (stale_before, URGENT_PRIORITY, CaptureId.of(address.key, viewport).page),
            )

    def lease(
        self, most: int, only_urgent: bool = False, preferred: Sequence[str] = ()
    ) -> list[Lease]:
        leases: list[Lease] = []
        with self._database.writing() as connection:
            now = self._clock()
            connection.execute(
                "UPDATE entries SET state = 'waiting' WHERE state = 'leased' AND expires_at <= ?",
                (now,),
            )
            connection.execute("UPDATE hosts SET rests_until = NULL WHERE rests_until <= ?", (now,))
            limit, hosts = self._politeness.pages_per_host, iter(preferred)
            while len(leases) < most and (row := connection.execute(_NEXT, (limit,)).fetchone()):
                if row["priority"] <= LISTED_PRIORITY:
                    if only_urgent:
                        break
                    theirs = (connection.execute(_NEXT_OF, (limit, h)).fetchone() for h in hosts)
                    row = next(filter(None, theirs), row)
                leases.append(self._take(connection, row, now))
        return leases

    def renew(self, leases: Iterable[Lease]) -> None:
        with self._database.writing() as connection:
            connection.executemany(
                f"UPDATE entries SET expires_at = ? WHERE {_HELD}",
                [(self._clock() + LEASE_SECONDS, *lease.proof) for lease in leases],
            )

    def take_turn(self, lease: Lease, delay: float) -> float:
        name = lease.entry.address.host
        with self._database.writing() as connection:
            now = self._clock()
            connection.execute("INSERT OR IGNORE INTO hosts (host) VALUES (?)", (name,))
            host = connection.execute("SELECT * FROM hosts WHERE host = ?", (name,)).fetchone()
            busy = 0 if host["visitor"] == lease.token else host["busy_until"] - now
            wait: float = max(0, host["next_visit"] - now, min(busy, BUSY_POLL_SECONDS))
            if delay and not wait:
                connection.execute(
                    "UPDATE hosts SET visitor = ?1, busy_until = ?2, rests_until = ?2 "
                    "WHERE host = ?3",
                    (lease.token, now + LEASE_SECONDS + delay, name),
                )
        return wait

    def end_turn(self, lease: Lease, delay: float) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "UPDATE hosts SET visitor = NULL, busy_until = 0, rests_until = next_visit "
                "WHERE host = ? AND visitor = ?",
                (lease.entry.address.host, lease.token),
            )
            _keep_away(connection, lease.entry.address.host, self._clock() + delay)

    def claim(self, lease: Lease, final: PageUrl) -> bool:
        source, target = lease.entry.id, lease.entry.id_at(final)
        if source == target:
            return True
        with self._database.writing() as connection:
            connection.execute(_DROP_UNTRIED_LINK, (source, target))
            known = connection.execute(
                "SELECT id FROM entries WHERE id IN (?, ?)", (source, target)
            )
            if [row[0] for row in known] != [source]:
                return False
            connection.execute("INSERT OR IGNORE INTO redirects VALUES (?, ?)", (target, source))
            owner = connection.execute("SELECT source FROM redirects WHERE target = ?", (target,))
            return bool(owner.fetchone()[0] == source)

    def finish(
        self,
        lease: Lease,
        links: Sequence[PageUrl] = (),
        score: float = 0,
        ending: PageResult = PageResult(),
    ) -> None:
        swept = "leftover = NULL, writer = NULL," if ending.result in CAPTURED_RESULTS else ""
        with self._database.writing() as connection:
            rows = connection.execute(
                f"UPDATE entries SET state = 'done', {_END_URGENCY}, {swept} has_links = ?, "
                f"result = ?, dated = ? WHERE {_HELD} RETURNING *",
                (bool(links), *ending, *lease.proof),
            ).fetchall()
            for row in rows:
                self._follow(connection, row, links, score)

    def follow(self, page_id: str, links: Sequence[PageUrl], score: float) -> None:
        with self._database.writing() as connection:
            for row in connection.execute(
                "UPDATE entries SET has_links = ? WHERE id = ? RETURNING *", (bool(links), page_id)
            ).fetchall():
                self._follow(connection, row, links, score)

    def postpone(self, lease: Lease) -> None:
        with self._database.writing() as connection:
            if connection.execute(
                f"UPDATE entries SET state = 'postponed', {_END_URGENCY} WHERE {_HELD}", lease.proof
            ).rowcount:
                connection.execute(
                    "UPDATE hosts SET rests_until = max(next_visit, busy_until) WHERE host = ?",
                    (lease.entry.address.host,),
                )
                self._reserves(connection).after_postponing(lease.entry)

    def resume_postponed(self) -> None:
        self._database.change("UPDATE entries SET state = 'waiting' WHERE state = 'postponed'")

    def retry(self, lease: Lease, pause: float, crashed: bool = False) -> None:
        counter = "crashes" if crashed else "failures"
        with self._database.writing() as connection:
            if connection.execute(
                f"UPDATE entries SET state = 'waiting', {counter} = {counter} + 1 WHERE {_HELD}",
                lease.proof,
            ).rowcount:
                _keep_away(connection, lease.entry.address.host, self._clock() + pause)

    def rest(self, lease: Lease, pause: float) -> None:
        with self._database.writing() as connection:
            _keep_away(connection, lease.entry.address.host, self._clock() + pause)

    def begin_storing(self, lease: Lease, record_key: str) -> bool:
        statement = f"UPDATE entries SET leftover = ?, writer = token, expires_at = ? WHERE {_HELD}"
        values = record_key, self._clock() + LEASE_SECONDS, *lease.proof
        return bool(self._database.change(statement, values))

    def due(self, stale_before: float) -> Iterator[Due]:
        position = 0
        while batch := self._database.query(
            "SELECT position, id, seed, depth FROM entries WHERE position > ? AND state = 'done' "
            "AND dated < ? ORDER BY position LIMIT ?",
            *(position, stale_before, _BATCH),
        ):
            yield from (Due(*row[1:]) for row in batch)
            position = batch[-1][0]

    def entry(self, page_id: str) -> Entry | None:
        with self._database.reading() as connection:
            row = connection.execute("SELECT * FROM entries WHERE id = ?", (page_id,)).fetchone()
            return Lease.stored(row, rules_of(connection, row)).entry if row else None

    def requeue(self, page_ids: Iterable[str], stale_before: float | None = None) -> int:
        with self._database.writing() as connection:
            return connection.executemany(
                """UPDATE entries SET state = 'waiting', failures = 0, crashes = 0,
                    stale_before = coalesce(?2, stale_before)
                WHERE id = ?1 AND state = 'done' AND coalesce(dated < ?2, true)""",
                ((page, stale_before) for page in page_ids),
            ).rowcount

    def forget(self, domain: str, page_ids: Iterable[str]) -> None:
        with self._database.writing() as connection:
            connection.executemany("DELETE FROM entries WHERE id = ?", zip(page_ids))
            hosts = connection.execute("SELECT host FROM hosts WHERE instr(host, ?)", (domain,))
            own = [h for (h,) in hosts if is_within(parse_url(f"http://{h}").hostname, domain)]
            marks = ", ".join("?" * len(own))
            connection.execute(f"DELETE FROM entries WHERE host IN ({marks})", own)
            connection.executemany(
                "DELETE FROM sites WHERE site = ?1 OR site BETWEEN ?1 || ' ' AND ?1 || '!'",
                zip([domain, *own]),
            )
            connection.execute("DELETE FROM redirects WHERE source NOT IN (SELECT id FROM entries)")
            self._reserves(connection).after_forgetting(domain, own)

    def release(self, lease: Lease) -> None:
        self._database.change(_RELEASE, lease.proof)

    def state_of(self, page_id: str) -> str | None:
        found = self._database.query("SELECT state FROM entries WHERE id = ?", page_id)
        return found[0][0] if found else None

    def hold(self, duty: str, token: str, seconds: float = LEASE_SECONDS) -> bool:
        with self._database.writing() as connection:
            held = connection.execute(
                "INSERT INTO duties VALUES (?1, ?2, ?3 + ?4) ON CONFLICT (duty) DO UPDATE "
                "SET token = ?2, expires_at = ?3 + ?4 WHERE token = ?2 OR expires_at <= ?3",
                (duty, token, self._clock(), seconds),
            )
            return bool(held.rowcount)

    def check_in(self, worker: Worker, seconds: float = LEASE_SECONDS) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM workers WHERE expires_at <= ?", (self._clock(),))
            connection.execute(
                "INSERT OR REPLACE INTO workers VALUES (?, ?, ?, ?)",
                (*astuple(worker), self._clock() + seconds),
            )

    def workers(self) -> list[Worker]:
        living = self._database.query("SELECT * FROM workers WHERE expires_at > ?", self._clock())
        return [Worker(*row[:-1]) for row in living]

    def counts(self) -> Counts:
        return Counts(**dict(self._database.query("SELECT * FROM totals")))

    def results(self) -> Counter[str]:
        return +Counter(dict(self._database.query("SELECT * FROM results")))

    def urgent(self) -> int:
        return len(self._database.query("SELECT 1 FROM entries WHERE priority > 1"))

    def close(self) -> None:
        self._database.close()

    def _reserves(self, connection: sqlite3.Connection) -> Reserves:
        return Reserves(SqliteShelf(connection), self._politeness.pages_per_host)

    def _follow(
        self,
        connection: sqlite3.Connection,
        row: sqlite3.Row,
        links: Sequence[PageUrl],
        score: float,
    ) -> None:
        if visit := visit_of(connection, row, links, score):
            self._reserves(connection).after_visit(visit)

    def _take(self, connection: sqlite3.Connection, row: sqlite3.Row, now: float) -> Lease:
        token = new_token()
        connection.execute(
            "INSERT INTO sites (site, visits) VALUES (?, 1) "
            "ON CONFLICT (site) DO UPDATE SET visits = visits + 1",
            (row["site"],),
        )
        connection.execute(
            "UPDATE entries SET state = 'leased', token = ?, expires_at = ? WHERE position = ?",
            (token, now + LEASE_SECONDS, row["position"]),
        )
        if self._politeness.delay and not row["action"]:
            _rest(connection, row["host"], now + self._politeness.delay)
        return Lease.stored(dict(row, token=token), rules_of(connection, row))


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
