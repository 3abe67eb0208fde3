"""The one form of PNG that Chromium's fast encoder writes: RGB, each row less the row above.

Pillow takes ten times as long to write a PNG, since it tries all five filters on every row, and
about twice as long to read this form.
"""

import struct
from collections.abc import Iterator

import numpy as np
from isal import igzip_lib
from numpy.typing import NDArray
from zlib_ng import zlib_ng

Pixels = NDArray[np.uint8]
"""Rows, columns, and red, green and blue."""

_START = b"\x89PNG\r\n\x1a\n"
_RGB = bytes([8, 2, 0, 0, 0])
_UP = 2
_BAND = 64


def write_png(pixels: Pixels) -> bytes:
    height, width, _ = pixels.shape
    flat, rows = pixels.reshape(height, -1), np.empty((height, 1 + 3 * width), np.uint8)
    rows[:, 0], rows[0, 1:] = _UP, flat[0]
    np.subtract(flat[1:], flat[:-1], out=rows[1:, 1:])
    head = struct.pack(">II", width, height) + _RGB
    # ISA-L is faster, but now and then gave other bytes for the same image in another run.
    chunks = [b"IHDR" + head, b"IDAT" + zlib_ng.compress(rows.data, 2), b"IEND"]
    framed = ((len(c) - 4).to_bytes(4) + c + zlib_ng.crc32(c).to_bytes(4) for c in chunks)
    return b"".join([_START, *framed])


class OtherPngError(Exception):
    """The file is not of this form, or is damaged."""


def size_of_png(file: bytes, most_pixels: int) -> tuple[int, int]:
    width, height = int.from_bytes(file[16:20]), int.from_bytes(file[20:24])
    if not (file.startswith(_START) and file[24:29] == _RGB and 0 < width * height <= most_pixels):
        raise OtherPngError
    return width, height


def read_png(file: bytes, width: int, height: int) -> Iterator[tuple[int, Pixels]]:
    """Each band's top and pixels. They share one buffer, which stays in the processor's cache."""
    packed, unpacker = _image_data(file), igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB)
    band, stride = np.zeros((_BAND, 3 * width), np.uint8), 1 + 3 * width
    rows, above = list(band), band[-1]
    try:
        for top in range(0, height, _BAND):
            count = min(_BAND, height - top)
            content, packed = unpacker.decompress(packed, count * stride), b""
            if len(content) != count * stride or set(content[::stride]) != {_UP}:
                raise OtherPngError
            steps = np.frombuffer(content, np.uint8).reshape(count, stride)[:, 1:]
            for step, row in zip(steps, rows, strict=False):
                above = np.add(above, step, row)
            yield top, band[:count].reshape(count, width, 3)
        if not unpacker.eof and (unpacker.decompress(b"", 1) or not unpacker.eof):  # its checksum
            raise OtherPngError
    except (igzip_lib.IsalError, EOFError) as error:  # type: ignore[misc]  # its stub is wrong
        raise OtherPngError from error


def _image_data(file: bytes) -> bytes:
    chunks, place = [], len(_START)
    while place < len(file):
        end = place + 8 + int.from_bytes(file[place : place + 4])
        if file[place + 4 : place + 8] == b"IDAT":
            chunks.append(file[place + 8 : end])
        place = end + 4
    return b"".join(chunks)
