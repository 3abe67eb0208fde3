"""Encoding the images that an export cuts, masks or resizes."""

import io
import struct

import numpy as np
from isal import isal_zlib
from PIL import Image

_UP = 2
"""PNG's filter that subtracts the row above."""


def encoded(image: Image.Image, ending: str) -> bytes:
    if ending == "png" and image.mode == "RGB":
        return _png(image)
    image.save(file := io.BytesIO(), ending, quality=95)
    return file.getvalue()


def _png(image: Image.Image) -> bytes:
    """One fixed filter, as Chromium uses. Pillow tries all five, in ten times the time."""
    pixels = np.asarray(image).reshape(image.height, -1)
    rows = np.empty((image.height, 1 + pixels.shape[1]), np.uint8)
    rows[:, 0], rows[0, 1:] = _UP, pixels[0]
    np.subtract(pixels[1:], pixels[:-1], out=rows[1:, 1:])
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", *image.size, 8, 2, 0, 0, 0),
        b"IDAT" + isal_zlib.compress(rows.data, 1),
        b"IEND",
    ]
    framed = ((len(c) - 4).to_bytes(4) + c + isal_zlib.crc32(c).to_bytes(4) for c in chunks)
    return b"".join([b"\x89PNG\r\n\x1a\n", *framed])
