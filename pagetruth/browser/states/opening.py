"""Hovering over controls and pressing them, and closing again what they open."""

import logging
from collections import Counter
from functools import partial

from pagetruth.browser.session.gate import NetworkGate
from pagetruth.browser.session.input import Point
from pagetruth.browser.session.session import Session
from pagetruth.browser.states.claims import MOST_OF_A_KIND, Claims
from pagetruth.browser.states.graph import StateGraph
from pagetruth.browser.states.looks import look_of, tooltip_look
from pagetruth.browser.states.screens import Screen
from pagetruth.browser.states.scrolling import Attempt
from pagetruth.browser.states.targets import Node, Opener, Targets
from pagetruth.browser.states.tracker import ScreenTracker
from pagetruth.browser.states.widgets import awaits_content, is_only_tip, overhang, widget_of
from pagetruth.records.states import Action, StateKind, Widget

logger = logging.getLogger("pagetruth.states")

_HOVER_TIME, _PRESS_TIME, _CLOSING_TIME = 1000, 1000, 750
_MAX_MISSES = 14
_MAX_SPARE_SCREENS = 3
_SMALL_LAYER = 0.1
"""As a share of the screen."""
_ROOM_ABOVE, _ROOM_BELOW = 100, 16
"""In CSS pixels, for a sticky header above a control and a margin below its menu."""
_IN_FLOW = {Widget.TAB, Widget.ACCORDION}
_WITH_PARTS = {Widget.DIALOG, Widget.DRAWER}


class PageChangedError(Exception):
    """An action replaced the page's content with another page's."""


