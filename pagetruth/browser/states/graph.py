"""The screens that are kept as states, and the actions that lead from each to the next."""

import logging

from pagetruth.browser.session.input import Point
from pagetruth.browser.session.session import Session
from pagetruth.browser.states.reached import was_carried_off, why_not_reached
from pagetruth.browser.states.screens import Screen, Step, Thumbnail, differ
from pagetruth.browser.states.targets import Node, Target
from pagetruth.browser.states.tracker import ScreenTracker
from pagetruth.records.states import Action

logger = logging.getLogger("pagetruth.states")

_SCROLL_TIME = 750
_FOOT = 1.8
"""Where the foot of the screen begins, in half screens."""


class StateGraph:
    def __init__(self, session: Session, tracker: ScreenTracker, limit: int) -> None:
        self._session = session
        self._tracker = tracker
        self._limit = limit
        self.kept: list[Screen] = []
        self._spare: list[Screen] = []
        """Screens captured before an action. One is kept only if an action on it gives a state."""
        self.origin: Screen | None = None
        """The screen that the next state will have as its `before`."""
        self._steps: list[Step] | None = []
        self.scale = session.tab.viewport.scale

    @property
    def room(self) -> int:
        return self._limit - len(self.kept)

    @property
    def screens(self) -> list[Screen]:
        return [*self._spare, *self.kept]

    @property
    def spares(self) -> int:
        return len(self._spare)

    def note(self, action: Action, node: Node | None = None, turns_slide: bool = False) -> None:
        """Record an action that may have changed the page, even if it gave no state."""
        if self._steps is not None:
            self._steps = _followed_by(self._steps, Step(action, node, turns_slide))

    def drop_last_step(self) -> None:
        """The last input was stopped before it had an effect."""
        self._steps = self._steps and self._steps[:-1]

    def mark_unreachable(self) -> None:
        """No actions lead to what the page shows. Keep nothing until it shows a known screen."""
        self._steps = None

    def is_new(self, thumbnail: Thumbnail) -> bool:
        return all(differ(thumbnail, screen.thumbnail) for screen in self.kept)

    def place(self, screen: Screen) -> None:
        """Link the screen to the one before it, by the steps recorded since."""
        origin, steps, self.scale = self.origin, self._steps, screen.scale
        if origin and steps and all(step.action.delta and not step.node for step in steps):
            # The page may have glided on since the scroll was noted.
            noted = sum(step.down for step in steps if not step.turns_slide)
            if more := round((screen.scroll - origin.scroll) * screen.scale - noted):
                steps = _followed_by(steps, Step(Action("scroll", self.middle, delta=(0, more))))
        screen.before, screen.steps = origin, steps if origin else []
        if origin:
            screen.turned = origin.turned + sum(s.down for s in steps or () if s.turns_slide)

    def keep(self, *screens: Screen) -> bool:
        """Keep all as states, or none if the steps of one do not lead to it."""
        if not all(map(_is_reached, screens)):
            return False
        self._spare = [screen for screen in self._spare if screen not in screens]
        self.kept += [screen for screen in screens if screen not in self.kept]
        return True

    def start_from(self, screen: Screen) -> None:
        """Record steps from this screen on, or from its predecessor if it is not kept."""
        if screen in self.kept:
            self.origin, self._steps = screen, []
        else:
            self.origin, self._steps = screen.before, screen.steps

    def link(self, before: Screen, action: Action, node: Node, after: Screen) -> bool:
        """Note that one action has led to a screen. False if the two cannot be kept."""
        after.before, after.steps, after.turned = before, [Step(action, node)], before.turned
        return _is_reached(before) and _is_reached(after)

    def step_back(self, after: Screen) -> None:
        """Return to the screen before `after`, whose widget closed when the pointer left."""
        if self.origin is after and self._steps == [] and after.before:
            self.start_from(after.before)

    async def locate(self) -> Screen | None:
        """The screen that the page shows now, if it has been captured."""
        if screen := await self._tracker.shown_among(self.screens):
            self.start_from(screen)
        return screen

    async def capture_spare(self) -> Screen | None:
        if self._steps is None or not (screen := await self._tracker.capture(lambda _: True)):
            return None
        self.place(screen)
        if (same := screen.before) and screen.steps == [] and screen.scroll == same.scroll:
            screen.before, screen.steps = same.before, same.steps  # it has changed by itself
        if not _is_reached(screen):
            return None
        self._spare.append(screen)
        return screen

    async def scroll_page(self, top: float) -> bool:
        """`top` is in CSS pixels. True if the page moved."""
        session = self._session
        if abs((start := await session.scrolled()) - top) < 1:
            return False
        spot = await session.top.call("wheelSpot")
        point = (round(spot[0] * self.scale), round(spot[1] * self.scale)) if spot else self.middle
        height = await session.top.call("documentHeight")
        await session.top.call("scrollPage", top)
        await session.settle(_SCROLL_TIME)
        end = await session.scrolled()
        distance = round((end - start) * self.scale)
        self.note(Action("scroll", point, delta=(0, distance)))
        if was_carried_off(end - top, await session.top.call("documentHeight") - height):
            self.mark_unreachable()
        return distance != 0

    @property
    def middle(self) -> Point:
        view = self._session.tab.viewport
        return view.width * view.scale / 2, view.height * view.scale / 2

    async def reach(
        self, wanted: Target, may_capture: bool, needs_room: bool = False
    ) -> Screen | None:
        """Scroll a target into view, and return the screen that has it.

        With `needs_room` it is not left at the foot of the screen, where its menu would not show.
        """
        session, node = self._session, wanted.node

        async def listing() -> Screen | None:
            screen = await self.locate()
            if (
                not screen
                and may_capture
                and await session.ask(node.frame, "isInReach", node.number)
            ):
                screen = await self.capture_spare()
            return screen if screen and screen.targets.find(node) else None

        here = await self.locate()
        seen = [(screen, t) for screen in self.screens if (t := screen.targets.find(node))]
        if plain := [(screen, target) for screen, target in seen if not screen.widget]:
            # The highest screen, unless what opens would lack room below its control there.
            best, at = min(plain, key=lambda p: (p[1].point[1] > self.middle[1] * 1.5, p[0].scroll))
            is_low = needs_room and may_capture and at.point[1] > self.middle[1] * _FOOT
            room = is_low and await session.ask(node.frame, "roomToLift", node.number, best.serial)
            if not room:
                if here and here.scroll == best.scroll and here.targets.find(node):
                    return here
                await self.scroll_page(best.scroll)
                if found := await listing():
                    return found
        elif here and here.targets.find(node):
            return here
        # It may also have been pushed away since, by an accordion above it.
        if not may_capture or (plain and not room and not await self._is_off_screen(wanted)):
            return None
        await self._bring_into_view(wanted)
        return await listing()

    async def _is_off_screen(self, target: Target) -> bool:
        if target.frame != self._session.tab.frame_id:
            return False
        top = await self._session.top.call("topOf", target.number)
        return top is not None and not 0 <= top * self.scale < self.middle[1] * _FOOT

    async def _bring_into_view(self, target: Target) -> None:
        """Scroll only the page. `scrollIntoView` also moves boxes that no wheel would."""
        session, place = self._session, target.point[1] / self.scale
        if target.frame == session.tab.frame_id:
            place = await session.scrolled() + (await session.top.call("topOf", target.number) or 0)
        await self.scroll_page(max(0, place - self.middle[1] / self.scale))


def _followed_by(steps: list[Step], step: Step) -> list[Step]:
    """Append a step. Consecutive scrolls of one box are merged, unless they turn slides."""
    last = steps[-1] if steps else None
    is_alike = last and last.node == step.node and not (last.turns_slide or step.turns_slide)
    if last and is_alike and (earlier := last.action.delta) and (later := step.action.delta):
        delta = earlier[0] + later[0], earlier[1] + later[1]
        steps, step = steps[:-1], Step(Action("scroll", last.action.point, delta=delta), step.node)
    return steps if step.action.delta == (0, 0) else [*steps, step]


def _is_reached(screen: Screen) -> bool:
    if reason := why_not_reached(screen):
        logger.debug("A screen of %s is no state: %s", screen.capture.record.url, reason)
    return reason is None
