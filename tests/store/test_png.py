"""Reading and writing Chromium's form of PNG, against Pillow."""

import io

import numpy as np
import pytest
from PIL import Image

from pagetruth.records.errors import DamagedCaptureError
from pagetruth.store.captures import decode_image, decode_pixels
from pagetruth.store.png import read_png, write_png


def noise(height, width):
    return np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)


@pytest.mark.parametrize("height", [1, 2, 31, 32, 33, 64, 101])
def test_pillow_and_we_read_what_was_written(height):
    pixels = noise(height, 7)
    file = write_png(pixels)
    assert np.array_equal(Image.open(io.BytesIO(file)), pixels)
    assert np.array_equal(read_png(file, 10**6), pixels)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_any_other_png_is_decoded_too(mode):
    image, file = Image.fromarray(noise(40, 9)).convert(mode), io.BytesIO()
    image.save(file, "png")
    assert read_png(file.getvalue(), 10**6) is None
    assert np.array_equal(decode_pixels(file.getvalue()), image.convert("RGB"))


def test_a_cut_or_changed_file_is_damaged():
    file = write_png(noise(40, 9))
    for damaged in (file[:20], file[:-40], file[:200] + bytes([file[200] ^ 1]) + file[201:]):
        with pytest.raises(DamagedCaptureError):
            decode_image(damaged)


def test_a_file_over_the_limit_is_not_unpacked():
    assert read_png(write_png(noise(40, 9)), 359) is None
