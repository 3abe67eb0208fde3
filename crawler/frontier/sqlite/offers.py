"""How listed URLs and a page's links become entries of the SQLite frontier."""

import dataclasses
import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from crawler.frontier.base import LISTED_PRIORITY, Plan, page_id
from crawler.traps import LINKS_PER_PATTERN, endless_pattern
from crawler.urls import Address

# A known page keeps the furthest reach it has been offered, and if it was finished with links
# that this reach could now follow, it waits again. Its capture is then reused, not repeated.
_REACHES_FURTHER = """(
    excluded.steps_left > steps_left
    OR (excluded.steps_left > 0 AND excluded.pages_per_site > pages_per_site))"""
OFFERED = """id, url, scheme_guessed, host, site, viewport, depth, parent, seed, priority,
    steps_left, pages_per_site, viewports, trusts_loopback"""
_OFFER = f"""
    INSERT INTO entries ({OFFERED}) SELECT * FROM offers WHERE true
    ON CONFLICT (id) DO UPDATE SET
        state = iif(state = 'done' AND has_links AND {_REACHES_FURTHER}, 'waiting', state),
        parent = iif(excluded.depth < depth, excluded.parent, parent),
        depth = min(depth, excluded.depth),
        priority = max(priority, excluded.priority),
        steps_left = max(steps_left, excluded.steps_left),
        pages_per_site = iif(
            excluded.steps_left > steps_left,
            excluded.pages_per_site, max(pages_per_site, excluded.pages_per_site)),
        viewports = iif(excluded.steps_left > 0, excluded.viewports, viewports),
        trusts_loopback = max(trusts_loopback, excluded.trusts_loopback)
    WHERE {_REACHES_FURTHER} OR excluded.trusts_loopback > trusts_loopback
        OR (state = 'waiting' AND excluded.priority > priority)"""


def offer(connection: sqlite3.Connection, offers: Iterable[tuple[object, ...]]) -> None:
    # Through a table, because one statement for all rows takes half the time of one for each.
    connection.executemany(f"INSERT INTO offers VALUES ({', '.join('?' * 14)})", offers)
    connection.execute(_OFFER)
    connection.execute("DELETE FROM offers")


def offers_of(
    address: Address,
    plan: Plan,
    parent: sqlite3.Row | None = None,
    priority: float = LISTED_PRIORITY,
) -> Iterator[tuple[object, ...]]:
    depth = parent["depth"] + 1 if parent else 0
    source = (
        (parent["url"], parent["seed"] or parent["id"].partition("-")[0])
        if parent
        else (None, None)
    )
    where = (address.url, address.scheme_guessed, address.host, address.site)
    reach = (plan.max_depth - depth, plan.pages_per_site, ",".join(plan.viewports))
    for viewport in plan.viewports:
        yield (
            page_id(address.key, viewport),
            *where,
            viewport,
            depth,
            *source,
            priority,
            *reach,
            plan.trusts_loopback,
        )


def follow_links(
    connection: sqlite3.Connection,
    parent: sqlite3.Row,
    links: Sequence[Address],
    score: float,
) -> None:
    plan = Plan(
        parent["depth"] + parent["steps_left"],
        parent["pages_per_site"],
        tuple(parent["viewports"].split(",")),
    )
    for link in links if parent["steps_left"] > 0 else ():
        # Ids start with the page's hash and a hyphen, so this range holds all its viewports.
        any_viewport = page_id(link.key, "")
        span = (any_viewport, any_viewport + "~")
        if connection.execute(
            "SELECT 1 FROM redirects WHERE target BETWEEN ? AND ?", span
        ).fetchone():
            continue
        known = connection.execute(
            "SELECT 1 FROM entries WHERE id BETWEEN ? AND ?", span
        ).fetchone()
        pattern = endless_pattern(link)
        if known or (
            (not pattern or _spend_from_cap(connection, pattern, LINKS_PER_PATTERN))
            and _spend_from_cap(connection, link.site, plan.pages_per_site)
        ):
            is_trusted = bool(parent["trusts_loopback"]) and link.host == parent["host"]
            own = dataclasses.replace(plan, trusts_loopback=is_trusted)
            offer(connection, offers_of(link, own, parent, score))


def _spend_from_cap(connection: sqlite3.Connection, site: str, cap: int) -> bool:
    connection.execute("INSERT OR IGNORE INTO sites (site) VALUES (?)", (site,))
    return bool(
        connection.execute(
            "UPDATE sites SET followed = followed + 1 WHERE site = ? AND followed < ?", (site, cap)
        ).rowcount
    )
