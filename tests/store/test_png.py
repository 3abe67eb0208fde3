"""Reading and writing Chromium's form of PNG, against Pillow."""

import io

import numpy as np
import pytest
from PIL import Image

from pagetruth.records.errors import DamagedCaptureError
from pagetruth.store.captures import decode_image, decode_pixels
from pagetruth.store.png import OtherPngError, read_png, size_of_png, write_png


def noise(height, width):
    return np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)


@pytest.mark.parametrize("height", [1, 2, 63, 64, 65, 128, 201])
def test_pillow_and_we_read_what_was_written(height):
    pixels = noise(height, 7)
    file = write_png(pixels)
    assert np.array_equal(Image.open(io.BytesIO(file)), pixels)
    assert np.array_equal(np.concatenate([b.copy() for _, b in read_png(file, 7, height)]), pixels)
    assert np.array_equal(decode_image(file), pixels)
    assert np.array_equal(decode_pixels(file), pixels)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_any_other_png_is_decoded_too(mode):
    image, file = Image.fromarray(noise(40, 9)).convert(mode), io.BytesIO()
    image.save(file, "png")
    assert np.array_equal(decode_pixels(file.getvalue()), image.convert("RGB"))


def test_a_cut_or_changed_file_is_damaged():
    file = write_png(noise(40, 9))
    for damaged in (file[:20], file[:-40], file[:200] + bytes([file[200] ^ 1]) + file[201:]):
        with pytest.raises(DamagedCaptureError):
            decode_image(damaged)


def test_a_file_over_the_limit_is_not_unpacked():
    with pytest.raises(OtherPngError):
        size_of_png(write_png(noise(40, 9)), 359)
