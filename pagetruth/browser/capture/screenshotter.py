"""Screenshots of a frozen page."""

import io
import math

import msgspec
import numpy as np
from PIL import Image

from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.tab.target import Clip, Target
from pagetruth.store.png import write_png

_QUICKLY = {"method": 1}
_LOSSLESS = {"lossless": True, "method": 1, "quality": 0}
"""Here `quality` is effort."""


class PageArea(msgspec.Struct, rename="camel"):
    """What `measurePage` finds, in CSS pixels."""

    url: str
    content_type: str
    left: float
    client_left: float
    width: float
    height: float
    zoom: float
    """Below 1 when a phone shows a wide page whole."""
    is_screen: bool = False
    """Whether the area is the viewport, at `top` pixels down the page."""
    top: float = 0
    client_top: float = 0


class Screenshotter:
    def __init__(self, tab: Target, area: PageArea, config: CaptureConfig) -> None:
        self._tab = tab
        self._config = config
        self.area = area
        self.scale = tab.viewport.scale * area.zoom
        """Screenshot pixels to a CSS pixel."""
        limit = config.height_limit(tab.viewport.scale) / area.zoom
        self.height = area.height if area.is_screen else math.floor(min(area.height, limit))
        self.is_cut = area.height > self.height + 1

    async def take(self, top: int = 0, bottom: int | None = None) -> bytes:
        """The page between two heights, in CSS pixels. Lossless, for the checks of labels."""
        area, height = self.area, (bottom or self.height) - top
        return await self._tab.screenshot(
            Clip(x=area.left, y=area.top + top, width=area.width, height=height, scale=area.zoom)
        )

    def encode(self, image: Image.Image) -> bytes:
        config, file = self._config, io.BytesIO()
        if config.image_format == "png":
            return write_png(np.asarray(image))
        options = _LOSSLESS if config.is_lossless else _QUICKLY | {"quality": config.quality}
        image.save(file, config.image_format, **options)
        return file.getvalue()
