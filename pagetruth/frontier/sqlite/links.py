"""Following a page's links in the SQLite frontier, through its site's reserve."""

import dataclasses
import sqlite3
from collections.abc import Sequence

import msgspec

from pagetruth.frontier.base import Plan
from pagetruth.frontier.budget import Parent, Pick, Visit
from pagetruth.frontier.caps import own_caps
from pagetruth.frontier.reserve import Stock, Stored
from pagetruth.frontier.sqlite.offers import offer, offers_of, rules_of
from pagetruth.net.urls import PageUrl, parse_url
from pagetruth.net.urls.action_links import ActionLink
from pagetruth.records.ids import CaptureId, page_hash
from pagetruth.records.states import StatePlan

_SET_ACTION = """UPDATE entries SET action = ?, is_firm = 1
    WHERE id = ? AND depth > 0 AND (state = 'waiting' OR action != '')"""
_CLEAR_ACTION = "UPDATE entries SET action = '', state = 'waiting' WHERE id = ?"
_OPEN = """SELECT min(?2, coalesce((SELECT leased FROM hosts WHERE host = ?1), 0) + count(*))
    FROM (SELECT 1 FROM entries WHERE state = 'waiting' AND host = ?1 LIMIT ?2)"""


def visit_of(
    connection: sqlite3.Connection, row: sqlite3.Row, links: Sequence[PageUrl], score: float
) -> Visit | None:
    """Queues the links that cost nothing. None if the page means nothing to any reserve."""
    links = links if row["steps_left"] > 0 else ()
    if not (links or SqliteShelf(connection).has(row["site"])):
        return None
    children = _Children(connection, row)
    links = list(filter(children.plan.rules.scope.holds, links))
    is_new = [children.offer(link, score, may_spend=False) for link in links]
    parent = Parent(row["id"], row["steps_left"], row["pages_per_site"], row["viewports"], score)
    return Visit(parent, parse_url(row["url"]), children.plan.rules, links, is_new)


@dataclasses.dataclass(frozen=True)
class SqliteShelf:
    """Used within one transaction, so no other worker comes between a read and a write."""

    connection: sqlite3.Connection

    def has(self, site: str) -> bool:
        return bool(self._one("SELECT 1 FROM reserves WHERE site = ?", site))

    def read(self, site: str, hosts: list[str], caps: list[str], most: int) -> Stock:
        row = self._one("SELECT stored FROM reserves WHERE site = ?", site)
        stored = msgspec.json.decode(row[0], type=Stored) if row else Stored()
        return Stock(
            stored,
            {host: self._one(_OPEN, host, most)[0] for host in hosts + stored.hosts},
            {cap: _spent(self.connection, cap) for cap in caps + stored.caps},
        )

    def write(self, site: str, before: Stored, after: Stored, picks: list[Pick]) -> bool:
        if after.text:
            values = site, msgspec.json.encode(after)
            self.connection.execute("INSERT OR REPLACE INTO reserves VALUES (?, ?)", values)
        else:
            self.connection.execute("DELETE FROM reserves WHERE site = ?", (site,))
        for pick in picks:
            if parent := self._one("SELECT * FROM entries WHERE id = ?", pick.parent_id):
                _Children(self.connection, parent).offer(pick.link, pick.priority, may_spend=True)
        return bool(after.hosts) and not any(self._one(_OPEN, h, 1)[0] for h in after.hosts)

    def _one(self, query: str, *values: object) -> sqlite3.Row:
        row: sqlite3.Row = self.connection.execute(query, values).fetchone()
        return row


class _Children:
    """Queues links under one parent's plan."""

    def __init__(self, connection: sqlite3.Connection, parent: sqlite3.Row) -> None:
        self._connection, self._parent = connection, parent
        self._profile = CaptureId.parse(parent["id"]).profile
        self.plan = Plan(
            parent["depth"] + parent["steps_left"],
            parent["pages_per_site"],
            tuple(parent["viewports"].split(",")),
            rules=rules_of(connection, parent),
            states=StatePlan.from_text(parent["states"]),
        )

    def offer(self, link: PageUrl, priority: float, may_spend: bool) -> bool:
        """True if it is left out only because it would spend from `pages_per_site`."""
        connection, parent = self._connection, self._parent
        if self._rows_of("redirects", "target", link):
            return False
        known = self._rows_of("entries", "id", link)
        skipped = [row for row in known if row["action"]]
        if isinstance(link, ActionLink) and known:
            if link.action.is_firm:
                connection.executemany(_SET_ACTION, [(link.action.detail, r["id"]) for r in known])
            return False
        if any(row["is_firm"] for row in skipped):
            return False
        if skipped or not known:
            if not (may_spend or isinstance(link, ActionLink)):
                return True
            if not self._spend_from_caps(link):
                return False
        connection.executemany(_CLEAR_ACTION, [(row["id"],) for row in skipped])
        is_trusted = bool(parent["trusts_loopback"]) and link.host == parent["host"]
        own = dataclasses.replace(self.plan, trusts_loopback=is_trusted)
        offer(connection, offers_of(link, own, parent, priority))
        return False

    def _rows_of(self, table: str, column: str, link: PageUrl) -> list[sqlite3.Row]:
        """The link's rows for this profile, at any viewport."""
        query = f"SELECT * FROM {table} WHERE {column} BETWEEN ?1 AND ?1 || '~'"
        found = self._connection.execute(query, (page_hash(link.key),)).fetchall()
        return [row for row in found if CaptureId.parse(row[column]).profile == self._profile]

    def _spend_from_caps(self, link: PageUrl) -> bool:
        """Count a link against all its caps, or against none if one is full."""
        caps = own_caps(link, self.plan.rules)
        if not isinstance(link, ActionLink):
            caps[self.plan.rules.cap_of(link.site)] = self.plan.pages_per_site
        if any(_spent(self._connection, name) >= cap for name, cap in caps.items()):
            return False
        self._connection.executemany(
            "INSERT INTO sites (site, followed) VALUES (?, 1) "
            "ON CONFLICT (site) DO UPDATE SET followed = followed + 1",
            zip(caps),
        )
        return True


def _spent(connection: sqlite3.Connection, cap: str) -> int:
    row = connection.execute("SELECT followed FROM sites WHERE site = ?", (cap,)).fetchone()
    return int(row[0]) if row else 0
