from collections.abc import Callable
from typing import NamedTuple

from pagetruth.records.record import Box, Record
from pagetruth.store.png import Pixels


class LoadedCapture(NamedTuple):
    """A page or a state, as it is exported."""

    record: Record
    screenshot: Callable[[], Pixels]
    """It gives the same array each time."""
    file: bytes | None
    """The screenshot as stored, unless the image has been changed."""
    html: str = ""
    bars: tuple[Box, ...] = ()
    """What masking painted over."""
