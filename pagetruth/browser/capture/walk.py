"""Walking a frozen page and its frames, and joining what the walker sends back."""

import asyncio
import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from PIL import Image

from pagetruth.browser.capture.difference import unchanged_parts
from pagetruth.browser.capture.ink import Paint
from pagetruth.browser.capture.internals import internals_of
from pagetruth.browser.capture.screenshotter import Screenshotter
from pagetruth.browser.capture.snapshot import DocumentSnapshot
from pagetruth.browser.devtools.cdp import Commands
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.world import World
from pagetruth.records.labels import Category, Doubt, Hidden
from pagetruth.records.record import Box, Element, State, Style

_PROBE_ROUNDS = 2
_WIDEST_GAP = 1000
"""In CSS pixels. A screenshot of that much costs more than starting another."""
_CONFIRMING = 'window[Symbol.for("pagetruth.confirming")]()'


class _Control(msgspec.Struct, gc=False):
    role: str
    name: str
    state: State
    click: tuple[float, float] | None


class WalkedElement(msgspec.Struct, array_like=True, gc=False):
    parent: int | None
    tag: str
    attributes: dict[str, str]
    box: Box | None
    visible_box: Box | None
    visible_fraction: float
    hidden: Hidden | None
    uncertain: Doubt | None
    category: Category | None
    text: str
    lines: list[Box]
    line_texts: list[str]
    control: _Control | None
    style: int
    paints_box: bool
    ink: str | None


class _Frame(msgspec.Struct, rename="camel"):
    element: int
    frame_id: str
    is_unpainted: bool
    opening: dict[str, Any]
    walk: "Walk | None" = None


class Walk(msgspec.Struct):
    """One document. Each distinct style is sent once."""

    title: str
    language: str
    links: dict[str, bool]
    """Whether each may be followed."""
    styles: list[Style]
    elements: list[WalkedElement]
    frames: list[_Frame]
    overlay: bool
    drifted: bool
    confirming: list[str] = []
    """The links whose scripts ask for confirmation."""

    def flattened(self, first_id: int = 0, owner: int | None = None) -> Iterator[Paint]:
        """The elements, with those of each frame below the frame's own element."""
        inner = {frame.element: frame.walk for frame in self.frames}
        ids: list[int] = []
        for walked in self.elements:
            parent = owner if walked.parent is None else ids[walked.parent]
            element = _element(walked, first_id, parent, self.styles[walked.style])
            yield Paint(element, walked.paints_box, walked.ink)
            frame = inner.get(len(ids))
            ids.append(first_id)
            first_id += 1
            for paint in frame.flattened(first_id, ids[-1]) if frame else ():
                yield paint
                first_id += 1


def _element(walked: WalkedElement, number: int, parent: int | None, style: Style) -> Element:
    return Element(
        id=number,
        parent=parent,
        tag=walked.tag,
        attributes=walked.attributes,
        category=walked.category,
        box=walked.box,
        visible_box=walked.visible_box,
        visible_fraction=walked.visible_fraction,
        hidden=walked.hidden,
        uncertain=walked.uncertain,
        text=walked.text,
        lines=walked.lines,
        line_texts=walked.line_texts,
        style=style,
        **(msgspec.structs.asdict(walked.control) if walked.control else {}),
    )


async def confirming_links(cdp: Commands) -> list[str]:
    """Only the page's own world sees its listeners, and it may answer with anything."""
    answer = await cdp.send("Runtime.evaluate", expression=_CONFIRMING, returnByValue=True)
    found = answer["result"].get("value")
    return [link for link in found if isinstance(link, str)] if isinstance(found, list) else []


def _in_bands(boxes: list[Box], scale: float) -> list[list[Box]]:
    """At a fractional scale, every screenshot must start at the top of the page."""
    bands, reached = list[list[Box]](), -math.inf
    for x, y, width, height in sorted(boxes, key=lambda box: box[1]):
        if not bands or (float(scale).is_integer() and y - reached > _WIDEST_GAP * scale):
            bands.append([])
        bands[-1].append((x, y, width, height))
        reached = max(reached, y + height)
    return bands


@dataclass
class Walker:
    screenshotter: Screenshotter
    screenshot: Image.Image
    worlds: dict[str, World]
    snapshots: dict[str, DocumentSnapshot]

    async def walk_page(self, frame_id: str) -> Walk:
        area, height = self.screenshotter.area, self.screenshotter.height
        whole = {"left": 0, "top": 0, "right": area.width, "bottom": height, "points": None}
        opening = {
            "toPage": [1, 0, 0, 1, -area.client_left, -area.client_top],
            "region": [whole],
            "blockers": [],
            "uncertain": None,
            "width": area.width,
            "height": height,
            "isScreen": area.is_screen,
            "scale": self.screenshotter.scale,
        }
        return await self._walk(frame_id, opening)

    async def _walk(self, frame_id: str, opening: dict[str, Any]) -> Walk:
        world, snapshot = self.worlds[frame_id], self.snapshots[frame_id]
        closed = await asyncio.gather(*map(world.node, snapshot.closed_nodes))
        was_moving = bool(closed) and await world.call("noteClosedRoots", *closed)
        if custom := await world.call("survey", snapshot.payload, opening):
            nodes = [snapshot.node_ids[number] for number in custom]
            await world.call("noteInternals", await internals_of(world.cdp, nodes))
        for _ in range(_PROBE_ROUNDS):
            if not (probed := await world.call("startProbe")):
                break
            await world.call("finishProbe", await self._unchanged_parts(probed))
        walk = msgspec.json.decode(await world.call("report"), type=Walk)
        walk.drifted |= was_moving
        for frame in walk.frames:
            if frame.frame_id in self.worlds:
                with contextlib.suppress(DevToolsError):  # it went to another page meanwhile
                    frame.walk = await self._walk(frame.frame_id, frame.opening)
            if not frame.walk:
                walk.elements[frame.element].uncertain = Doubt.NOT_LOADED
            walk.drifted |= bool(frame.walk and frame.walk.drifted)
        return walk

    async def _unchanged_parts(self, boxes: list[Box]) -> list[list[list[int]]]:
        parts: dict[Box, list[list[int]]] = {}
        for band in _in_bands(boxes, self.screenshotter.scale):
            parts |= zip(band, await self._unchanged_in_band(band), strict=True)
        return [parts[x, y, width, height] for x, y, width, height in boxes]

    async def _unchanged_in_band(self, boxes: list[Box]) -> list[list[list[int]]]:
        screenshotter, scale = self.screenshotter, self.screenshotter.scale
        # Both screenshots must share their pixel grid.
        highest = min(y for _, y, _, _ in boxes) / scale if float(scale).is_integer() else 0
        top = math.floor(highest)
        probed = await screenshotter.take(
            top, math.ceil(max(y + h for _, y, _, h in boxes) / scale) + 1
        )
        return await asyncio.to_thread(
            unchanged_parts, self.screenshot, probed, round(top * scale), boxes
        )
