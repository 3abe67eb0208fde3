"""Capturing a session's screens with their targets, and recognising them when they show again."""

import asyncio
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from pagetruth.browser.capture.raw import RawCapture
from pagetruth.browser.capture.walk import Walk
from pagetruth.browser.session.session import Session
from pagetruth.browser.states.screens import Screen, Thumbnail, thumbnail_of
from pagetruth.browser.states.targets import Node, Target, Targets


class ScreenTracker:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._serials = itertools.count()
        self.is_complaint: Callable[[str], bool] = lambda _: False
        """Whether a text is the page's answer to a refused request, which no visitor would see."""

    async def is_at(self, target: Target) -> bool:
        """Whether a click at the target's point would hit it."""
        return bool(await self._session.ask(target.frame, "isAt", target.number, target.client))

    async def shown_among(self, screens: list[Screen]) -> Screen | None:
        """The screen that the page most resembles now, if any."""
        top = await self._session.scrolled()
        screens = [screen for screen in screens if abs(screen.scroll - top) <= 1]
        frames = {frame for screen in screens for frame in screen.frames}
        answers = await self._session.ask_each(frames, "lookDistances")
        alike = {}
        for screen in reversed(screens):
            distances = [(answer or {}).get(str(screen.serial), 0) for answer in answers]
            if screen.frames and None not in distances:
                alike[screen] = sum(distances)
        best = min(alike, key=alike.__getitem__, default=None)
        if best and alike[best]:  # or the strays would be taken for the next action's doing
            await self._session.ask_each(best.frames, "rememberLook", best.serial)
            best.is_watched = False
        return best

    async def has_news(self, before: Screen, node: Node, is_hover: bool = False) -> bool:
        asked = (
            self._session.ask(
                frame, "hasNews", before.serial, node.number * (frame == node.frame), is_hover
            )
            for frame in before.frames
        )
        return any(await asyncio.gather(*asked))

    async def targets_in(self, frames: Iterable[str]) -> Targets:
        """The controls and scrollable boxes that the last walk found."""
        view, targets = self._session.tab.viewport, Targets()
        for frame in frames:
            if found := await self._session.ask(frame, "findTargets", view.width * view.height):
                targets.add(frame, msgspec.convert(found, Targets))
        return targets

    async def capture(self, is_wanted: Callable[[Thumbnail], bool]) -> Screen | None:
        """The screen as it is now, unless its thumbnail is not wanted or it has a complaint."""
        async with self._session.holding():
            raw = await self._session.take_raw(lambda image: is_wanted(thumbnail_of(image)))
            screen = await self._screen_of(raw) if raw else None
        return None if not screen or await self._hide_complaints(screen) else screen

    async def _hide_complaints(self, screen: Screen) -> bool:
        """True if there were any. They would stay, and spoil the later states too."""
        shown = (e for e in screen.capture.record.elements if e.visible_box)
        nodes = [screen.nodes[e.id] for e in shown if self.is_complaint(e.text)]
        for node in nodes:
            await self._session.ask(node.frame, "hideNotice", node.number, screen.serial)
        return bool(nodes)

    async def _screen_of(self, raw: RawCapture) -> Screen:
        walks = dict(_walks_in(self._session.tab.frame_id, raw.walk))
        numbers = dict(zip(walks, await self._session.ask_each(walks, "nodeNumbers"), strict=True))
        serial, targets = next(self._serials), await self.targets_in(walks)
        await self._session.ask_each(walks, "rememberLook", serial)
        capture = await self._session.label(raw)
        return Screen(
            serial=serial,
            capture=capture.as_files(),
            nodes=list(_nodes_in(self._session.tab.frame_id, raw.walk, numbers)),
            targets=targets,
            thumbnail=thumbnail_of(raw.image),
            frames=list(walks),
            scale=raw.screenshotter.scale,
            scroll=await self._session.scrolled(),
        )


def _walks_in(frame: str, walk: Walk) -> Iterable[tuple[str, Walk]]:
    yield frame, walk
    for inner in walk.frames:
        yield from _walks_in(inner.frame_id, inner.walk) if inner.walk else ()


def _nodes_in(frame: str, walk: Walk, numbers: dict[str, Any]) -> Iterable[Node]:
    """In the order of `Walk.flattened`."""
    inner = {one.element: one for one in walk.frames}
    own = numbers[frame] or [(-n, "") for n in range(len(walk.elements))]
    for n, (number, pseudo) in enumerate(own):
        yield Node(frame, number, pseudo)
        if (below := inner.get(n)) and below.walk:
            yield from _nodes_in(below.frame_id, below.walk, numbers)
