"""A seekable file over something that is read in ranges, such as an object in S3."""

import io
from collections.abc import Callable
from typing import Any

_LEAST, _MOST = 1 << 17, 1 << 23


class RangeReader(io.RawIOBase):
    """It fetches further ahead the longer it is read in order."""

    def __init__(self, size: int, fetch: Callable[[int, int], bytes]) -> None:
        self._size = size
        self._fetch = fetch
        self._place = self._start = 0
        self._held = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        place = offset + (0, self._place, self._size)[whence]
        if place < 0:
            raise OSError("Cannot seek to before the start")
        self._place = place
        return place

    def readinto(self, buffer: Any) -> int:
        place = self._place
        if place >= self._size:
            return 0
        if not 0 <= (beyond := place - self._start) < len(self._held):
            ahead = len(self._held) * 2 if abs(beyond) <= len(self._held) * 2 else 0
            length = min(max(_LEAST, ahead, len(buffer)), _MOST)
            self._start, self._held = place, self._fetch(place, min(place + length, self._size))
        part = self._held[place - self._start : place - self._start + len(buffer)]
        buffer[: len(part)] = part
        self._place += len(part)
        return len(part)
