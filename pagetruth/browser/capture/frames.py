"""Filling in the frames that a screenshot of the whole page leaves blank."""

import asyncio
import math

from PIL import Image

from pagetruth.browser.capture.screenshotter import Screenshotter
from pagetruth.browser.capture.walk import Walk
from pagetruth.browser.tab.world import World
from pagetruth.records.labels import Doubt
from pagetruth.store.captures import decode_image

MAX_FILLED_FRAMES = 12


async def fill_in_frames(
    walk: Walk, image: Image.Image, top: World, screenshotter: Screenshotter
) -> bool:
    """Screenshot each in the viewport, and paste it into `image`. True if there were any."""
    blank = [frame for frame in walk.frames if frame.is_unpainted]
    for frame in blank[MAX_FILLED_FRAMES:]:
        frame.walk, walk.elements[frame.element].uncertain = None, Doubt.NOT_LOADED
    for frame in blank[:MAX_FILLED_FRAMES]:
        x, y, width, height = walk.elements[frame.element].visible_box or (0, 0, 0, 0)
        start = y / screenshotter.scale + await top.call("showFrame", frame.frame_id)
        band_top = math.floor(start)
        band = await screenshotter.take(
            band_top, math.ceil(start + height / screenshotter.scale) + 1
        )
        down = round((start - band_top) * screenshotter.scale)
        area = (round(x), down, round(x + width), down + round(height))
        image.paste((await asyncio.to_thread(decode_image, band)).crop(area), (round(x), round(y)))
    return bool(blank)
