"""Capturing screens while scrolling the page and its scrollable boxes."""

import math
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import partial

import msgspec

from pagetruth.browser.session.session import Session
from pagetruth.browser.states.graph import StateGraph
from pagetruth.browser.states.screens import Thumbnail, adds_nothing
from pagetruth.browser.states.targets import Scroller, Targets
from pagetruth.browser.states.tracker import ScreenTracker
from pagetruth.records.labels import Flag
from pagetruth.records.states import Action

Attempt = Callable[[Callable[[], Awaitable[bool]]], Awaitable[bool]]
"""Runs one step under a time limit. Returns its result, or False if it failed."""

_MAX_SCROLLERS = 3
_INNER_TIME, _WHEEL_TIME = 750, 2000
_LEAST_LAST_STEP = 0.1
_DROPPED_IN_A_ROW = 4


class _Extent(msgspec.Struct):
    """In CSS pixels."""

    end: float
    step: float
    screen: float
    pinned: list[float]


@dataclass
class PageScroller:
    session: Session
    tracker: ScreenTracker
    graph: StateGraph
    attempt: Attempt
    _has_moved = False

    async def run(self, most: int, of_page: Targets) -> None:
        graph = self.graph
        extent = msgspec.convert(await self.session.top.call("measureScroll"), _Extent)
        full = len(graph.kept) + most
        scrollers = sorted(of_page.scrollers, key=lambda s: (not s.goes_down, -s.area))
        scrollers = scrollers[:_MAX_SCROLLERS]
        inner_share = min(most // 2, sum(4 if s.goes_down else 1 for s in scrollers))
        wanted = [opener.point[1] / graph.scale for opener in of_page.openers if opener.odds]
        is_virtual = Flag.VIRTUAL_LIST in self.session.page.flags
        for top in _stops(extent, max(1, most - inner_share), wanted, is_virtual):
            await self.attempt(partial(self._page_at, top))
        for n, scroller in enumerate(scrollers):
            # The first, which is the largest, leaves two screens for each of the others.
            await self._go_through(scroller, full - 2 * len(scrollers[n + 1 :]) * (most > 8))
        if not (self._has_moved or scrollers):
            while len(graph.kept) < full and await self.attempt(self._turn_wheel):
                pass

    async def _page_at(self, top: float) -> bool:
        has_moved = await self.graph.scroll_page(top)
        self._has_moved |= has_moved
        return (has_moved or not top) and await self._keep(is_first=not top)

    async def _go_through(self, scroller: Scroller, full: int) -> None:
        graph, dropped, is_moving = self.graph, 0, True

        async def start() -> bool:
            screen = await graph.reach(scroller, may_capture=True)
            # A closed menu may lie over the page and let the wheel through.
            target = screen and screen.targets.find(scroller.node)
            if not (screen and target and await self.tracker.is_at(target) and graph.keep(screen)):
                return False
            graph.start_from(screen)
            return True

        async def step(count: int) -> bool:
            nonlocal is_moving
            is_moving = await self._scroll_inside(scroller, count)
            return is_moving and count > 0 and await self._keep()

        if len(graph.kept) + 1 >= full or not await self.attempt(start):
            return
        while is_moving and len(graph.kept) < full and dropped < _DROPPED_IN_A_ROW:
            dropped = 0 if await self.attempt(partial(step, 1)) else dropped + 1
        await self.attempt(partial(step, 0))

    async def _scroll_inside(self, scroller: Scroller, steps: int) -> bool:
        session, graph, node = self.session, self.graph, scroller.node
        went = await session.ask(node.frame, "scrollInside", node.number, scroller.goes_down, steps)
        if not went:
            return False
        await session.settle(_INNER_TIME, node.frame)
        screens = filter(None, [graph.origin, *reversed(graph.kept)])
        places = (screen.targets.find(node) for screen in screens)
        point, distance = next(filter(None, places), scroller).point, round(went * graph.scale)
        delta = (0, distance) if scroller.goes_down else (distance, 0)
        graph.note(Action("scroll", point, delta=delta), node)
        return True

    async def _turn_wheel(self) -> bool:
        """Some pages move only for the wheel, or show their next slide."""
        session, graph = self.session, self.graph
        distance, start = session.tab.viewport.height, await session.scrolled()
        await session.top.call("turnWheel", distance)
        await session.settle(_WHEEL_TIME)
        moved = await session.scrolled() - start
        delta = 0, round((moved or distance) * graph.scale)
        graph.note(Action("scroll", graph.middle, delta=delta), turns_slide=not moved)
        return not await graph.locate() and await self._keep()

    async def _keep(self, is_first: bool = False) -> bool:
        graph = self.graph

        def is_wanted(thumbnail: Thumbnail) -> bool:
            is_blank = graph.kept and adds_nothing(thumbnail, graph.kept[-1].thumbnail)
            return graph.is_new(thumbnail) and (is_first or not is_blank)

        if not (screen := await self.tracker.capture(is_wanted)):
            return False
        graph.place(screen)
        if is_kept := graph.keep(screen):
            graph.start_from(screen)
        return is_kept


def _stops(extent: _Extent, most: int, wanted: list[float], is_virtual: bool) -> list[float]:
    """Up to `most` scroll positions: first what the full-page capture lacks, then evenly spread."""
    count = math.ceil(extent.end / extent.step - _LEAST_LAST_STEP)
    stops = [min(extent.end, n * extent.step) for n in range(min(count, 100_000) + 1)]
    stops[-1] = extent.end if count > 0 else 0
    if len(stops) <= most or is_virtual:
        return stops[:most]
    pinned = [s for s in stops if any(-extent.step < at - s <= extent.step for at in extent.pinned)]
    # A screen with a control on it also serves as what comes before that control's state.
    acted_on = [stops[min(len(stops) - 1, int(y // extent.step))] for y in wanted]
    ranked = dict.fromkeys([0, *pinned, *list(dict.fromkeys(acted_on))[: most // 3]])
    ranked |= dict.fromkeys(_spread(stops, most))
    return sorted(list(ranked)[:most])


def _spread(stops: list[float], most: int) -> Iterator[float]:
    """The end first, so that the footer is among them."""
    yield stops[-1]
    yield from (stops[round(n * (len(stops) - 1) / most)] for n in range(1, most))
    yield from stops
