"""A site's links wait in a reserve, so that its cap is spent on different kinds of screen.

Whenever a page of the site ends, its new links join the reserve, and the best are queued, a few at
a time. So a site with a reserve always has an open entry, unless its entries are postponed.
A backend only stores the reserve, and enforces the caps on what is queued.
"""

import base64
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import msgspec

from pagetruth.frontier.base import Entry, Rules
from pagetruth.frontier.budget import Budget, Pick, Visit
from pagetruth.net.urls import parse_url

_SPARE_ENTRIES = 3
"""How many more entries of a host are queued than can be leased at once."""
_MOST_HOSTS = 32

Budgets = dict[str, Budget]
"""By the names of their caps: one for each profile."""


class Stored(msgspec.Struct, frozen=True):
    """A site's reserve, with what a backend needs to know of it."""

    hosts: list[str] = []
    """The hosts whose open entries it waits for."""
    caps: list[str] = []
    text: str = ""


class Stock(NamedTuple):
    stored: Stored
    open: Mapping[str, int]
    """By host, how many entries are waiting or leased, up to `most`."""
    spent: Mapping[str, int]


class Shelf(Protocol):
    """A backend's part."""

    def read(self, site: str, hosts: list[str], caps: list[str], most: int) -> Stock:
        """With the counts for these hosts and caps, and for the stored ones."""

    def write(self, site: str, before: Stored, after: Stored, picks: list[Pick]) -> bool | None:
        """Replace the reserve, or remove it if it has no text, and queue the picks.

        Gives whether it now waits in vain, or None if another worker has changed it first.
        """


@dataclass(frozen=True)
class Reserves:
    """Each method is safe to repeat."""

    shelf: Shelf
    pages_per_host: int

    def after_visit(self, visit: Visit) -> None:
        for site in dict.fromkeys([*(link.site for link in visit.links), visit.page.site]):
            self._after_visit(visit, site)

    def after_postponing(self, entry: Entry) -> None:
        def count(budgets: Budgets, _: Stock) -> None:
            if budget := budgets.get(entry.rules.cap_of(entry.address.site)):
                budget.postponed_in_a_row += 1

        self._revise(entry.address.site, [entry.address.host], [], count)

    def after_forgetting(self, domain: str, hosts: Iterable[str]) -> None:
        def forget(budgets: Budgets, _: Stock) -> None:
            for budget in budgets.values():
                budget.forget(domain)

        for site in {parse_url(f"http://{host}").site for host in [domain, *hosts] if host}:
            self._revise(site, [], [], forget)

    def _after_visit(self, visit: Visit, site: str) -> None:
        cap = visit.rules.cap_of(site)

        def note(budgets: Budgets, stock: Stock) -> None:
            if visit.links and stock.spent[cap] < visit.parent.pages_per_site:
                budgets.setdefault(cap, Budget(Rules(profile=visit.rules.profile)))
            if cap in budgets:
                budgets[cap].note(visit, site, stock.spent[cap])

        hosts = dict.fromkeys(page.host for page in [visit.page, *visit.links] if page.site == site)
        self._revise(site, list(hosts)[:_MOST_HOSTS], [cap], note)

    def _revise(
        self,
        site: str,
        hosts: list[str],
        caps: list[str],
        edit: Callable[[Budgets, Stock], None] | None,
    ) -> None:
        window = self.pages_per_host + _SPARE_ENTRIES
        while True:
            stock = self.shelf.read(site, hosts, caps, 2 * window)
            budgets = _decode(stock.stored.text)
            if edit:
                edit(budgets, stock)
            if not budgets:
                return
            picks = [
                pick
                for cap, budget in budgets.items()
                for pick in budget.spend(stock.spent[cap], stock.open, window)
            ]
            after = _to_store(budgets, stock, picks, window)
            waits_in_vain = self.shelf.write(site, stock.stored, after, picks)
            if waits_in_vain is False:
                return
            if waits_in_vain:  # the picks were refused, or the open entries have ended since
                edit = None


def _to_store(budgets: Budgets, stock: Stock, picks: list[Pick], window: int) -> Stored:
    picked = [pick.link.host for pick in picks]
    busy = list(dict.fromkeys(picked + [host for host in stock.open if stock.open[host]]))
    kept = {
        cap: budget
        for cap, budget in budgets.items()
        if budget.held or (busy and stock.spent[cap] < budget.largest_cap)
    }
    if not kept:
        return Stored()
    is_stalled = all(budget.is_stalled(window) for budget in kept.values())
    packed = zlib.compress(msgspec.msgpack.encode(kept), 1)
    return Stored(
        [] if is_stalled else busy[:_MOST_HOSTS], list(kept), base64.b64encode(packed).decode()
    )


def _decode(text: str) -> Budgets:
    if not text:
        return {}
    return msgspec.msgpack.decode(zlib.decompress(base64.b64decode(text)), type=Budgets)
