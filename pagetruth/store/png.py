"""The one form of PNG that Chromium's fast encoder writes: RGB, each row less the row above.

Pillow takes ten times as long to write a PNG, since it tries all five filters on every row, and
more than twice as long to read this form.
"""

import struct

import numpy as np
from isal import igzip_lib
from numpy.typing import NDArray
from zlib_ng import zlib_ng

Pixels = NDArray[np.uint8]
"""Rows, columns, and red, green and blue."""

_START = b"\x89PNG\r\n\x1a\n"
_RGB = bytes([8, 2, 0, 0, 0])
_UP = 2
_BAND = 32


def write_png(pixels: Pixels) -> bytes:
    height, width, _ = pixels.shape
    flat, rows = pixels.reshape(height, -1), np.empty((height, 1 + 3 * width), np.uint8)
    rows[:, 0], rows[0, 1:] = _UP, flat[0]
    np.subtract(flat[1:], flat[:-1], out=rows[1:, 1:])
    head = struct.pack(">II", width, height) + _RGB
    # ISA-L is faster, but about one image in a thousand comes out in other bytes from run to run.
    chunks = [b"IHDR" + head, b"IDAT" + zlib_ng.compress(rows.data, 2), b"IEND"]
    framed = ((len(c) - 4).to_bytes(4) + c + zlib_ng.crc32(c).to_bytes(4) for c in chunks)
    return b"".join([_START, *framed])


def read_png(file: bytes, most_pixels: int) -> Pixels | None:
    """None for any other file, and for a damaged one."""
    width, height = int.from_bytes(file[16:20]), int.from_bytes(file[20:24])
    if not (file.startswith(_START) and file[24:29] == _RGB and 0 < width * height <= most_pixels):
        return None
    packed, place, size = [], len(_START), height * (1 + 3 * width)
    while place < len(file):
        end = place + 8 + int.from_bytes(file[place : place + 4])
        if file[place + 4 : place + 8] == b"IDAT":
            packed.append(file[place + 8 : end])
        place = end + 4
    try:
        unpacker = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB)
        content = unpacker.decompress(b"".join(packed), size + 1)
    except igzip_lib.IsalError:  # type: ignore[misc]  # its stub is wrong
        return None
    if not unpacker.eof or len(content) != size or set(content[:: 1 + 3 * width]) != {_UP}:
        return None
    return _summed(np.frombuffer(content, np.uint8).reshape(height, -1)[:, 1:]).reshape(
        height, -1, 3
    )


def _summed(rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """As `cumsum` down the rows, which is slow. All bands are summed at once, and then joined."""
    sums = np.empty(rows.shape, np.uint8)
    sums[::_BAND] = rows[::_BAND]
    for n in range(1, _BAND):
        own = rows[n::_BAND]
        np.add(sums[n - 1 :: _BAND][: len(own)], own, out=sums[n::_BAND])
    for start in range(_BAND, len(rows), _BAND):
        sums[start : start + _BAND] += sums[start - 1]
    return sums