class WidgetOpener:
    def __init__(
        self,
        session: Session,
        tracker: ScreenTracker,
        graph: StateGraph,
        gate: NetworkGate,
        claims: Claims,
        kinds: set[StateKind],
    ) -> None:
        self._session = session
        self._tracker = tracker
        self._graph = graph
        self._gate = gate
        self._claims = claims
        self._input = session.input
        self._may_press = StateKind.OPEN in kinds
        self._may_hover = StateKind.HOVER in kinds and not self._input.is_touch
        self._tried: set[Node] = set()
        self._shown, self._missed = Counter[str](), Counter[str]()
        """Counts by guessed widget and by opener group."""
        self._misses = 0
        self._asking: set[str] = set()
        """The groups whose scripts have asked the server for what they show."""
        self._repeats = Counter[str]()
        """By group, how many controls showed what the site has enough of."""
        self._opened: Screen | None = None
        """What the last action showed, even if it was not kept."""
        self._lift: float | None = None
        """How far to scroll for the widget to fit the screen. None if it is kept as it is."""

    def states_expected(self, of_page: Targets) -> int:
        likely = [o for o in self._untried(of_page.openers) if o.odds]
        layers = {o.press_kind for o in likely if self._opens_layer(o)}
        groups = Counter(o.group for o in likely if o.press_kind not in layers)
        others = sum(min(2, size) for size in groups.values())
        return len(layers) + others + min(2, len(of_page.openers))

    async def run(self, of_page: Targets, attempt: Attempt) -> None:
        graph = self._graph
        likely = (o for o in self._untried(of_page.openers) if o.odds and not o.has_only_tip)
        reserved = min(graph.room // 2, len({o.group for o in likely if not o.is_declared}))
        while graph.room and self._misses < _MAX_MISSES:
            self._claims.recount()
            plain = (o for s in graph.screens if not s.widget for o in s.targets.openers)
            openers = [*of_page.openers, *plain]
            if not (opener := self._best(openers)):
                return
            # The first control that is not declared ends the requests of scripts, so it waits.
            if self._gate.serves_scripts and not opener.is_declared and graph.room > reserved:
                opener = self._best([o for o in openers if self._may_need_server(o)]) or opener
            await attempt(partial(self._explore, opener))

    def _may_need_server(self, opener: Opener) -> bool:
        missed = self._missed[opener.group]
        is_first = not (self._shown[opener.group] or missed)
        is_likely = is_first or (self._opens_layer(opener) and missed < 2)
        is_asking = opener.group in self._asking and missed < 2
        return opener.is_declared and (is_asking or (is_likely and self._misses < _MAX_MISSES / 2))

    def _opens_layer(self, opener: Opener) -> bool:
        """Whether it says that it opens a menu, a select, a dialog or the like."""
        return opener.odds > 1 and opener.guess not in _IN_FLOW and self._wants_press(opener)

    def _wants_hover(self, opener: Opener) -> bool:
        return (
            opener.hovers
            and self._may_hover
            and self._claims.is_free(opener.hover_kind, _most(opener))
            and not (opener.has_only_tip and self._claims.is_full(tooltip_look(opener.face)))
        )

    def _wants_press(self, opener: Opener) -> bool:
        may_press = opener.presses and self._may_press
        return may_press and self._claims.is_free(opener.press_kind, _most(opener))

    def _untried(self, openers: list[Opener]) -> list[Opener]:
        return [
            opener
            for opener in openers
            if opener.node not in self._tried
            and self._repeats[opener.group] < 2
            and (self._wants_hover(opener) or self._wants_press(opener))
        ]

    def _best(self, openers: list[Opener]) -> Opener | None:
        """What the site lacks first, one of each widget before a second, and the likely first."""

        def rank(opener: Opener) -> float:
            repeats = self._shown[opener.group] + self._shown[opener.guess] / 2
            if self._opens_layer(opener):  # each of a row of filters is a menu of its own
                repeats = min(repeats, 1)
            kind = opener.press_kind if self._wants_press(opener) else opener.hover_kind
            is_known = self._claims.times_tried(kind) > 0
            doubt = (3, 1.2 if opener.has_only_tip else 0.4, 0)[opener.odds]
            doubt += 0.2 * (opener.guess in _IN_FLOW)  # it stays open, and moves what is below it
            return repeats + self._missed[opener.group] + doubt + 2 * is_known

        return min(self._untried(openers), key=rank, default=None)

    async def _explore(self, opener: Opener) -> bool:
        graph = self._graph
        self._tried.add(opener.node)
        may_capture = graph.room > 1 and graph.spares < _MAX_SPARE_SCREENS + opener.odds
        before = await graph.reach(opener, may_capture, self._opens_layer(opener))
        if not before or graph.room < (1 if before in graph.kept else 2):
            logger.debug("Out of reach: %r", opener.name[:40])
            return False
        self._lift = 0 if graph.room > 1 else None
        after = await self._try(opener, before)
        if not self._lift:
            return after is not None
        top, self._lift = before.scroll + self._lift, None
        await graph.locate()
        await graph.scroll_page(top)
        lifted = await graph.locate() or await graph.capture_spare()
        if not lifted or graph.room < (1 if lifted in graph.kept else 2):
            return False
        return await self._try(opener, lifted) is not None

    async def _try(self, opener: Opener, before: Screen) -> Screen | None:
        if not before.is_watched:
            before.is_watched = True
            await self._session.ask_each(before.frames, "noteRestless")
        self._misses += 1
        self._missed[opener.group] += 1
        asked, self._opened = self._gate.script_requests, None
        after = await self._act(opener, before)
        opened = self._opened
        if self._gate.script_requests > asked:
            self._asking.add(opener.group)
        logger.debug("%r may open a %s: %s", opener.name[:40], opener.guess, after and after.widget)
        if after or self._lift:
            self._misses -= 1
            self._missed[opener.group] -= 1
        if after and after is opened:
            await self._go_deeper(before, after)
        await self._close(opener, before, opened)
        return after

    async def _go_deeper(self, before: Screen, after: Screen) -> None:
        """Open one nested control, such as a drawer's submenu or a dialog's tab."""
        new = [o for o in after.targets.openers if o.odds and not before.targets.find(o.node)]
        if after.widget in _WITH_PARTS and self._graph.room and (inner := self._best(new)):
            self._tried.add(inner.node)
            self._lift = None
            await self._act(inner, after)

    async def _act(self, opener: Opener, before: Screen) -> Screen | None:
        session, hovered = self._session, None
        target = before.targets.find(opener.node)
        if not target or not await self._tracker.is_at(target):
            return None
        if not opener.is_declared:
            self._gate.stop_scripts()
        point, self._gate.refused = _in_css(target.point, before), 0
        if not self._input.is_touch:
            await self._input.move_to(point)
        if self._wants_hover(opener):
            await session.settle(_HOVER_TIME, opener.frame)
            shown = await self._capture(StateKind.HOVER, opener, before)
            hovered = await self._keep(Action("hover", target.point), opener, before, shown)
            if shown and shown.widget is not Widget.TOOLTIP:
                for _ in range(0 if self._lift else _most(opener)):
                    self._claims.note_nothing(opener.press_kind)  # a press would show no more
                return hovered
        if not (self._wants_press(opener) and self._graph.room):
            return hovered
        if not await self._tracker.is_at(target):  # the pointer alone may have moved things
            return hovered
        action = await self._press(target.point, before, opener.node)
        await session.settle(_PRESS_TIME, opener.frame)
        if any(await session.ask_each(before.frames, "triedToLeave")):
            self._graph.drop_last_step()  # for a visitor it would lead to another page
            self._claims.note_nothing(opener.press_kind)
            await self._stay(opener, before)
            return hovered
        await session.top.call("finishScrolling")
        shown = await self._capture(StateKind.OPEN, opener, hovered or before)
        return await self._keep(action, opener, hovered or before, shown) or hovered

    async def _capture(self, kind: StateKind, opener: Opener, before: Screen) -> Screen | None:
        """The screen, if the action has opened a widget on it."""
        is_hover, after = kind is StateKind.HOVER, None
        if await self._tracker.has_news(before, opener.node, is_hover):
            after = await self._tracker.capture(self._graph.is_new)
        if after:
            after.kind, after.refused_requests = kind, self._gate.refused
            after.widget = widget_of(opener, before, after)
            if after.refused_requests and awaits_content(before, after):
                return None
            # The pointer brought the tooltip, and the click at most rewrote it.
            if is_hover or self._input.is_touch or not is_only_tip(opener, before, after):
                self._opened = after
                return after
        if not self._gate.refused:  # or it may work on a page where it is tried earlier
            self._claims.note_nothing(opener.hover_kind if is_hover else opener.press_kind)
        return None

    async def _keep(
        self, action: Action, opener: Opener, before: Screen, after: Screen | None
    ) -> Screen | None:
        graph = self._graph
        if not (after and graph.link(before, action, opener.node, after)):
            return None
        look = look_of(opener, before, after)
        if look and not self._claims.is_full(look) and await self._plan_lift(opener, before, after):
            return None
        kind = opener.hover_kind if after.kind is StateKind.HOVER else opener.press_kind
        if not await self._claims.take(kind, look, _most(opener)):
            self._repeats[opener.group] += after.widget is not Widget.TOOLTIP
            return None
        graph.keep(before, after)
        graph.start_from(after)
        self._shown.update([opener.group, opener.guess])
        return after

    async def _plan_lift(self, opener: Opener, before: Screen, after: Screen) -> bool:
        """Whether the screen's edge cuts the widget, and scrolling the page first would help."""
        target, cut = before.targets.find(opener.node), overhang(before, after)
        if self._lift is None or self._graph.room < 2 or not (target and cut):
            return False
        if after.widget is Widget.TOOLTIP:
            return False
        below = await self._session.ask(opener.frame, "roomToLift", opener.number, before.serial)
        lift = min(cut + _ROOM_BELOW, target.point[1] / before.scale - _ROOM_ABOVE, below or 0)
        self._lift = round(lift) if lift > _ROOM_BELOW else 0
        return bool(self._lift)

    async def _close(self, opener: Opener, before: Screen, after: Screen | None) -> None:
        """Close what the opener showed. Tabs and accordions stay as they are."""
        if after not in self._graph.kept:  # the press may have moved the page
            await self._graph.scroll_page(before.scroll)
        if await self._is_closed(opener, before, after):
            if after:
                self._graph.step_back(after)
        elif not (after and after.widget in _IN_FLOW):
            with self._gate.pausing_scripts():  # a cross or Escape may dismiss a thing for good
                await self._dismiss(opener, before, after)
                if self._gate.serves_scripts:
                    await self._session.ask_each(before.frames, "dropTimers")

    async def _dismiss(self, opener: Opener, before: Screen, after: Screen | None) -> None:
        """Try a close button, the opener, Escape and a click outside. Failing those, hide it."""
        session, graph = self._session, self._graph
        is_closed = partial(self._is_closed, opener, before, after)
        last = (graph.kept[-1] if after in graph.kept else after) or before
        closers = [c for c in last.targets.closers if c.node not in before.nodes][:1]
        again = before.targets.find(opener.node) if after and after.kind is StateKind.OPEN else None
        for target in filter(None, [*closers, again]):
            if self._may_press and await self._tracker.is_at(target):
                await self._press(target.point, last, target.node)
                if await is_closed():
                    return
        graph.note(Action("escape"))
        await self._input.press("Escape")
        if await is_closed():
            return
        if self._may_press and (spot := await session.top.call("emptySpot")):
            await self._press((round(spot[0] * last.scale), round(spot[1] * last.scale)), last)
            if await is_closed():
                return
        # If nothing was seen to open, a small layer is the page's own, such as a ticker's line.
        least = 0 if after else _SMALL_LAYER
        if any(await session.ask_each(before.frames, "hideNewLayers", before.serial, least)):
            graph.mark_unreachable()
            lost = await session.ask_each(before.frames, "hasLostMuch", before.serial)
            if not any(lost) and await is_closed():
                graph.start_from(before)  # it is as if the layer had never been opened

    async def _is_closed(self, opener: Opener, before: Screen, after: Screen | None) -> bool:
        await self._input.move_away()
        await self._session.settle(_CLOSING_TIME if after else 250, opener.frame)
        return not await self._tracker.has_news(before, opener.node)

    async def _press(self, point: Point, screen: Screen, node: Node | None = None) -> Action:
        action = Action("tap" if self._input.is_touch else "click", point)
        self._graph.note(action, node)
        await self._input.click(_in_css(point, screen))
        return action

    async def _stay(self, opener: Opener, before: Screen) -> None:
        """Restore the page, since a router may render a route even if navigation is blocked."""
        session = self._session
        if await self._tracker.has_news(before, opener.node):
            if await session.ask(opener.frame, "hasLostMuch", before.serial):
                self._graph.mark_unreachable()
            await session.ask(opener.frame, "recallRoute")
            await session.settle(_PRESS_TIME, opener.frame)
            if await session.ask(opener.frame, "hasLostMuch", before.serial):
                raise PageChangedError


def _most(opener: Opener) -> int:
    """How often such a control is tried on a site. A header is the same on every page."""
    return 1 if opener.is_furniture else MOST_OF_A_KIND


def _in_css(point: Point, screen: Screen) -> Point:
    return point[0] / screen.scale, point[1] / screen.scale
