"""Labels against pixels: a text or picture is switched off, and its label must hold what changes.

Of the things that a label or the DOM says are there, a sample is drawn from each page's top frame.
Precision is the share of labels that hold their thing's ink. Recall is the share of things with ink
that have such a label.
"""

import argparse
import asyncio
import io
import math
import random
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks.tabs import for_each_page
from benchmarks.workload import add_arguments, workload_of
from pagetruth.browser.capture.page import capture_page
from pagetruth.browser.config import capture_config
from pagetruth.browser.machine import own_cores
from pagetruth.browser.tab.blocker import TrackersNeededError
from pagetruth.browser.tab.tab import Tab
from pagetruth.browser.tab.target import Clip
from pagetruth.browser.tab.world import World
from pagetruth.records.record import Box, Element, Record

_MARGIN = 24
"""Around a thing, where its ink is looked for."""
_SLACK = 2
_CHANGED = 12
"""In levels of 255."""
_LEAST_INK = 12
_HELD = 0.9

Pixels = NDArray[np.int16]
Ink = NDArray[np.bool_]


class Thing(msgspec.Struct):
    tag: str
    box: Box
    text: str
    rects: list[Box]
    is_plainly_visible: bool


class Judge:
    def __init__(self, sample: int, is_verbose: bool) -> None:
        self._sample = sample
        self._is_verbose = is_verbose
        self._config = capture_config()
        self._script = Path(__file__).with_name("ablation.js").read_text().rstrip().rstrip(";")
        self.counts = {"Pagetruth": Counter[str](), "A plain walk": Counter[str]()}
        self.pages = self.things = 0

    async def judge_page(self, tab: Tab, url: str) -> None:
        await tab.block(self._config.block_list)
        try:
            record = (await capture_page(tab, url, "page", self._config)).record
        except TrackersNeededError:
            print(f"{url} is left out: it shows nothing without its trackers")
            return
        world = await World.enter(tab.cdp, tab.frame_id)
        listing = await world.apply(
            f"function () {{ return (self.own = (\n{self._script})).list() }}"
        )
        things = list(enumerate(msgspec.convert(listing, list[Thing])))
        placed = [(n, t, area) for n, t in things if (area := _area_around(t, record))]
        self.pages += 1
        for index, thing, area in random.Random(url).sample(placed, min(self._sample, len(placed))):
            ink = await _ink_of(tab, world, index, area)
            if ink is not None:
                self._judge(thing, _label_of(thing, record), ink, area, url)

    def _judge(self, thing: Thing, label: list[Box], ink: Ink, area: Clip, url: str) -> None:
        self.things += 1
        plain = thing.rects if thing.is_plainly_visible else []
        for counts, boxes in zip(self.counts.values(), (label, plain), strict=True):
            is_right, has_ink = _holds(boxes, ink, area), bool(ink.sum() >= _LEAST_INK)
            counts.update(labels=bool(boxes), right=is_right, inked=has_ink)
            counts.update(found=has_ink and is_right)
            if self._is_verbose and boxes is label and (boxes or has_ink) and not is_right:
                print(f"{url}: <{thing.tag}> {thing.text[:40]!r} at {thing.box}:", end=" ")
                print(f"{ink.sum()} pixels of ink, labelled {boxes}")


def _area_around(thing: Thing, record: Record) -> Clip | None:
    """None if it has no place in the screenshot."""
    size = (record.screenshot.width, record.screenshot.height)
    rects = np.array([r for r in thing.rects if min(r[2:]) > 1], float).reshape(-1, 4)
    if not len(rects):
        return None
    first, last = rects[:, :2].min(axis=0), (rects[:, :2] + rects[:, 2:]).max(axis=0)
    if (last <= 0).any() or (first >= size).any():
        return None
    x, y = np.maximum(first - _MARGIN, 0).astype(int).tolist()
    right, bottom = np.minimum(last + _MARGIN, size).astype(int).tolist()
    return Clip(x=x, y=y, width=right - x, height=bottom - y, scale=1)


async def _ink_of(tab: Tab, world: World, index: int, area: Clip) -> Ink | None:
    """None where pixels change by themselves, as a GIF's do."""

    async def without(off: int) -> Pixels:
        await world.apply("function (index) { self.own.switchOff(index) }", off)
        image = Image.open(io.BytesIO(await tab.screenshot(area))).convert("RGB")
        return np.asarray(image, np.int16)

    def changed(a: Pixels, b: Pixels) -> Ink:
        return np.asarray(np.abs(a - b).max(axis=2) > _CHANGED)

    before, during, after = await without(-1), await without(index), await without(-1)
    return None if changed(before, after).any() else changed(before, during)


def _label_of(thing: Thing, record: Record) -> list[Box]:
    """Its element is known by tag, layout box and words, none of which says what is visible."""

    def is_it(element: Element) -> bool:
        return (
            element.tag == thing.tag
            and element.box is not None
            and math.dist(element.box, thing.box) < _SLACK
            and bool(element.text.strip()) == bool(thing.text)
        )

    def unlikeness(element: Element) -> tuple[Any, ...]:
        words = ("".join(text.split()).casefold() for text in (element.text, thing.text))
        return len(set(words)), (element.visible_box is not None) != thing.is_plainly_visible

    element = min(filter(is_it, record.elements), key=unlikeness, default=None)
    if not element or not element.visible_box:
        return []
    return element.lines if thing.text else [element.visible_box]


def _holds(boxes: list[Box], ink: Ink, area: Clip) -> bool:
    inside = np.zeros_like(ink)
    for x, y, width, height in boxes:
        left, top = x - area["x"] - _SLACK, y - area["y"] - _SLACK
        rows = slice(max(0, round(top)), max(0, round(top + height + 2 * _SLACK)))
        inside[rows, max(0, round(left)) : max(0, round(left + width + 2 * _SLACK))] = True
    return bool(ink.any() and (ink & inside).sum() >= _HELD * ink.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser, per_site=2)
    parser.add_argument("--sample", type=int, default=40, help="things on each page (40)")
    parser.add_argument("--verbose", action="store_true", help="name each fault")
    args = parser.parse_args()
    judge = Judge(args.sample, args.verbose)
    with workload_of(args) as workload:
        asyncio.run(for_each_page(workload, judge.judge_page, own_cores()))
    print(f"{judge.things:,} texts and pictures on {judge.pages} of {len(workload.urls)} pages")
    for name, n in judge.counts.items():
        print(
            f"{name}: precision {n['right'] / max(1, n['labels']):.3f} of {n['labels']:,},", end=" "
        )
        print(f"recall {n['found'] / max(1, n['inked']):.3f} of {n['inked']:,}")


if __name__ == "__main__":
    main()
