from typing import NamedTuple

from PIL import Image

from pagetruth.records.record import Box, Record


class LoadedCapture(NamedTuple):
    """A page or a state, as it is exported."""

    record: Record
    image: Image.Image
    file: bytes | None
    """The screenshot as stored, unless the image has been changed."""
    html: str = ""
    bars: tuple[Box, ...] = ()
    """What masking painted over."""
