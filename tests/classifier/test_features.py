import dataclasses
import io
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image

from classifier.features import extract_features
from pagetruth.records.labels import Flag
from pagetruth.records.record import Record, Screenshot
from pagetruth.records.viewports import viewport_named
from pagetruth.store.captures import Capture, decode_image, overview_of

DESKTOP = viewport_named("desktop")
SCREEN = (DESKTOP.height, DESKTOP.width)
BUSY = np.random.default_rng(0).integers(0, 256, SCREEN, dtype=np.uint8)
BLACK = np.zeros(SCREEN, np.uint8)
GRADIENT = BLACK + np.linspace(0, 255, DESKTOP.height).astype(np.uint8)[:, None]
RULED = BLACK + np.uint8(255) * (np.arange(DESKTOP.width) % 80 == 0)


def capture_of(*screens, flags=()):
    image, file = Image.fromarray(np.vstack(screens)), io.BytesIO()
    image.save(file, "png", compress_level=0)
    record = Record(
        url="https://shop.test/",
        final_url="https://shop.test/",
        status=200,
        captured_at=datetime.now(UTC),
        title="",
        language="",
        viewport=DESKTOP,
        screenshot=Screenshot("page.png", *image.size),
        html="",
        flags=list(flags),
        consent=None,
        links=[],
        nofollow=[],
        elements=[],
    )
    return Capture(record, file.getvalue())


@pytest.mark.parametrize(
    ("middle", "screens"),
    [(BUSY, 0), (BLACK, 2), (GRADIENT, 2), (RULED, 2)],
    ids=["busy", "black", "gradient", "ruled"],
)
def test_a_blank_stretch_below_the_first_screen_is_measured_in_screens(middle, screens):
    features = extract_features(capture_of(BUSY, middle, middle, BUSY))
    assert features["longest_blank"] == pytest.approx(screens, abs=0.02)
    assert features["blank_share"] == pytest.approx(screens / 4, abs=0.02)


def test_each_flag_is_a_feature_of_its_own():
    flags = [Flag.BLANK, Flag.VEILED, Flag.PINNED, Flag.VIRTUAL_LIST]
    for flag in flags:
        features = extract_features(capture_of(BLACK, flags=[flag]))
        assert [other for other in flags if features[other]] == [flag]


def test_what_the_crawl_decoded_gives_the_same_features_without_the_file():
    stored = capture_of(BUSY, BLACK)
    image = decode_image(stored.screenshot)
    with_top = dataclasses.replace(stored, first_screen=image.crop((0, 0, *SCREEN[::-1])))
    decoded = dataclasses.replace(with_top, screenshot=b"", overview=overview_of(image))
    assert extract_features(decoded) == extract_features(with_top) == extract_features(stored)
