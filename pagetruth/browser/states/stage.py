"""The live page while its states are taken: letting it settle, looking at it, capturing it."""

import asyncio
import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from pagetruth.browser.capture.page import capture_of
from pagetruth.browser.capture.raw import RawCapture, take_raw_capture
from pagetruth.browser.capture.settle import SettledPage
from pagetruth.browser.capture.walk import Walk
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.states.screens import Screen, Thumbnail, thumbnail_of
from pagetruth.browser.states.targets import Node, Target, Targets
from pagetruth.browser.tab.tab import Tab
from pagetruth.browser.tab.world import World

_ROUNDS = 3
_REQUEST_TIME = 500
_LAST_MOVES_TIMER = 100


class Stage:
    def __init__(self, tab: Tab, url: str, config: CaptureConfig) -> None:
        self.tab = tab
        self._url = url
        self._config = config
        self._serials = itertools.count()
        self._is_ours = False
        self.page: SettledPage

    @property
    def top(self) -> World:
        return self.page.top

    @property
    def _worlds(self) -> dict[str, World]:
        return {self.tab.frame_id: self.top, **self.page.frames}

    async def ask(self, frame: str, name: str, *arguments: object) -> Any:
        """None if it is a frame that has gone."""
        try:
            return await self._worlds[frame].call(name, *arguments)
        except (DevToolsError, KeyError):
            if frame == self.tab.frame_id:
                raise
            self.page.frames.pop(frame, None)
            return None

    async def ask_each(self, frames: Iterable[str], name: str, *arguments: object) -> list[Any]:
        return await asyncio.gather(*(self.ask(frame, name, *arguments) for frame in frames))

    async def take_over(self) -> None:
        """After the page's own capture."""
        self._is_ours = True
        await self.page.resume(self.tab)
        await self.ask_each(self._worlds, "takeOver")

    async def let_settle(self, duration: int, frame: str | None = None) -> None:
        """`duration` is in milliseconds of the page's own time."""
        frames = list(dict.fromkeys([frame or self.tab.frame_id, self.tab.frame_id]))
        for _ in range(_ROUNDS):
            await self.ask_each(frames, "passTime", duration)
            if not await self.tab.loading.finish_requests():
                break
            duration = _REQUEST_TIME
        await self.ask_each(frames, "comeToRest", _LAST_MOVES_TIMER)

    async def scrolled(self) -> float:
        """How far down the page is, in CSS pixels."""
        return float(await self.top.call("scrolled"))

    async def is_at(self, target: Target) -> bool:
        """Whether the pointer would reach it at its point."""
        return bool(await self.ask(target.frame, "isAt", target.number, target.client))

    async def shown_among(self, screens: list[Screen]) -> Screen | None:
        """The one that the page looks most like now, if any does."""
        top = await self.scrolled()
        screens = [screen for screen in screens if abs(screen.scroll - top) <= 1]
        frames = {frame for screen in screens for frame in screen.frames}
        answers = await self.ask_each(frames, "lookDistances")
        alike = {}
        for screen in reversed(screens):
            distances = [(answer or {}).get(str(screen.serial), 0) for answer in answers]
            if screen.frames and None not in distances:
                alike[screen] = sum(distances)
        best = min(alike, key=alike.__getitem__, default=None)
        if best and alike[best]:  # or the strays would be taken for the next action's doing
            await self.ask_each(best.frames, "rememberLook", best.serial)
            best.is_watched = False
        return best

    async def has_news(self, before: Screen, node: Node, is_hover: bool = False) -> bool:
        asked = (
            self.ask(frame, "hasNews", before.serial, node.number * (frame == node.frame), is_hover)
            for frame in before.frames
        )
        return any(await asyncio.gather(*asked))

    async def shows_picture(self, frame: str, url: str) -> bool:
        return bool(await self.ask(frame, "showsPicture", url))

    async def targets_in(self, frames: Iterable[str]) -> Targets:
        """Of the last walk."""
        view, targets = self.tab.viewport, Targets()
        for frame in frames:
            if found := await self.ask(frame, "findTargets", view.width * view.height):
                targets.add(frame, msgspec.convert(found, Targets))
        return targets

    async def photograph(self, is_wanted: Callable[[Thumbnail], bool]) -> Screen | None:
        """The walk is spared if the picture is not wanted."""
        await self._enter_new_frames()
        await self.ask_each(self._worlds, "hold", not self._is_ours)
        try:
            raw = await take_raw_capture(
                self.tab, self.page, self._config, lambda image: is_wanted(thumbnail_of(image))
            )
            return await self._screen_of(raw) if raw else None
        finally:
            if not asyncio.current_task().cancelling():  # type: ignore[union-attr]
                await self.release()

    async def release(self) -> None:
        await self.tab.set_frozen(False)
        await self.ask_each(self._worlds, "release")

    async def _screen_of(self, raw: RawCapture) -> Screen:
        walks = dict(_walks_in(self.tab.frame_id, raw.walk))
        numbers = dict(zip(walks, await self.ask_each(walks, "nodeNumbers"), strict=True))
        serial, targets = next(self._serials), await self.targets_in(walks)
        await self.ask_each(walks, "rememberLook", serial)
        bare = dataclasses.replace(self.page, flags=set())
        capture = await capture_of(raw, self.tab, bare, self._url, "", self._config)
        return Screen(
            serial=serial,
            capture=capture.as_files(),
            nodes=list(_nodes_in(self.tab.frame_id, raw.walk, numbers)),
            targets=targets,
            thumbnail=thumbnail_of(raw.image),
            frames=list(walks),
            scale=raw.screenshotter.scale,
            scroll=await self.scrolled(),
        )

    async def _enter_new_frames(self) -> None:
        known = self.page.frames
        await self.ask_each(list(known), "scrolled")  # drops those with another document by now
        self.page.frames = await self.tab.frame_worlds(known)
        if self._is_ours:
            with contextlib.suppress(DevToolsError):
                await self.ask_each(self.page.frames.keys() - known.keys(), "takeOver")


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
