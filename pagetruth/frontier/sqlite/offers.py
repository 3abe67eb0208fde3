"""Inserting seeds and links into the SQLite frontier, or merging them with known entries."""

import sqlite3
from collections.abc import Iterable, Iterator

from pagetruth.frontier.base import LISTED_PRIORITY, Plan, Rules, columns_text
from pagetruth.net.urls import PageUrl
from pagetruth.net.urls.action_links import ActionLink
from pagetruth.records.ids import CaptureId

# A known page keeps the larger depth and cap. If it was finished and more of its links can now
# be followed, it is requeued. Its capture is then reused, not repeated. Only listing it
# raises its priority: further links to it would put it ahead of new templates.
_HAS_NEW_RULES = "(excluded.steps_left >= max(steps_left, 1) AND excluded.rules IS NOT rules)"
_HAS_NEW_COLUMNS = """(excluded.columns IS NOT NULL AND excluded.columns IS NOT columns
    AND (excluded.depth = 0 OR columns IS NULL AND depth > 0))"""
_HAS_NEW_STATES = """(excluded.states IS NOT NULL AND excluded.states IS NOT states
    AND (excluded.depth = 0 OR depth > 0))"""
_IS_LISTED_NOW = "(excluded.depth = 0 AND (action != '' OR result = 'action_link'))"
_REACHES_FURTHER = f"""(
    excluded.steps_left > steps_left OR {_HAS_NEW_RULES}
    OR (excluded.steps_left > 0 AND excluded.pages_per_site > pages_per_site))"""
OFFERED = """id, url, scheme_guessed, host, site, viewport, depth, parent, seed, priority,
    steps_left, pages_per_site, viewports, trusts_loopback, rules, columns, states,
    action, is_firm"""
_OFFER = f"""
    INSERT INTO entries ({OFFERED}) SELECT * FROM offers WHERE true
    ON CONFLICT (id) DO UPDATE SET
        state = iif(
            state = 'done' AND (has_links AND {_REACHES_FURTHER} OR {_HAS_NEW_STATES}
                OR {_IS_LISTED_NOW} AND result = 'action_link'),
            'waiting', state),
        action = iif(excluded.depth = 0, NULL, action),
        states = iif({_HAS_NEW_STATES}, excluded.states, states),
        parent = iif(excluded.depth < depth, excluded.parent, parent),
        depth = min(depth, excluded.depth),
        priority = iif(excluded.depth = 0, max(priority, excluded.priority), priority),
        steps_left = max(steps_left, excluded.steps_left),
        pages_per_site = iif(
            excluded.steps_left > steps_left,
            excluded.pages_per_site, max(pages_per_site, excluded.pages_per_site)),
        viewports = iif(excluded.steps_left > 0, excluded.viewports, viewports),
        trusts_loopback = max(trusts_loopback, excluded.trusts_loopback),
        rules = iif({_HAS_NEW_RULES}, excluded.rules, rules),
        columns = iif({_HAS_NEW_COLUMNS}, excluded.columns, columns)
    WHERE {_REACHES_FURTHER} OR {_HAS_NEW_COLUMNS} OR excluded.trusts_loopback > trusts_loopback
        OR {_IS_LISTED_NOW} OR {_HAS_NEW_STATES}
        OR (state = 'waiting' AND excluded.depth = 0 AND excluded.priority > priority)"""


def offer(connection: sqlite3.Connection, offers: Iterable[tuple[object, ...]]) -> None:
    # Staged in a table: one statement for all rows takes half the time of one per row.
    connection.executemany(f"INSERT INTO offers VALUES ({', '.join('?' * 19)})", offers)
    connection.execute(_OFFER)
    connection.execute("DELETE FROM offers")


def offers_of(
    address: PageUrl,
    plan: Plan,
    parent: sqlite3.Row | None = None,
    priority: float = LISTED_PRIORITY,
) -> Iterator[tuple[object, ...]]:
    depth = parent["depth"] + 1 if parent else 0
    source = (
        (parent["url"], parent["seed"] or CaptureId.parse(parent["id"]).hash)
        if parent
        else (None, None)
    )
    where = (address.url, address.scheme_guessed, address.host, address.site)
    reach = (plan.max_depth - depth, plan.pages_per_site, ",".join(plan.viewports))
    carried = (plan.rules.key, parent["columns"] if parent else columns_text(address))
    action = address.action if isinstance(address, ActionLink) else ("" if parent else None, False)
    for own in plan.ids_of(address):
        yield (
            own.page,
            *where,
            own.viewport,
            depth,
            *source,
            priority,
            *reach,
            plan.trusts_loopback,
            *carried,
            plan.states and plan.states.text,
            *action,
        )


def rules_of(connection: sqlite3.Connection, entry: sqlite3.Row) -> Rules:
    if not entry["rules"]:
        return Rules()
    found = connection.execute("SELECT text FROM rules WHERE key = ?", (entry["rules"],))
    return Rules.from_text(found.fetchone()[0])
