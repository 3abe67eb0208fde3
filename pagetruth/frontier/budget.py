"""How one site's `pages_per_site` is spent: the links held for it, and when each is queued."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from pagetruth.frontier.base import Rules
from pagetruth.frontier.variety import Option, Taken
from pagetruth.net.urls import PageUrl, is_within
from pagetruth.net.urls.action_links import ActionLink
from pagetruth.net.urls.link_clues import clues_of
from pagetruth.net.urls.templates import Clues, Template, group
from pagetruth.net.urls.traps import LINKS_PER_PATTERN, endless_pattern
from pagetruth.records.ids import CaptureId, page_hash

MOST_HELD = 200
KEPT_BACK = 100
"""Of a larger cap, only this much is saved for new templates. Until then, no link is dropped."""
_MOST_TAKEN = 200
_MOST_WORDS = 300
_BACKLOG_PRIORITY = 0.001


class Parent(msgspec.Struct, frozen=True, array_like=True):
    """What ranks a page's links. The rest of their plan is read from its entry."""

    id: str
    steps_left: int
    pages_per_site: int
    viewports: str
    score: float


class Visit(NamedTuple):
    """A page that has ended, and its links that are in scope."""

    parent: Parent
    page: PageUrl
    rules: Rules
    links: Sequence[PageUrl]
    is_new: Sequence[bool]
    """For each link, whether queuing it would spend from the cap."""


class Pick(NamedTuple):
    """A link to queue as its parent's child, if its caps allow."""

    parent_id: str
    link: PageUrl
    rules: Rules
    priority: float


class _Held(msgspec.Struct, array_like=True):
    page: PageUrl
    parents: list[Parent]
    """The best one for each plan that leads here, with the largest cap first."""
    seen: int = 0

    def add(self, new: Parent) -> None:
        self.seen += 1
        plans = dict[tuple[int, str], Parent]()
        for parent in sorted([*self.parents, new], key=lambda p: (-p.steps_left, -p.score)):
            plans.setdefault((-parent.pages_per_site, parent.viewports), parent)
        self.parents = [plans[plan] for plan in sorted(plans)]

    def option(self, template: Template, routes: set[str]) -> Option:
        best, is_in_menu = self.parents[0], template.path[-1] in routes
        return Option(self.page, template, best.score, best.steps_left > 1, is_in_menu, self.seen)


class Budget(msgspec.Struct, omit_defaults=True):
    """For one site and profile."""

    rules: Rules
    held: list[_Held] = []
    taken: list[tuple[PageUrl, int]] = []
    """Pages that have an entry, each with the number of its template that it stands for."""
    clues: Clues = msgspec.field(default_factory=Clues)
    quiet: list[str] = []
    """The open entries that are not expected to show new templates."""
    has_news: bool = False
    """Links have come since they were last ranked."""
    largest_cap: int = 0
    postponed_in_a_row: int = 0

    def note(self, visit: Visit, site: str, spent: int) -> None:
        """Hold the page's new links, and learn from the others."""
        self.postponed_in_a_row, self.has_news = 0, bool(visit.links)
        self.largest_cap = max(self.largest_cap, visit.parent.pages_per_site)
        own = CaptureId.parse(visit.parent.id)
        self.quiet = [name for name in self.quiet if name != _name(own.hash, own.viewport)]
        held = {
            _key(link.page): link
            for link in self.held
            if link.parents[0].id != visit.parent.id or visit.rules.scope.holds(link.page)
        }
        known = [visit.page] if visit.links and visit.page.site == site else []
        for link, is_new in zip(visit.links, visit.is_new, strict=True):
            if link.site != site:
                continue
            if isinstance(link, ActionLink):
                if link.action.is_firm:
                    held.pop(_key(link), None)
            elif not is_new:
                held.pop(_key(link), None)
                known.append(link)
            elif spent < visit.parent.pages_per_site:
                held.setdefault(_key(link), _Held(PageUrl(*link), [])).add(visit.parent)
        self.held = _without_traps(list(held.values()))
        taken = {_key(page) for page, _ in self.taken}
        fresh = {_key(page): PageUrl(*page) for page in known if _key(page) not in taken}
        self.taken += [(page, 1) for page in fresh.values()]
        if spent < visit.parent.pages_per_site:
            self._learn(clues_of(visit.links))

    def forget(self, domain: str) -> None:
        self.held = [link for link in self.held if not is_within(link.page.hostname, domain)]
        self.taken = [pair for pair in self.taken if not is_within(pair[0].hostname, domain)]

    def spend(self, spent: int, open_by_host: Mapping[str, int], window: int) -> list[Pick]:
        """Take out the links that are due. A host gets up to `window` open entries."""
        self.held = [link for link in self.held if spent < link.parents[0].pages_per_site]
        busy = Counter(open_by_host)
        self.quiet = self.quiet if busy.total() else []
        if not self.has_news and all(busy[link.page.host] >= window for link in self.held):
            return []
        self.has_news = False
        taken, options = self._grouped()
        order = taken.best_first(options)
        picks, kept, is_due = list[Pick](), list[int](), not self.is_stalled(window)
        for done, (place, earlier) in enumerate(order):
            link, leads_on = self.held[place], options[place].leads_on
            room = link.parents[0].pages_per_site - spent
            has_tab, has_plenty = busy[link.page.host] < window, room > KEPT_BACK
            awaits_news = busy.total() > len(self.quiet)
            is_next = has_tab and (has_plenty or not (earlier and awaits_news))
            is_surplus = has_plenty and (not earlier or len(options) - done > MOST_HELD)
            is_due = is_due and (is_next or is_surplus)
            if room > 0 and (is_due or is_surplus):
                share = 1 if has_tab or not earlier else _BACKLOG_PRIORITY
                picks += [Pick(p.id, link.page, self.rules, p.score * share) for p in link.parents]
                spent += 1
                viewports = link.parents[0].viewports.split(",")
                busy[link.page.host] += len(viewports)
                self.taken.append((link.page, 1))
                if has_tab and (earlier or not leads_on):
                    self.quiet += [_name(page_hash(_key(link.page)), v) for v in viewports]
            elif len(kept) < MOST_HELD:
                kept.append(place)
        self.held = [self.held[place] for place in sorted(kept)]
        return picks

    def is_stalled(self, window: int) -> bool:
        """Whether its pages only get set aside, as when a login is lost. The rest can wait."""
        return self.postponed_in_a_row >= window

    def _grouped(self) -> tuple[Taken, list[Option]]:
        pages = [*(page for page, _ in self.taken), *(link.page for link in self.held)]
        templates, taken = group(pages, self.clues), Taken()
        for (page, count), template in zip(self.taken, templates, strict=False):
            taken.add(page, template, count)
        held = zip(self.held, templates[len(self.taken) :], strict=True)
        self._merge_oldest(templates[: len(self.taken)])
        routes = set(self.clues.routes)
        return taken, [link.option(template, routes) for link, template in held]

    def _merge_oldest(self, templates: list[Template]) -> None:
        """Keeps `taken` small, by counting old pages with the newest of their template."""
        newest = {template: place for place, template in enumerate(templates)}
        counts = {place: count for place, (_, count) in enumerate(self.taken)}
        for place, template in enumerate(templates):
            if len(counts) > _MOST_TAKEN and newest[template] != place:
                counts[newest[template]] += counts.pop(place)
        self.taken = [(self.taken[place][0], n) for place, n in counts.items()][-_MOST_TAKEN:]

    def _learn(self, new: Clues) -> None:
        self.clues.update(new)
        names = list(self.clues.names.items())
        self.clues = Clues(dict(names[-_MOST_WORDS:]), self.clues.routes[-_MOST_WORDS:])


@functools.lru_cache(maxsize=8192)
def _key(page: PageUrl) -> str:
    return page.key


def _name(page: str, viewport: str) -> str:
    return page[:8] + viewport


def _without_traps(links: list[_Held]) -> list[_Held]:
    """A calendar must not crowd out the links that its cap would leave room for."""
    counts, kept = Counter[str | None](), []
    for link in links:
        counts[pattern := endless_pattern(link.page)] += 1
        if not pattern or counts[pattern] <= LINKS_PER_PATTERN:
            kept.append(link)
    return kept
